"""Sorting withheld events into hours, until an hour has enough for a frame."""

from libc.stdint cimport int64_t, uint8_t

from linestamp.archive.withheld cimport Withheld, read_withheld
from linestamp.codec.buffer cimport Buffer, buffer_bytes, buffer_free, buffer_write
from linestamp.codec.msgpack cimport skip_values
from linestamp.codec.span cimport Span, span_end, span_of

from linestamp import limits
from linestamp.archive.layout import HOUR_NS, STRAY_HOUR
from linestamp.errors import LinestampError

cdef enum:
    SLOTS = 8192
    OPEN_HOURS = SLOTS // 2


cdef struct Slot:
    bint used
    int64_t hour
    Buffer events


cdef class HourSorter:
    cdef Slot[SLOTS] slots
    cdef size_t open_hours
    cdef int64_t earliest_ns, latest_ns
    cdef readonly size_t held

    def __cinit__(self, int64_t now_ns):
        self.earliest_ns = limits.EARLIEST_PLAUSIBLE_NS
        self.latest_ns = now_ns + limits.PLAUSIBLE_LEAD_NS

    def __dealloc__(self):
        cdef size_t place
        for place in range(<size_t>SLOTS):
            buffer_free(&self.slots[place].events)

    cdef inline Slot* slot_of(self, int64_t hour) noexcept nogil:
        cdef size_t place = <size_t>hour % SLOTS
        while self.slots[place].used and self.slots[place].hour != hour:
            place = (place + 1) % SLOTS
        self.open_hours += not self.slots[place].used
        self.slots[place].used, self.slots[place].hour = True, hour
        return &self.slots[place]

    @property
    def crowded(self):
        return self.open_hours >= OPEN_HOURS

    def fill(self, withheld, size_t offset, size_t frame_bytes, size_t room):
        cdef Span source = span_of(withheld)
        cdef const uint8_t* p = source.data + offset
        cdef const uint8_t* end = span_end(source)
        cdef const uint8_t* after = p
        cdef int64_t hour_ns = HOUR_NS, stray = STRAY_HOUR
        cdef Withheld event
        cdef Slot* slot = NULL
        cdef bint ready = False
        with nogil:
            while p < end and not ready and self.held < room and self.open_hours < OPEN_HOURS:
                after = read_withheld(p, end, &event)
                if after != NULL:
                    after = skip_values(after, end, 1)
                if after == NULL:
                    break
                if self.earliest_ns <= event.time_ns <= self.latest_ns:
                    slot = self.slot_of(event.time_ns // hour_ns)
                else:
                    slot = self.slot_of(stray)
                buffer_write(&slot.events, p, after - p)
                self.held += after - p
                ready = slot.events.size >= frame_bytes
                p = after
        if after == NULL:
            raise LinestampError(f"withheld events are damaged at byte {p - source.data}")
        return p - source.data, slot.hour if ready else None

    def take(self, int64_t hour):
        cdef Slot* slot = self.slot_of(hour)
        events = buffer_bytes(&slot.events)
        self.held -= slot.events.size
        buffer_free(&slot.events)
        return events

    def hours(self):
        return sorted([self.slots[place].hour for place in range(<size_t>SLOTS) if self.slots[place].used])
