from libc.stdint cimport int32_t, int64_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.simd cimport prefetch
from linestamp.codec.table cimport Table, table_find


cdef enum:  # `deltas.OUTCOMES`
    PASSED, COMPACTED, TIERED, OFFLOADED, DROPPED

cdef enum:
    NO_SERIES = -1


cdef struct Counts:
    uint64_t events
    uint64_t bytes
    uint64_t emitted


cdef struct Series:
    Counts total
    uint64_t pins  # events that are decided and neither committed nor abandoned; they keep it from expiring
    bint grown  # since the last drain
    int32_t next_grown
    uint64_t key
    double active  # when a drain last found it grown
    Counts drained


cdef class SeriesTable:
    cdef Table places
    cdef Buffer rows
    cdef list names
    cdef list vacant
    cdef int32_t first_grown

    cdef int32_t add(self, uint64_t key, object name) except -1


cdef inline int32_t find_series(SeriesTable table, uint64_t key) noexcept:
    cdef int64_t* place = table_find(&table.places, key)
    return place[0] if place != NULL else NO_SERIES


cdef inline Series* series_at(SeriesTable table, int32_t place) noexcept:
    return <Series*>table.rows.data + place


cdef inline void prefetch_series(SeriesTable table, uint64_t key) noexcept:
    cdef int32_t place = find_series(table, key)
    if place != NO_SERIES:
        prefetch(&series_at(table, place).pins)


cdef inline void count_event(SeriesTable table, int32_t place, uint64_t size, uint64_t emitted) noexcept:
    cdef Series* series = series_at(table, place)
    series.total.events += 1
    series.total.bytes += size
    series.total.emitted += emitted
    if not series.grown:
        series.grown = True
        series.next_grown = table.first_grown
        table.first_grown = place
