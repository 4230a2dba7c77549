"""Pick the twin with the best evidence. Where a text has many, a reader keeps its latest rulings."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from linestamp.codec.simd cimport prefetch
from linestamp.codec.span cimport Span
from linestamp.codec.table cimport mix_keys
from linestamp.codec.xxh3 cimport xxh3
from linestamp.match.line cimport Line
from linestamp.match.remembered cimport MARKED_TWINS, RULINGS
from linestamp.match.texts cimport Member, members_of
from linestamp.match.twins cimport Origin, precedes, weigh


cdef enum:
    MANY_TWINS = 2


cdef inline void fetch_origins(const Sources* sources, const Text* text) noexcept nogil:
    """Twins lie far apart in memory. Ask for all of them at once, rather than wait for each in turn."""
    cdef const Member* members = members_of(text)
    cdef const Origin* origin
    cdef uint32_t at
    for at in range(text.member_count):
        origin = sources.origins + members[at].statement
        prefetch(sources.names + origin.scope)
        prefetch(sources.names + origin.file)


cdef void weigh_all(
    const Sources* sources, const Clues* clues, const Text* text, uint8_t level, Ruling* ruling
) noexcept nogil:
    cdef const Member* members = members_of(text)
    cdef uint32_t at, evidence
    if text.member_count > MANY_TWINS:
        fetch_origins(sources, text)
    ruling.best = 0
    for at in range(text.member_count):
        if not members[at].levels & level:
            continue
        evidence = weigh(sources, members + at, clues)
        if ruling.best == 0 or evidence > ruling.evidence:
            ruling.chosen, ruling.evidence, ruling.best = at, evidence, 0
            memset(ruling.marks, 0, sizeof(ruling.marks))
        elif evidence < ruling.evidence:
            continue
        elif precedes(sources, members + at, members + ruling.chosen):
            ruling.chosen = at
        ruling.best += 1
        if at < MARKED_TWINS:
            ruling.marks[at // 8] |= 1 << at % 8


cdef inline uint64_t with_name(uint64_t key, Span name) noexcept nogil:
    return mix_keys(key, xxh3(name.data, name.size) if name.size else 0)


cdef inline uint64_t case_of(
    const Sources* sources, const Line* line, const Text* text, uint8_t level
) noexcept nogil:
    """A hash of all that `weigh_all` depends on."""
    cdef uint64_t key = mix_keys(sources.serial, <uint64_t>text)
    key = mix_keys(key, <uint64_t>line.file_line << 16 | line.severity << 8 | level)
    key = with_name(with_name(key, line.logger), line.file)
    return with_name(with_name(key, line.function), line.service)


cdef void rule_on_twins(
    const Sources* sources, const Clues* clues, const Text* text, uint8_t level, Ruling* ruling
) noexcept nogil:
    # A stencil must note the digits that weighing looks at.
    if text.member_count <= MANY_TWINS or clues.line.stencil != NULL:
        weigh_all(sources, clues, text, level, ruling)
        return
    cdef uint64_t case = case_of(sources, clues.line, text, level)
    cdef Ruling* kept = clues.line.memo.rulings + case % RULINGS
    if kept.case != case:
        weigh_all(sources, clues, text, level, kept)
        kept.case = case
    ruling[0] = kept[0]
