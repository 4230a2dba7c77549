"""How statements are laid out for matching.

Each distinct text is one record: a `Text`, its fragments, then a `Member` for each statement that prints
it. So a covered line touches two or three cache lines, and twins are compared with the line only once.
"""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef enum:  # what follows a fragment
    END = 0
    ANY = 1
    NUMBER = 2

cdef enum:  # Text.flags
    DISTINCTIVE = 1  # has enough words to be believed with no other evidence
    LEADS_WITH_HOLE = 2  # a hole stands before the first word
    STARTS_WITH_NUMBER = 4
    BLANK_BEFORE_LAST_HOLE = 8  # kept out of the fragment: it is trimmed off when the hole is empty
    SAYS_LEVEL = 16  # its first word is a level, which a reader takes for part of the header
    LIKE_CONTEXT = 32  # has the punctuation of trailing context, such as `=`
    ONLY_HOLES = 64
    CAPTION = 128  # starts with two words and a colon, which is nearly distinctive

cdef enum:
    MAX_FRAGMENTS = 65


cdef struct Text:
    uint32_t member_count
    uint16_t members  # offset from this struct
    uint16_t score  # literal characters from the first word on, blanks aside
    uint16_t prose  # offset from this struct of the first word that no reader takes for part of a header
    uint16_t key_fragment  # likewise, of the fragment that holds the key that the text is filed under
    uint16_t key_place  # in that fragment; 0 for an opening
    uint8_t flags
    uint8_t words
    uint8_t first_worded  # the fragment with the first letter
    uint8_t levels  # the union of its members'


cdef packed struct Fragment:  # followed by its bytes
    uint16_t size
    uint8_t hole


cdef struct Member:
    uint64_t hash
    int32_t statement
    uint8_t level
    uint8_t levels  # a bit for each severity that a line of this statement may show


cdef inline const Fragment* first_fragment(const Text* text) noexcept nogil:
    return <const Fragment*>(text + 1)


cdef inline const uint8_t* fragment_bytes(const Fragment* fragment) noexcept nogil:
    return <const uint8_t*>(fragment + 1)


cdef inline const Fragment* next_fragment(const Fragment* fragment) noexcept nogil:
    return <const Fragment*>(fragment_bytes(fragment) + fragment.size)


cdef inline const Member* members_of(const Text* text) noexcept nogil:
    return <const Member*>(<const uint8_t*>text + text.members)


cdef inline const Text* next_text(const Text* text) noexcept nogil:
    return <const Text*>(members_of(text) + text.member_count)
