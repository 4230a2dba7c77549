"""Build the tables that `wordtable.pxd` reads."""

from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from linestamp.errors import LinestampError


cdef class WordTable:
    def __cinit__(self, dict numbers):
        cdef size_t index, count = len(numbers)
        # With this many slots, about one multiplier in fifty has no collision.
        cdef int bits = max(6, int(count * count // 8).bit_length())
        self.texts = [word.encode() + bytes(8) for word in numbers]
        self.words.shift = 64 - bits
        self.words.slots = <uint16_t*>calloc(1 << bits, sizeof(uint16_t))
        self.words.known = <Known*>calloc(count + 1, sizeof(Known))
        if self.words.slots == NULL or self.words.known == NULL:
            raise MemoryError
        self.words.masks = [int.from_bytes(b"\xff" * size) for size in range(9)]
        for index, (text, number) in enumerate(zip(self.texts, numbers.values()), 1):
            self.words.known[index] = ends_of(&self.words, <bytes>text, len(text) - 8)
            self.words.known[index].text = <const uint8_t*><bytes>text
            self.words.known[index].value = number
            self.words.beginnings[beginning_slot(<bytes>text)] = True
        self.words.multiplier = 0x9E3779B97F4A7C15ULL
        for _ in range(10_000):
            if self.place_all():
                return
            self.words.multiplier = (self.words.multiplier * <uint64_t>6364136223846793005ULL + 2) | 1
        raise LinestampError("two field names in the settings differ only in their middle; rename one")

    cdef bint place_all(self) noexcept:
        cdef size_t index, slot
        for index in range(1, <size_t>len(self.texts) + 1):
            slot = slot_of(&self.words, &self.words.known[index])
            if self.words.slots[slot]:
                memset(self.words.slots, 0, sizeof(uint16_t) << (64 - self.words.shift))
                return False
            self.words.slots[slot] = index
        return True

    def __dealloc__(self):
        free(self.words.slots)
        free(self.words.known)
