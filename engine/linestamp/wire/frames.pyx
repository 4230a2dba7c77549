"""Cut a Forward byte stream into frames, in time linear in the bytes however they are split."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.buffer cimport (
    Buffer, buffer_append, buffer_byte, buffer_bytes, buffer_clear, buffer_free, buffer_span,
)
from linestamp.codec.entry cimport Entry, read_time
from linestamp.codec.msgpack cimport KIND_ARRAY, KIND_INVALID, Head, read_head
from linestamp.codec.span cimport Span, span_between, span_bytes, span_equal, span_of
from linestamp.wire.flaws cimport entry_flaw, record_flaw, time_flaw
from linestamp.wire.options cimport Options, read_options, write_ack
from linestamp.wire.walk cimport (
    DONE, INVALID, TOO_DEEP, Outcome, Repeats, Walk, promised_bytes, repeats_begin, walk_begin, walk_on,
)

from linestamp import limits
from linestamp.wire.compression import decompress
from linestamp.wire.errors import LimitError, WireError
from linestamp.wire.frame import Frame, Signal

cdef size_t RECORD_DEPTH = limits.RECORD_DEPTH
cdef size_t TAG_BYTES = limits.TAG_BYTES


cdef enum:
    ENTRY_VALUES_DEPTH = 2  # inside the entry and its record


cdef enum Mode:
    UNKNOWN
    MESSAGE
    FORWARD
    PACKED
    BARE  # an entry with no frame, as from Fluent Bit's tcp output


cdef struct Layout:
    # Offsets count from the frame's first byte, because the caller may move its buffer.
    Mode mode
    size_t tag_start, tag_end  # the text alone; the second element starts at its end
    size_t items_start, items_end  # the entries, the record, or the packed payload with its head
    size_t item_start
    size_t position
    uint64_t items_left
    bint options_left
    const char* flaw  # of the first bad entry; it counts only once the options show that these are logs


@cython.final
cdef class FrameReader:
    """Call `next_frame` with the bytes not yet consumed, then drop `consumed` of them from the front."""

    cdef readonly size_t consumed
    cdef size_t max_frame, max_event, max_entries
    cdef bytes default_tag
    cdef Layout frame
    cdef Walk walk
    cdef Buffer run_tag, run_entries, run_acks  # one-record frames, gathered into one batch

    def __init__(self, size_t max_frame, size_t max_event, bytes default_tag=b""):
        self.max_frame = max_frame
        self.max_event = max_event
        self.max_entries = max(limits.FRAME_EVENTS, max_frame // limits.FRAME_BYTES_PER_EVENT)
        self.default_tag = default_tag

    def __dealloc__(self):
        buffer_free(&self.run_tag)
        buffer_free(&self.run_entries)
        buffer_free(&self.run_acks)

    def next_frame(self, view):
        self.consumed = 0
        try:
            frame = self.scan(view)
        except WireError:
            if not self.run_entries.size:
                raise
            # The good frames go first. The next call meets the bad one again.
            frame, self.frame.mode = None, UNKNOWN
        return self.take_run() if self.run_entries.size else frame

    cdef object scan(self, view):
        cdef Span data = span_of(view)
        cdef const uint8_t* end = data.data + data.size
        cdef const uint8_t* start
        cdef Options options
        while self.consumed < data.size:
            start = data.data + self.consumed
            if self.frame.mode == UNKNOWN:
                if start[0] == 0xC0:  # a heartbeat
                    self.consumed += 1
                    continue
                if not self.open_frame(start, end):
                    break
            if self.run_entries.size and not self.continues_run(start):
                break
            if not self.walk_frame(start, end):
                break
            read_options(span_between(start + self.frame.items_end, start + self.frame.position), &options)
            if self.is_single():
                if self.run_entries.size and (options.chunk.size == 0) != (self.run_acks.size == 0):
                    break
                self.gather(start, &options)
                self.close_frame()
                continue
            frame = self.whole_frame(view, start, &options)
            self.close_frame()
            return frame
        return None

    cdef inline void close_frame(self) noexcept:
        self.consumed += self.frame.position
        self.frame.mode = UNKNOWN

    cdef inline bint is_single(self) noexcept:
        return self.frame.mode == MESSAGE or self.frame.mode == BARE

    cdef inline Span tag(self, const uint8_t* start) noexcept:
        return span_between(start + self.frame.tag_start, start + self.frame.tag_end)

    cdef inline bint continues_run(self, const uint8_t* start) noexcept:
        return self.is_single() and span_equal(self.tag(start), buffer_span(&self.run_tag))

    cdef bint open_frame(self, const uint8_t* start, const uint8_t* end) except -1:
        """Read as far as tells the mode. False until that much has come."""
        cdef Head head
        cdef Entry entry
        cdef Layout* frame = &self.frame
        cdef const uint8_t* p = read_head(start, end, &head)
        if not (start[0] & 0xF0 == 0x90 or start[0] & 0xFE == 0xDC):
            raise WireError(f"not a Forward frame: it starts with byte {start[0]:#04x}{hint(start[0])}")
        if p == NULL:
            return False
        cdef uint64_t elements = head.value
        if not 2 <= elements <= 4:
            raise WireError(f"a Forward frame has 2 to 4 elements, not {elements}")
        if p == end:
            return False
        frame.items_left = 1
        if not starts_text(p[0]):
            if elements != 2:
                raise WireError("the frame's tag is not a string")
            frame.tag_start = frame.tag_end = frame.items_start = 0
            return self.begin(BARE, False)
        if promised_bytes(p, end) > TAG_BYTES:
            raise LimitError(f"a tag is longer than {TAG_BYTES} bytes")
        p = read_head(p, end, &head)
        if p == NULL or p == end:
            return False
        frame.tag_start, frame.tag_end = head.payload - start, p - start
        cdef Mode mode = PACKED
        if not starts_text(p[0]):
            if promised_bytes(p, end) > 8 and 0xC7 <= p[0] <= 0xC9:
                raise WireError("the frame's time is an extension of the wrong size")
            p = read_head(p, end, &head)
            if p == NULL and head.kind != KIND_INVALID:
                return False
            if head.kind == KIND_ARRAY:
                mode, frame.items_left = FORWARD, head.value
            elif p != NULL and read_time(&head, &entry):
                check_entry(time_flaw(span_between(start + frame.tag_end, p), entry.time_ns))
                mode = MESSAGE
            else:
                raise WireError("the frame's second element is neither entries nor a time")
        cdef uint64_t needed = 3 if mode == MESSAGE else 2
        if not needed <= elements <= needed + 1:
            raise WireError(f"this kind of frame has {needed} or {needed + 1} elements, not {elements}")
        frame.items_start = p - start
        self.check_count(frame.items_left)
        return self.begin(mode, elements > needed)

    cdef inline bint begin(self, Mode mode, bint has_options) noexcept:
        self.frame.mode = mode
        self.frame.flaw = NULL
        self.frame.options_left = has_options
        self.frame.position = self.frame.item_start = self.frame.items_end = self.frame.items_start
        walk_begin(&self.walk, RECORD_DEPTH + (mode != MESSAGE))
        return True

    cdef bint walk_frame(self, const uint8_t* start, const uint8_t* end) except -1:
        """Go on from where the last call stopped. True once the frame is whole."""
        cdef Layout* frame = &self.frame
        cdef const uint8_t* p = start + frame.position
        cdef uint64_t reach
        cdef bint whole
        cdef Repeats repeats
        repeats_begin(&repeats, ENTRY_VALUES_DEPTH)
        while frame.items_left or frame.options_left:
            whole = passed(walk_on(&self.walk, &p, end, &repeats))
            reach = frame.position = p - start
            if not whole:
                reach += max(promised_bytes(p, end), self.walk.left)
            self.check_frame_size(reach, start)
            if frame.items_left and frame.mode != PACKED:
                self.check_event_size(reach - frame.item_start, self.tag(start))
            if not whole:
                return False
            if frame.items_left:
                frame.items_left -= 1
                if frame.mode != MESSAGE and frame.mode != PACKED and not frame.flaw:
                    frame.flaw = entry_flaw(start + frame.item_start, p)
                frame.item_start = frame.items_end = frame.position
            else:
                frame.options_left = False
            walk_begin(&self.walk, self.walk.max_depth)
        return True

    cdef inline int check_frame_size(self, uint64_t size, const uint8_t* start) except -1:
        if size > self.max_frame:
            raise too_large("a frame", span_bytes(self.tag(start)), size, "max_frame_mb", self.max_frame)
        return 0

    cdef inline int check_count(self, uint64_t entries) except -1:
        if entries > self.max_entries:
            raise LimitError(
                f"a frame has more than the {self.max_entries:,} events that max_frame_mb allows. "
                "No retry can succeed: raise max_frame_mb, or lower the sender's limit"
            )
        return 0

    cdef inline int check_event_size(self, uint64_t size, Span tag) except -1:
        if size > self.max_event:
            raise too_large("an event", span_bytes(tag), size, "max_event_mb", self.max_event)
        return 0

    cdef int gather(self, const uint8_t* start, const Options* options) except -1:
        cdef Layout* frame = &self.frame
        cdef Span item = span_between(start + frame.items_start, start + frame.items_end)
        check_entry(frame.flaw)
        if not self.run_entries.size:
            buffer_clear(&self.run_tag)
            buffer_append(&self.run_tag, self.tag(start))
        if frame.mode == MESSAGE:
            check_entry(record_flaw(item.data))
            buffer_byte(&self.run_entries, 0x92)
            if options.metadata.size:
                buffer_byte(&self.run_entries, 0x92)
            buffer_append(&self.run_entries, span_between(start + frame.tag_end, item.data))
            buffer_append(&self.run_entries, options.metadata)
        buffer_append(&self.run_entries, item)
        write_ack(&self.run_acks, options.chunk)
        return 0

    cdef object take_run(self):
        tag = buffer_bytes(&self.run_tag) or self.default_tag
        frame = Frame(tag, buffer_bytes(&self.run_entries), buffer_bytes(&self.run_acks), True)
        buffer_free(&self.run_entries)  # an idle connection keeps no large buffer
        buffer_clear(&self.run_acks)
        return frame

    cdef object whole_frame(self, view, const uint8_t* start, const Options* options):
        cdef Layout* frame = &self.frame
        cdef size_t first = frame.items_start
        cdef Head head
        tag = span_bytes(self.tag(start)) or self.default_tag  # Fluent Bit acks and drops an empty tag
        write_ack(&self.run_acks, options.chunk)
        ack = buffer_bytes(&self.run_acks)
        buffer_clear(&self.run_acks)
        if options.signal:
            body = span_bytes(span_between(start + frame.tag_end, start + frame.items_end))
            encoded = span_bytes(span_between(start + frame.items_end, start + frame.position))
            return Signal(tag, body, encoded, ack)
        check_entry(frame.flaw)
        if frame.mode == PACKED:
            read_head(start + first, start + frame.items_end, &head)
            first = head.payload - start
        entries = memoryview(view)[self.consumed + first:self.consumed + frame.items_end]
        if frame.mode == PACKED:
            entries = decompress(entries, span_bytes(options.compression), self.max_frame)
            self.check_packed(span_of(entries), self.tag(start))
        return Frame(tag, entries, ack, False)

    cdef int check_packed(self, Span entries, Span tag) except -1:
        cdef const uint8_t* p = entries.data
        cdef const uint8_t* end = p + entries.size
        cdef const uint8_t* entry
        cdef uint64_t count = 0
        cdef Repeats repeats
        repeats_begin(&repeats, ENTRY_VALUES_DEPTH)
        while p < end:
            count += 1
            self.check_count(count)
            entry = p
            walk_begin(&self.walk, RECORD_DEPTH + 1)
            if not passed(walk_on(&self.walk, &p, end, &repeats)):
                raise WireError("the packed entries end in the middle of one")
            self.check_event_size(p - entry, tag)
            check_entry(entry_flaw(entry, p))
        return 0


cdef inline bint starts_text(uint8_t code) noexcept:
    return code & 0xE0 == 0xA0 or 0xD9 <= code <= 0xDB or 0xC4 <= code <= 0xC6


cdef inline int check_entry(const char* flaw) except -1:
    if flaw != NULL:
        raise WireError(flaw.decode())
    return 0


cdef inline bint passed(Outcome outcome) except -1:
    if outcome == INVALID:
        raise WireError("the frame is not valid msgpack")
    if outcome == TOO_DEEP:
        raise LimitError(f"a record is nested more than {RECORD_DEPTH} deep")
    return outcome == DONE


cdef object too_large(str what, bytes tag, uint64_t size, str setting, size_t limit):
    return LimitError(
        f"{what} tagged {tag.decode(errors='replace')!r} has at least {size:,} bytes, and {setting} is "
        f"{limit / 1e6:g}. No retry can succeed: raise {setting}, or lower the sender's limit"
    )


cdef str hint(uint8_t first):
    if first == 0x16:
        return " (TLS? listen on forward+tls://)"
    return " (text? listen on lines://)" if 0x20 <= first < 0x7F else ""
