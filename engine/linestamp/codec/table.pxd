"""Hash tables from a 64-bit hash to an integer. All zeroes is a valid empty table.

A pointer to a value holds until the table next changes.
"""

from cpython.exc cimport PyErr_NoMemory
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from linestamp.codec.simd cimport multiply_fold


cdef struct TableSlot:
    uint64_t key  # 0 when free
    int64_t value


cdef struct Table:
    TableSlot* slots
    size_t mask
    size_t count


cdef struct Recent:
    # Keeps the last `limit` keys that were used, and at most twice as many.
    Table young
    Table old
    size_t limit


cdef inline uint64_t mix_keys(uint64_t left, uint64_t right) noexcept nogil:
    return multiply_fold(left ^ 0x9E3779B97F4A7C15ULL, right ^ 0xD6E8FEB86659FD93ULL)


cdef inline void table_free(Table* table) noexcept nogil:
    free(table.slots)
    memset(table, 0, sizeof(Table))


cdef inline TableSlot* table_home(const Table* table, uint64_t key) noexcept nogil:
    """Where the search for a key starts."""
    return table.slots + ((key * 0x9E3779B97F4A7C15ULL) >> 32 & table.mask) if table.mask else NULL


cdef inline TableSlot* table_probe(const Table* table, uint64_t key) noexcept nogil:
    cdef size_t place = table_home(table, key) - table.slots
    while table.slots[place].key != key and table.slots[place].key != 0:
        place = (place + 1) & table.mask
    return &table.slots[place]


cdef inline uint64_t nonzero_key(uint64_t key) noexcept nogil:
    return key if key else 0xD6E8FEB86659FD93ULL


cdef inline int64_t* table_find(const Table* table, uint64_t key) noexcept nogil:
    if table.count == 0:
        return NULL
    cdef TableSlot* slot = table_probe(table, nonzero_key(key))
    return &slot.value if slot.key else NULL


cdef inline int table_grow(Table* table) except -1:
    cdef Table grown = Table(NULL, table.mask * 2 + 1 if table.mask else 15, table.count)
    cdef size_t place
    grown.slots = <TableSlot*>calloc(grown.mask + 1, sizeof(TableSlot))
    if grown.slots == NULL:
        PyErr_NoMemory()
    for place in range(table.mask + 1 if table.mask else 0):
        if table.slots[place].key:
            table_probe(&grown, table.slots[place].key)[0] = table.slots[place]
    free(table.slots)
    table[0] = grown
    return 0


cdef inline int64_t* table_entry(Table* table, uint64_t key) except NULL:
    """The key's value, which starts as 0."""
    if table.count * 2 >= table.mask:
        table_grow(table)
    cdef TableSlot* slot = table_probe(table, nonzero_key(key))
    if slot.key == 0:
        slot.key = nonzero_key(key)
        table.count += 1
    return &slot.value


cdef inline void table_remove(Table* table, uint64_t key) noexcept nogil:
    if table_find(table, key) == NULL:
        return
    cdef size_t place = table_probe(table, nonzero_key(key)) - table.slots
    cdef TableSlot moved
    table.slots[place] = TableSlot(0, 0)
    table.count -= 1
    # The rest of the run may have probed past the gap.
    while table.slots[(place + 1) & table.mask].key:
        place = (place + 1) & table.mask
        moved = table.slots[place]
        table.slots[place] = TableSlot(0, 0)
        table_probe(table, moved.key)[0] = moved


cdef inline void recent_free(Recent* recent) noexcept nogil:
    table_free(&recent.young)
    table_free(&recent.old)


cdef inline int64_t* recent_find(const Recent* recent, uint64_t key) noexcept nogil:
    cdef int64_t* value = table_find(&recent.young, key)
    return value if value != NULL else table_find(&recent.old, key)


cdef inline int64_t* recent_entry(Recent* recent, uint64_t key) except NULL:
    """The key's value, which starts as 0, and does so again once the key has been forgotten."""
    cdef int64_t* value = table_find(&recent.young, key)
    if value != NULL:
        return value
    value = table_find(&recent.old, key)
    cdef int64_t kept = value[0] if value != NULL else 0
    if recent.young.count + 1 >= recent.limit:
        table_free(&recent.old)
        recent.old = recent.young
        memset(&recent.young, 0, sizeof(Table))
    value = table_entry(&recent.young, key)
    value[0] = kept
    return value
