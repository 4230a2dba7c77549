"""Turn a statement's wording into the text that a line is compared with."""

import re

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from linestamp.codec.buffer cimport Buffer, buffer_advance, buffer_check, buffer_reserve
from linestamp.match.chars cimport is_lower, is_word
from linestamp.match.texts cimport (
    ANY,
    BLANK_BEFORE_LAST_HOLE,
    CAPTION,
    DISTINCTIVE,
    END,
    LEADS_WITH_HOLE,
    LIKE_CONTEXT,
    NUMBER,
    ONLY_HOLES,
    SAYS_LEVEL,
    STARTS_WITH_NUMBER,
    Fragment,
    Member,
    Text,
)

from linestamp import limits


cdef enum:
    DISTINCTIVE_WORDS = 3
    DISTINCTIVE_LETTERS = 12
    SHORT_WORDS = 2  # enough where little or nothing can vary
    SHORT_LETTERS = 10

cdef Py_ssize_t MAX_BYTES = limits.MAX_WORDING_BYTES
cdef Py_ssize_t MAX_HOLES = limits.MAX_WORDING_HOLES
cdef object COLOUR = re.compile("\x1b\\[[0-9;\x01\x02]*[A-Za-z]")
cdef object ADJACENT_HOLES = re.compile(b"[\x01\x02]{2,}")
cdef frozenset LEVEL_WORDS = frozenset(
    b"trace debug info notice warn warning err error severe crit critical fatal panic".split()
)


cdef struct Prose:
    uint32_t words
    uint32_t letters
    uint32_t holes
    Py_ssize_t first_word
    Py_ssize_t first_word_end


cdef bytes spell(object wording):
    """The first line of a wording as a reader leaves it, with the bytes ANY and NUMBER for holes."""
    cdef tuple fragments = wording.fragments
    cdef str holes = wording.holes, text
    if "d" in holes and len(holes) == len(fragments) - 1:
        marks = ["\x02" if hole == "d" else "\x01" for hole in holes]
        text = "".join([fragment + mark for fragment, mark in zip(fragments, marks)]) + fragments[len(holes)]
    else:
        text = "\x01".join(fragments)
    if "\x1b" in text:
        text = COLOUR.sub("", text)
    if "\n" in text:
        text = text.lstrip().partition("\n")[0]
    cdef bytes spelling = text.encode("utf-8", "replace").strip()
    cdef const uint8_t* data = spelling
    cdef Py_ssize_t at, hole_count = 0
    cdef bint adjacent = False
    for at in range(len(spelling)):
        if is_hole(data[at]):
            hole_count += 1
            adjacent |= is_hole(data[at + 1])
        if hole_count > MAX_HOLES or at == MAX_BYTES:
            return ADJACENT_HOLES.sub(b"\x01", spelling[:at] + b"\x01")
    return ADJACENT_HOLES.sub(b"\x01", spelling) if adjacent else spelling


cdef inline bint is_hole(uint8_t byte) noexcept:
    return byte == ANY or byte == NUMBER


cdef inline bint is_letter(uint8_t byte) noexcept:
    return <uint8_t>((byte | 32) - c"a") < 26 or byte >= 0x80


cdef Prose count_words(const uint8_t* data, Py_ssize_t size) noexcept:
    cdef Prose prose = Prose(0, 0, 0, size, size)
    cdef Py_ssize_t at = 0, start
    cdef uint32_t wide
    while at < size:
        start, wide = at, 0
        while at < size and is_letter(data[at]):
            wide += data[at] >= 0xE3
            prose.letters += (data[at] < 0x80 or data[at] >= 0xC0) + 2 * (0xE3 <= data[at] < 0xF0)
            at += 1
        if at == start:
            prose.holes += is_hole(data[at])
            at += 1
            continue
        # Chinese, Japanese and Korean have about two characters to a word, and need no blanks.
        prose.words += max(wide // 2, <uint32_t>(at - start > 1))
        if prose.first_word == size:
            prose.first_word, prose.first_word_end = start, at
    return prose


cdef Py_ssize_t find_prose(bytes spelling):
    """Where a text is past anything that could be a header.

    That is the first word outside brackets that is a key, is not ASCII, or has one in lower case after it.
    """
    cdef const uint8_t* data = spelling
    cdef Py_ssize_t at, start = 0, depth = 0
    cdef uint8_t byte
    cdef bint goes_on
    for at in range(len(spelling)):
        byte = data[at]
        depth += (byte in b"[(") - (depth > 0 and byte in b"])")
        if is_word(byte) and byte < 0x80 or (byte in b"()" and at > start):
            continue
        goes_on = at > start and (byte == c"=" or byte == c" " and is_lower(data[at + 1]))
        if not depth and (goes_on or byte >= 0x80) and spelling[start:at].lower() not in LEVEL_WORDS:
            return start
        start = at + 1
    return len(spelling)


cdef bint is_caption(bytes spelling):
    cdef bytes opening = spelling.partition(b"\x01")[0].rstrip()
    cdef Prose prose = count_words(opening, len(opening))
    return prose.words >= SHORT_WORDS and prose.letters >= SHORT_LETTERS and opening.endswith(b":")


cdef void describe(Text* text, bytes spelling):
    cdef const uint8_t* data = spelling
    cdef Py_ssize_t at, size = len(spelling)
    cdef Prose prose = count_words(data, size)
    cdef Py_ssize_t scored_from = prose.first_word if prose.letters else 0
    for at in range(size):
        if is_hole(data[at]):
            text.first_worded += at < scored_from
        elif data[at] > c" ":
            text.score += at >= scored_from
            if data[at] in b'=[{("':
                text.flags |= LIKE_CONTEXT
    text.words = min(prose.words, 255)
    if prose.words >= DISTINCTIVE_WORDS and prose.letters >= DISTINCTIVE_LETTERS:
        text.flags |= DISTINCTIVE
    elif prose.words >= SHORT_WORDS:
        if not prose.holes or prose.letters >= SHORT_LETTERS and b"\x01" not in spelling:
            text.flags |= DISTINCTIVE
        elif is_caption(spelling):
            text.flags |= CAPTION
    if text.first_worded or is_hole(data[0]):
        text.flags |= LEADS_WITH_HOLE
    if data[0] == NUMBER:
        text.flags |= STARTS_WITH_NUMBER
    if not text.score:
        text.flags |= ONLY_HOLES
    if spelling[prose.first_word:prose.first_word_end].lower() in LEVEL_WORDS:
        text.flags |= SAYS_LEVEL


cdef Text* write_text(Buffer* records, bytes spelling, size_t member_count) except NULL:
    """Append a record with room for its members. The pointer holds until the next append."""
    cdef const uint8_t* data = spelling
    cdef size_t size = len(spelling), start = 0, end, kept, prose = find_prose(spelling)
    cdef size_t most = sizeof(Text) + (size + 1) * sizeof(Fragment) + 8 + member_count * sizeof(Member)
    cdef uint8_t* record = buffer_reserve(records, most)
    buffer_check(records)
    memset(record, 0, most)
    cdef Text* text = <Text*>record
    cdef uint8_t* out = record + sizeof(Text)
    describe(text, spelling)
    for end in range(size + 1):
        if end < size and not is_hole(data[end]):
            continue
        kept = end - start
        if start <= prose <= end:
            text.prose = out - record + sizeof(Fragment) + prose - start
        if end + 1 == size and data[end] == ANY and kept and data[end - 1] in b" \t":
            text.flags |= BLANK_BEFORE_LAST_HOLE
            while kept and data[start + kept - 1] in b" \t":
                kept -= 1
        (<Fragment*>out).size = kept
        (<Fragment*>out).hole = data[end] if end < size else END
        memcpy(out + sizeof(Fragment), data + start, kept)
        out += sizeof(Fragment) + kept
        start = end + 1
    text.members = (out - record + 7) & ~7
    text.member_count = member_count
    buffer_advance(records, record + text.members + member_count * sizeof(Member))
    return text
