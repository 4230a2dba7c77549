"""Spare the work on a line that differs from an earlier one only in digits that made no difference.

A line that comes a second time is read and matched as usual, while its stencil notes each digit whose value
is looked at (see digits.pxd). A later line gets the same result only if it agrees with that stencil in every
byte. So the memo changes speed alone, and a line that never comes again costs it one hash.
"""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from linestamp.codec.msgpack cimport put_bytes
from linestamp.codec.simd cimport (
    Block, block_add, block_and, block_eq, block_fill, block_load, block_mask, block_or, block_same,
    block_store, load64, multiply_fold,
)
from linestamp.codec.span cimport Span, span, span_end, span_equal
from linestamp.codec.table cimport Table, table_find
from linestamp.codec.xxh3 cimport xxh3
from linestamp.match.chars cimport Text, digit_lanes, is_digit
from linestamp.match.digits cimport ANY_DIGIT, LONGEST_REMEMBERED
from linestamp.match.identity cimport MAX_CANDIDATES, Identity
from linestamp.match.line cimport Line
from linestamp.match.remembered cimport (
    LONGEST_EVIDENCE, MAX_STARTS, RULINGS, Memo, Remembered, Ruling, Slot, Stretch,
)


cdef enum:
    SLOTS = 16384
    PLACES = 65536
    PLACE_BYTES = 32  # so the store takes 2 MB
    PATIENCE = 16  # misses between two tries to remember lines of one form
    LONGEST_SERVICE = 255


cdef int open_memo(Memo* memo) except -1:
    memo.slots = <Slot*>PyMem_RawCalloc(SLOTS, sizeof(Slot))
    memo.store = <uint8_t*>PyMem_RawMalloc(PLACES * PLACE_BYTES)
    memo.rulings = <Ruling*>PyMem_RawCalloc(RULINGS, sizeof(Ruling))
    if memo.slots == NULL or memo.store == NULL or memo.rulings == NULL:
        raise MemoryError
    return 0


cdef void close_memo(Memo* memo) noexcept:
    PyMem_RawFree(memo.slots)
    PyMem_RawFree(memo.store)
    PyMem_RawFree(memo.rulings)


cdef inline size_t padded(size_t size) noexcept nogil:
    """The zeroes after a body let it be read in steps of 64 bytes."""
    return (size + 63) & ~63


cdef inline uint8_t* text_of(const Remembered* known) noexcept nogil:
    return <uint8_t*>(known + 1)


cdef inline uint8_t* evidence_of(const Remembered* known) noexcept nogil:
    return text_of(known) + padded(known.size)


cdef inline size_t evidence_size(const Remembered* known) noexcept nogil:
    return known.had_logger + known.had_function + known.had_file


cdef inline uint8_t* twins_of(const Remembered* known) noexcept nogil:
    return evidence_of(known) + evidence_size(known)


cdef inline size_t twins_size(uint32_t candidate_count) noexcept nogil:
    return min(candidate_count, <uint32_t>MAX_CANDIDATES) * sizeof(uint64_t)


cdef inline uint16_t given_level(const Line* line) noexcept nogil:
    """What an envelope said, before the body is read."""
    return line.role << 8 | line.severity << 1 | (line.severity_is_firm != 0)


cdef inline uint64_t hash_of_form(const Line* line) noexcept nogil:
    """A weak one, since it only picks the slot."""
    cdef uint64_t total = given_level(line) << 1 | (line.time.size != 0)
    cdef uint8_t form[16]
    cdef Block block, mixed
    cdef size_t at, part
    if line.logger.size:
        total += xxh3(line.logger.data, line.logger.size)
    if line.function.size:
        total += xxh3(line.function.data, line.function.size)
    if line.file.size:
        total += xxh3(line.file.data, line.file.size)
    total += <uint64_t>line.file_line << 32
    for at in range(0, line.size, 64):
        mixed = block_fill(0)
        for part in range(4):
            block = block_load(line.body + at + 16 * part)
            mixed = block_add(block_add(mixed, mixed), block_or(block, digit_lanes(block)))
        block_store(form, mixed)
        total = multiply_fold(
            load64(form) ^ total ^ 0xA0761D6478BD642FULL, load64(form + 8) ^ 0xE7037ED1A0B428DBULL
        )
    return total


cdef inline bint has_same_evidence(const Remembered* known, const Line* line) noexcept nogil:
    cdef Span logger = span(evidence_of(known), known.had_logger)
    cdef Span function = span(span_end(logger), known.had_function)
    return (
        known.had_file_line == line.file_line and span_equal(logger, line.logger)
        and span_equal(function, line.function)
        and span_equal(span(span_end(function), known.had_file), line.file)
    )


cdef inline bint agrees(const Remembered* known, const Line* line) noexcept nogil:
    cdef Block wanted, found, is_free, agreed = block_fill(0xFF)
    cdef size_t at, part
    if known.size != line.size or known.had_time != (line.time.size != 0):
        return False
    if known.had_level != given_level(line) or not has_same_evidence(known, line):
        return False
    for at in range(0, line.size, 64):
        for part in range(4):
            wanted = block_load(text_of(known) + at + 16 * part)
            found = block_load(line.body + at + 16 * part)
            is_free = block_and(block_eq(wanted, ANY_DIGIT), digit_lanes(found))
            agreed = block_and(agreed, block_or(block_same(wanted, found), is_free))
    return block_mask(agreed) == 0xFFFF


cdef inline bint fits_memo(const Line* line) noexcept nogil:
    """Whether there is room for all that the result can depend on."""
    cdef size_t evidence = line.logger.size + line.function.size + line.file.size
    return 0 < line.size <= LONGEST_REMEMBERED and evidence <= LONGEST_EVIDENCE and line.rest.size == 0


cdef inline void restore_header(const Remembered* known, Line* line) noexcept nogil:
    cdef size_t at
    cdef uint16_t starts[MAX_STARTS]
    memcpy(starts, known.starts, sizeof(starts))  # which cannot overlap the line, so the loop is vectorised
    for at in range(<size_t>MAX_STARTS):
        line.starts[at] = starts[at]
    line.start_count, line.message, line.role = known.start_count, known.message, known.role
    line.severity, line.severity_is_firm = known.severity, known.severity_is_firm
    if not known.had_logger:
        line.logger = span(line.body + known.logger.start, known.logger.size)
    if not known.had_time:
        line.time = span(line.body + known.time.start, known.time.size)


cdef void begin_draft(Memo* memo, Slot* slot, Line* line) noexcept nogil:
    cdef Text body = line.body
    cdef size_t at
    for at in range(padded(line.size)):
        # `0x` is looked for in several places, so a digit before an `x` always counts.
        memo.stencil.text[at] = ANY_DIGIT if is_digit(body[at]) & (body[at + 1] != c"x") else body[at]
    memo.stencil.body, memo.stencil.heeds_service = span(body, line.size), False
    memo.slot, memo.draft.size, memo.draft.had_time = slot, line.size, line.time.size != 0
    memo.draft.had_level, memo.draft.had_file_line = given_level(line), line.file_line
    memo.draft.had_logger, memo.draft.had_function = line.logger.size, line.function.size
    memo.draft.had_file = line.file.size
    put_bytes(put_bytes(put_bytes(memo.evidence, line.logger), line.function), line.file)
    line.stencil = &memo.stencil


cdef bint recall_header(Memo* memo, Line* line) noexcept nogil:
    """For a line whose body is loaded. True if it is now read; else it may have been given a stencil."""
    if not fits_memo(line):
        return False
    cdef uint64_t form = hash_of_form(line)
    cdef Slot* slot = memo.slots + form % SLOTS
    cdef uint16_t tag = form >> 48 | 1
    cdef Remembered* known = <Remembered*>(memo.store + slot.place * PLACE_BYTES)
    if slot.held == tag and agrees(known, line):
        restore_header(known, line)
        line.known, slot.missed = known, 0
        return True
    if slot.missed != tag:
        slot.missed, slot.wait = tag, PATIENCE if slot.held == tag else 1
    elif slot.wait > 1:
        slot.wait -= 1
    else:
        slot.wait = PATIENCE
        begin_draft(memo, slot, line)
    return False


cdef inline Stretch stretch_of(const Line* line, Span part) noexcept nogil:
    return Stretch(part.data - line.body if part.size else 0, part.size)


cdef void draft_header(const Line* line) noexcept nogil:
    """For a line with a stencil, once it is read: matching adds to what the reader found."""
    cdef Remembered* draft = &line.memo.draft
    cdef size_t at
    for at in range(line.start_count):
        draft.starts[at] = line.starts[at]
    draft.start_count, draft.message, draft.role = line.start_count, line.message, line.role
    draft.severity, draft.severity_is_firm = line.severity, line.severity_is_firm
    if not draft.had_logger:
        draft.logger = stretch_of(line, line.logger)
    if not draft.had_time:
        draft.time = stretch_of(line, line.time)


cdef inline Span telling_service(const Line* line, const Table* services) noexcept nogil:
    """A service that the library has never heard of is as good as none."""
    if line.service.size and table_find(services, xxh3(line.service.data, line.service.size)):
        return line.service
    return span(NULL, 0)


cdef bint recall_identity(
    Line* line, uint64_t matcher, const Table* services, Identity* identity
) noexcept nogil:
    """For a line that is `known`."""
    cdef Remembered* known = line.known
    cdef Span service
    if known.matcher != matcher:
        known.size, line.known = 0, NULL
        return False
    cdef size_t listed = twins_size(known.candidate_count)
    if known.service_size >= 0:
        service = span(twins_of(known) + listed, known.service_size)
        if not span_equal(telling_service(line, services), service):
            return False
    identity.hash, identity.statement, identity.severity = known.hash, known.statement, known.final_severity
    identity.text, identity.start, identity.candidate_count = known.text, known.start, known.candidate_count
    if listed:
        memcpy(identity.candidates, twins_of(known), listed)
    return True


cdef Remembered* make_room(Memo* memo, size_t size) noexcept nogil:
    """A full store starts afresh, which costs each form that is still in use two misses."""
    cdef size_t places = (size + PLACE_BYTES - 1) // PLACE_BYTES
    cdef uint16_t tag = memo.slot.missed
    if memo.used + places > PLACES:
        memset(memo.slots, 0, SLOTS * sizeof(Slot))
        memo.used = 0
    memo.slot[0] = Slot(tag, memo.used, 0, 0)
    memo.used += places
    return <Remembered*>(memo.store + memo.slot.place * PLACE_BYTES)


cdef void remember(
    Line* line, uint64_t matcher, const Table* services, const Identity* identity
) noexcept nogil:
    """For a line with a stencil, once it is matched."""
    cdef Memo* memo = line.memo
    cdef Span service = telling_service(line, services) if memo.stencil.heeds_service else span(NULL, 0)
    cdef size_t listed = twins_size(identity.candidate_count)
    line.stencil = NULL
    if line.message != memo.draft.message or service.size > LONGEST_SERVICE:
        return
    cdef size_t texts = padded(line.size) + evidence_size(&memo.draft) + service.size
    cdef Remembered* known = make_room(memo, sizeof(Remembered) + texts + listed)
    known[0] = memo.draft
    known.hash, known.statement, known.final_severity = identity.hash, identity.statement, identity.severity
    known.text, known.start, known.candidate_count = identity.text, identity.start, identity.candidate_count
    known.matcher, known.service_size = matcher, service.size if memo.stencil.heeds_service else -1
    memcpy(text_of(known), memo.stencil.text, padded(line.size))
    memcpy(evidence_of(known), memo.evidence, evidence_size(known))
    memcpy(twins_of(known), identity.candidates, listed)
    if service.size:
        memcpy(twins_of(known) + listed, service.data, service.size)
