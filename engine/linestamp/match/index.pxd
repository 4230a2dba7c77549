from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.match.texts cimport Text


cdef struct Entry:
    uint32_t key
    uint32_t text  # see `text_at`
    uint64_t signature


cdef struct Index:
    const uint8_t* records
    uint64_t* filter  # a bit for each key, so that most probes touch nothing else
    uint32_t filter_shift
    uint32_t* buckets  # bucket i holds entries[buckets[i]:buckets[i + 1]]
    uint32_t bucket_shift
    Entry* entries
    bint is_empty


cdef inline bint may_hold(const Index* index, uint32_t key) noexcept nogil:
    cdef uint32_t bit = key >> index.filter_shift
    return index.filter[bit >> 6] >> (bit & 63) & 1


cdef inline void remember(Index* index, uint32_t key) noexcept:
    cdef uint32_t bit = key >> index.filter_shift
    index.filter[bit >> 6] |= 1ULL << (bit & 63)


cdef inline const Text* text_at(const Index* index, uint32_t place) noexcept nogil:
    return <const Text*>(index.records + <size_t>place * 8)


cdef inline uint32_t place_of(const Index* index, const Text* text) noexcept nogil:
    return (<const uint8_t*>text - index.records) // 8


cdef bint needs_name(const Text* text) noexcept
cdef int build_index(Index* index, const Buffer* records, list names) except -1
cdef void free_index(Index* index) noexcept
