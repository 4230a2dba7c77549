"""The spelling of a compacted line, shared by its writer and its reader: docs/formats/compaction.md."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcmp

from linestamp.codec.base62 cimport HASH_CHARS, base62_value, write_hash
from linestamp.codec.span cimport Span


cdef enum:
    FORMAT_VERSION = 1
    MARK = 0x7E  # `~`
    TIE_CHARS = 3  # an id starts with the end of the pattern's hash
    TIE_VALUES = 238328  # 62 ** 3
    PREFIX_BYTES = 12  # the mark and the id

    SHORT_LENGTH_BITS = 2
    MAX_SHORT_DIGITS = 3
    LONG_LENGTH_BITS = 4
    MAX_DIGITS = 19
    HEX_LENGTH_BITS = 6
    MAX_HEX_DIGITS = 64
    NAME_BITS = 5
    NAME_COUNT = 19
    UUID_CHARS = 36


cdef inline const char* packing_alphabet() noexcept nogil:
    return "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"


cdef inline const char* calendar_name(int index) noexcept nogil:
    return <const char*>"JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun" + 3 * index


cdef inline const char* verbatim_digest() noexcept nogil:
    """Ends the id of a line that is no more than the original behind a prefix."""
    return "00000000"


cdef inline int group_bits(size_t digits) noexcept nogil:
    """For one to three decimal digits."""
    return 1 + 3 * digits


cdef inline bint is_uuid_dash(size_t place) noexcept nogil:
    return place == 8 or place == 13 or place == 18 or place == 23


cdef inline bint has_prefix(Span text) noexcept nogil:
    cdef int place
    if text.size < PREFIX_BYTES or text.data[0] != MARK:
        return False
    for place in range(1, PREFIX_BYTES):
        if base62_value(text.data[place]) < 0:
            return False
    return True


cdef inline bint reads_as_compacted(Span text, uint64_t pattern_hash) noexcept nogil:
    """Whether an expander would act on this message in a record with this stamp."""
    cdef uint8_t stamp[HASH_CHARS]
    if not has_prefix(text):
        return False
    write_hash(stamp, pattern_hash)
    return memcmp(text.data + 1, &stamp[HASH_CHARS - TIE_CHARS], TIE_CHARS) == 0


cdef inline void write_prefix(uint8_t* out, uint64_t pattern_hash, uint64_t digest) noexcept nogil:
    cdef uint8_t stamp[HASH_CHARS]
    cdef int place
    write_hash(stamp, pattern_hash)
    write_hash(out + 1, digest)
    out[0] = MARK
    for place in range(TIE_CHARS):
        out[1 + place] = stamp[HASH_CHARS - TIE_CHARS + place]
