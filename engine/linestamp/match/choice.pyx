"""Choose among the texts that fit a line. In doubt, choose none: a wrong name can get a line dropped."""

from libc.stdint cimport uint32_t, uint64_t

from linestamp.match.candidates cimport MAX_FITS, MAX_LEAD, Fit, Search, find_fits, find_fits_by_name
from linestamp.match.identity cimport MAX_CANDIDATES, Identity
from linestamp.match.index cimport Index
from linestamp.match.line cimport UNKNOWN, Line
from linestamp.match.remembered cimport MARKED_TWINS
from linestamp.match.ruling cimport rule_on_twins
from linestamp.match.texts cimport (
    CAPTION,
    DISTINCTIVE,
    LEADS_WITH_HOLE,
    LIKE_CONTEXT,
    ONLY_HOLES,
    SAYS_LEVEL,
    Member,
    Text,
    members_of,
)
from linestamp.match.twins cimport (
    ALONE_AT_LEVEL,
    KNOWS_LOGGER,
    SAME_FILE,
    SAME_FUNCTION,
    SAME_LINE,
    SAME_LOGGER,
    SAME_PACKAGE,
    Clues,
    Sources,
    gather_clues,
    precedes,
    weigh,
)
from linestamp.match.verify cimport NOWHERE, Scan, context_of


cdef inline bint stands_alone(const Fit* fit) noexcept nogil:
    return fit.text.flags & DISTINCTIVE and fit.lead <= MAX_LEAD


cdef inline int naming(const Fit* fit) noexcept nogil:
    """2 if the line names the statement's logger or file, 1 if only its package, else 0."""
    return 2 if fit.evidence & (SAME_LOGGER | SAME_FILE) else fit.evidence & SAME_PACKAGE != 0


cdef inline bint is_believed(const Sources* sources, const Line* line, const Fit* fit) noexcept nogil:
    if fit.text.flags & CAPTION and not fit.lead and not line.logger.size and not line.file.size:
        return True
    if fit.text.words:
        return stands_alone(fit) or naming(fit)
    if naming(fit) < 2:
        return False
    # A text of holes alone fits any line, such as one from a statement that is newer than the library.
    return (
        not fit.text.flags & ONLY_HOLES
        or fit.evidence & (SAME_LINE | SAME_FUNCTION)
        or sources.origins[fit.member.statement].flags & ALONE_AT_LEVEL
    )


cdef void judge(const Sources* sources, const Clues* clues, Fit* fit) noexcept nogil:
    """Pick the twin with the best evidence, and say whether that is enough."""
    rule_on_twins(sources, clues, fit.text, fit.level, &fit.ruling)
    fit.member, fit.evidence = members_of(fit.text) + fit.ruling.chosen, fit.ruling.evidence
    if is_believed(sources, clues.line, fit):
        fit.verdict = OUTRANKED
    else:
        fit.verdict = STARTS_LATE if fit.text.flags & DISTINCTIVE else TOO_SHORT


cdef inline uint64_t rank(const Fit* fit) noexcept nogil:
    return <uint64_t>(fit.evidence & SAME_LINE) << 32 | <uint64_t>fit.text.score << 16 | fit.evidence


cdef int holes_filled(Scan* scan, const Fit* fit) noexcept nogil:
    """Between equals, more holes explain more; but not a hole that has only the header, or nothing, in it."""
    cdef const Line* line = scan.line
    if fit.text.flags & LEADS_WITH_HOLE and (fit.start < line.message or fit.first <= line.message):
        return -fit.holes
    if fit.has_empty_hole or fit.tail != NOWHERE and fit.tail + 1 == context_of(scan) < line.size:
        return -fit.holes
    return fit.holes


cdef inline bint beats(const Sources* sources, Scan* scan, const Fit* fit, const Fit* best) noexcept nogil:
    if best == NULL or rank(fit) != rank(best):
        return best == NULL or rank(fit) > rank(best)
    cdef int difference = holes_filled(scan, fit) - holes_filled(scan, best)
    return difference > 0 if difference else precedes(sources, fit.member, best.member)


cdef Fit* best_believed(const Sources* sources, Search* search) noexcept nogil:
    cdef Fit* best = NULL
    cdef uint32_t at
    for at in range(search.count):
        if search.fits[at].verdict == OUTRANKED and beats(sources, &search.scan, search.fits + at, best):
            best = search.fits + at
    return best


cdef Fit* by_the_logger(const Sources* sources, const Clues* clues, Search* search, Fit* best) noexcept nogil:
    """A statement that is known to have another logger yields to one that the line names."""
    cdef Fit* named = NULL
    cdef Fit* fit
    cdef uint32_t at
    if naming(best) or not clues.logger.size:
        return best
    if not sources.origins[best.member.statement].flags & KNOWS_LOGGER:
        return best
    for at in range(search.count):
        fit = search.fits + at
        if fit.verdict == OUTRANKED and naming(fit) and fit.text.words > 1:
            named = fit if beats(sources, &search.scan, fit, named) else named
    if named == NULL:
        return best
    best.verdict = OTHER_LOGGER
    return named


cdef Fit* outside_context(const Sources* sources, Search* search, Fit* best) noexcept nogil:
    """Words that a text finds in the values of trailing context do not lift it over another."""
    cdef Fit* other
    while not best.text.flags & LIKE_CONTEXT:
        best.verdict = IN_CONTEXT
        other = best_believed(sources, search)
        if other == NULL or other.end >= best.end or best.end <= context_of(&search.scan) + 1:
            best.verdict = OUTRANKED
            break
        best = other
    return best


cdef inline bint holds_as_value(const Fit* outer, const Fit* inner) noexcept nogil:
    """Whether `outer` has words before those of `inner`, which may then be just one of its values."""
    cdef const Text* text = outer.text
    if outer.first_end > inner.first or text.words == 0 or text.words == 1 and text.flags & SAYS_LEVEL:
        return False
    if naming(inner) > naming(outer):
        return False
    return outer.verdict == OUTRANKED or not text.flags & LEADS_WITH_HOLE


cdef inline bint may_have_as_lead(const Fit* later, const Fit* earlier) noexcept nogil:
    """Whether all of `earlier` may be just the value of the hole that `later` starts with."""
    if later.first < earlier.end or not later.text.flags & LEADS_WITH_HOLE or later.verdict == IN_CONTEXT:
        return False
    if naming(later) < naming(earlier):
        return False
    return later.text.words > 1 if naming(later) else later.text.flags & DISTINCTIVE


cdef Fit* without_imitations(const Sources* sources, Search* search, Fit* best) noexcept nogil:
    cdef Fit* outer = NULL
    cdef Fit* fit
    cdef uint32_t at
    for at in range(search.count):
        fit = search.fits + at
        if fit == best or not holds_as_value(fit, best):
            continue
        if outer == NULL or (
            beats(sources, &search.scan, fit, outer)
            if (fit.verdict == OUTRANKED) == (outer.verdict == OUTRANKED)
            else fit.verdict == OUTRANKED
        ):
            outer = fit
    if outer != NULL:
        best.verdict = IN_A_VALUE
        if outer.verdict != OUTRANKED:
            return NULL
        best = outer
    for at in range(search.count):
        fit = search.fits + at
        if fit != best and may_have_as_lead(fit, best) and fit.first < context_of(&search.scan):
            if naming(fit) > naming(best):
                best.verdict = IN_A_VALUE
                return fit
            best.verdict = fit.verdict = IN_DOUBT
            return NULL
    return best


cdef inline void add_candidate(Identity* identity, const Line* line, const Member* member) noexcept nogil:
    cdef uint32_t at
    if line.severity == UNKNOWN:
        identity.severity = max(identity.severity, member.level)
    if identity.candidate_count < MAX_CANDIDATES:
        for at in range(identity.candidate_count):
            if identity.candidates[at] == member.hash:
                return
        identity.candidates[identity.candidate_count] = member.hash
    identity.candidate_count += 1


cdef inline bint is_among_best(
    const Sources* sources, const Clues* clues, const Fit* fit, uint32_t place
) noexcept nogil:
    if place < MARKED_TWINS:
        return fit.ruling.marks[place // 8] >> place % 8 & 1
    cdef const Member* member = members_of(fit.text) + place
    return member.levels & fit.level and weigh(sources, member, clues) == fit.evidence


cdef void list_candidates(
    const Sources* sources, const Clues* clues, const Search* search, const Fit* best, Identity* identity
) noexcept nogil:
    cdef const Fit* fit
    cdef uint32_t at, place
    add_candidate(identity, clues.line, best.member)
    for at in range(search.count):
        fit = search.fits + at
        if fit.verdict > OUTRANKED or rank(fit) != rank(best):
            continue
        if fit.ruling.best == 1:
            add_candidate(identity, clues.line, fit.member)
            continue
        for place in range(fit.text.member_count):
            if is_among_best(sources, clues, fit, place):
                add_candidate(identity, clues.line, members_of(fit.text) + place)
    if identity.candidate_count == 1:
        identity.candidate_count = 0


cdef inline const Fit* accept(const Line* line, Fit* fit, Identity* identity) noexcept nogil:
    fit.verdict = CHOSEN
    identity.hash, identity.statement = fit.member.hash, fit.member.statement
    if line.severity == UNKNOWN:
        identity.severity = fit.member.level
    return fit


cdef const Fit* choose_fit(
    const Index* index, const Sources* sources, Line* line, Search* search, Identity* identity
) noexcept nogil:
    """The fit of the statement that printed the line, or NULL. Gives each fit of `search` a verdict."""
    cdef Clues clues
    cdef uint32_t at, found_by_text
    identity.statement, identity.severity, identity.candidate_count = -1, line.severity, 0
    find_fits(index, line, search)
    cdef Fit* best = search.fits
    if search.count == 1 and best.text.member_count == 1 and stands_alone(best):
        best.member = members_of(best.text)
        return accept(line, best, identity)

    gather_clues(&clues, line)
    for at in range(search.count):
        judge(sources, &clues, search.fits + at)
    best = best_believed(sources, search)
    found_by_text = search.count
    if (best == NULL or line.file_line and not best.evidence & SAME_LINE) and search.count < MAX_FITS:
        find_fits_by_name(index, &clues, search)
        for at in range(0 if search.count == MAX_FITS else found_by_text, search.count):
            judge(sources, &clues, search.fits + at)
        best = best_believed(sources, search)
    if best != NULL and search.count > 1 and not best.evidence & SAME_LINE:
        best = outside_context(sources, search, by_the_logger(sources, &clues, search, best))
        best = without_imitations(sources, search, best)
    if best == NULL:
        return NULL
    accept(line, best, identity)
    list_candidates(sources, &clues, search, best, identity)
    return best
