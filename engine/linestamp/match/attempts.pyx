"""Match a line as the reader took it and, failing that, in the ways that only the library can suggest."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from linestamp.codec.span cimport Span, span_between
from linestamp.match.candidates cimport Fit, Search
from linestamp.match.chars cimport is_word, next_blank, skip_blanks
from linestamp.match.choice cimport choose_fit
from linestamp.match.digits cimport heed
from linestamp.match.identity cimport Identity
from linestamp.match.index cimport Index, may_hold, place_of
from linestamp.match.keys cimport name_key
from linestamp.match.line cimport PADDING, Line
from linestamp.match.names cimport last_part, outer_class
from linestamp.match.remembered cimport MAX_STARTS
from linestamp.match.texts cimport DISTINCTIVE
from linestamp.match.twins cimport (
    SAME_FUNCTION, SAME_LOGGER, SAME_PACKAGE, Clues, Sources, gather_clues, weigh,
)
from linestamp.match.verify cimport NOWHERE


cdef enum:
    JOINED_BYTES = 16384  # of a message of several lines
    NAMING_FIELDS = 3  # at the end of a header


cdef inline Span word_at(const Line* line, uint32_t start) noexcept nogil:
    """The `name` of `name`, `name:`, `name():` or `[name]`."""
    cdef const uint8_t* word = line.body + start + (line.body[start] in b"[(")
    cdef const uint8_t* end = next_blank(word)
    while end > word and not is_word(end[-1]):
        end -= 1
    return span_between(word, end)


cdef inline bint may_be_name(const Index* index, Span word) noexcept nogil:
    """The filter holds only last parts, so it passes a word of several by chance, which must not count."""
    return word.size and may_hold(index, name_key(word)) and last_part(outer_class(word)).size == word.size


cdef const Fit* choose_as_named(
    const Index* index, const Sources* sources, Line* line, Search* search, Identity* identity,
    Span name, uint32_t message,
) noexcept nogil:
    """Suppose that `name` is the logger or function. If a statement bears that out, the line keeps it."""
    cdef Line supposed = line[0]
    cdef Clues clues
    cdef uint32_t evidence
    heed(line.stencil, name.data, name.size)
    supposed.logger = line.logger if line.logger.size else name
    supposed.function = line.function if line.function.size else name
    supposed.message = message
    if message > line.starts[line.start_count - 1] and line.start_count < MAX_STARTS:
        supposed.starts[line.start_count] = message
        supposed.start_count += 1
    if message > supposed.starts[supposed.start_count - 1]:
        return NULL
    cdef const Fit* fit = choose_fit(index, sources, &supposed, search, identity)
    if fit == NULL or fit.text.words == 0:
        return NULL
    gather_clues(&clues, &supposed)
    evidence = weigh(sources, fit.member, &clues)
    if evidence & (SAME_LOGGER | SAME_PACKAGE) and not line.logger.size:
        supposed.function = line.function
    elif evidence & SAME_FUNCTION and not line.function.size and fit.text.flags & DISTINCTIVE:
        supposed.logger = line.logger
    else:
        return NULL
    line[0] = supposed
    return fit


cdef inline const Fit* choose_by_plain_name(
    const Index* index, const Sources* sources, Line* line, Search* search, Identity* identity, const Fit* fit
) noexcept nogil:
    """In `INFO asyncio Using selector`, nothing but the library shows that the second word is a logger."""
    cdef bint had_fits = search.count, tried = False
    cdef const Fit* named = NULL
    cdef Span name = word_at(line, line.message)
    cdef const uint8_t* end = line.body + line.size
    cdef const uint8_t* rest
    cdef uint32_t at = line.start_count, fields = 0
    if may_be_name(index, name):
        rest = skip_blanks(next_blank(name.data), end)
        if rest < end:
            tried = True
            named = choose_as_named(index, sources, line, search, identity, name, rest - line.body)
    while had_fits and named == NULL and at and fields < NAMING_FIELDS and not line.logger.size:
        at -= 1
        if line.starts[at] < line.message:
            name, fields = word_at(line, line.starts[at]), fields + 1
            if may_be_name(index, name):
                tried = True
                named = choose_as_named(index, sources, line, search, identity, name, line.message)
    if named != NULL or not tried:
        return named if tried else fit
    if had_fits:
        return choose_fit(index, sources, line, search, identity)
    identity.statement, identity.severity, identity.candidate_count, search.count = -1, line.severity, 0, 0
    return NULL


cdef bint choose_across_lines(
    const Index* index, const Sources* sources, const Line* line, Search* search, Identity* identity
) noexcept nogil:
    """A value with a line break in it pushes the end of its statement's text off the first line."""
    cdef uint8_t memory[PADDING + JOINED_BYTES + PADDING]
    cdef uint8_t* body = memory + PADDING
    cdef Line joined = line[0]
    joined.body, joined.size = body, min(line.size + 1 + line.rest.size, <size_t>JOINED_BYTES)
    memset(memory, 0, PADDING)
    memcpy(body, line.body, line.size)
    body[line.size] = c"\n"
    memcpy(body + line.size + 1, line.rest.data, joined.size - line.size - 1)
    memset(body + joined.size, 0, PADDING)
    search.first_line_size = line.size
    return choose_fit(index, sources, &joined, search, identity) != NULL


cdef bint choose(
    const Index* index, const Sources* sources, Line* line, Search* search, Identity* identity
) noexcept nogil:
    """Whether a statement printed the line. Leaves in `search` the fits that were judged."""
    identity.statement, identity.severity, identity.candidate_count = -1, line.severity, 0
    identity.text, search.count, search.first_line_size = NOWHERE, 0, line.size
    if index.is_empty or line.is_fields:
        return False
    cdef const Fit* fit = choose_fit(index, sources, line, search, identity)
    cdef bint has_header = line.message and line.severity_is_firm
    if has_header and (fit == NULL or identity.candidate_count and not line.logger.size):
        fit = choose_by_plain_name(index, sources, line, search, identity, fit)
    if fit != NULL:
        identity.text, identity.start = place_of(index, fit.text), fit.start
        return True
    return line.rest.size and line.size < JOINED_BYTES and choose_across_lines(
        index, sources, line, search, identity
    )
