from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.match.keys cimport long_gram, short_gram
from linestamp.match.texts cimport Text


cdef struct Entry:
    uint32_t key
    uint32_t text  # see `text_at`
    uint64_t signature
    # Four more bytes of the key's fragment, which rule most texts out before their record is fetched.
    uint32_t sample
    int32_t sample_offset  # from the key; within a line's padding


# Says in one load whether a key may start at a place: its first four bytes pick a row, and its first eight a
# bit. A key of four bytes fills its row.
cdef struct Sieve:
    uint32_t* rows
    uint32_t shift


cdef struct Index:
    const uint8_t* records
    Sieve openings
    Sieve grams
    uint64_t* filter  # a bit for each opening and each name
    uint32_t filter_shift
    uint32_t* buckets  # bucket i holds entries[buckets[i]:buckets[i + 1]]
    uint32_t bucket_shift
    Entry* entries
    bint is_empty


cdef inline uint32_t* row_of(Sieve sieve, const uint8_t* data) noexcept nogil:
    return sieve.rows + (short_gram(data) >> sieve.shift)


cdef inline uint32_t column_of(const uint8_t* data) noexcept nogil:
    return long_gram(data) >> 27


cdef inline uint32_t passes(Sieve sieve, const uint8_t* data) noexcept nogil:
    return row_of(sieve, data)[0] >> column_of(data) & 1


cdef inline bint may_hold(const Index* index, uint32_t key) noexcept nogil:
    cdef uint32_t bit = key >> index.filter_shift
    return index.filter[bit >> 6] >> (bit & 63) & 1


cdef inline void remember(Index* index, uint32_t key) noexcept nogil:
    cdef uint32_t bit = key >> index.filter_shift
    index.filter[bit >> 6] |= 1ULL << (bit & 63)


cdef inline const Text* text_at(const Index* index, uint32_t place) noexcept nogil:
    return <const Text*>(index.records + <size_t>place * 8)


cdef inline uint32_t place_of(const Index* index, const Text* text) noexcept nogil:
    return (<const uint8_t*>text - index.records) // 8


cdef inline void let_others_run(size_t step) noexcept:
    """A compiled loop never gives up the GIL by itself, and a library is reloaded beside live traffic."""
    if step % 256 == 0:
        with nogil:
            pass


cdef bint needs_name(const Text* text) noexcept
cdef int build_index(Index* index, const Buffer* records, list names) except -1
cdef void free_index(Index* index) noexcept
