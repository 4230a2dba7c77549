"""Name a line: after the statement that printed it, or else after its shape."""

import itertools
from array import array

from msgspec import msgpack

from libc.stdint cimport INT64_MAX, uint8_t, uint32_t, uint64_t

from linestamp.codec.span cimport Span, span
from linestamp.match.attempts cimport choose
from linestamp.match.candidates cimport Search
from linestamp.match.chars cimport is_blank
from linestamp.match.identity cimport Identity
from linestamp.match.index cimport let_others_run, text_at
from linestamp.match.label cimport shape_label
from linestamp.match.line cimport Line
from linestamp.match.memo cimport recall_identity, remember
from linestamp.match.shape cimport shape_hash
from linestamp.match.table cimport Table
from linestamp.match.texts cimport BLANK_BEFORE_LAST_HOLE, END, Fragment, Text, first_fragment, next_fragment
from linestamp.match.twins cimport RETIRED, name_at
from linestamp.match.variables cimport shape_variables
from linestamp.match.verify cimport NOWHERE, Scan, context_of, fits_from

from linestamp_symbols.model import Statement


cdef object decode_statement = msgpack.Decoder(Statement).decode
cdef object serials = itertools.count(1)


cdef class Matcher:
    """Never changes once built, so threads share one."""

    def __init__(self, statements=(), str version="", *, bint names_only=False):
        cdef list listed = list(statements)
        self.version, self.table = version, Table(listed)
        self.table.sources.serial = next(serials)
        self.count = len(listed)
        if names_only:
            return
        self.hashes = "\n".join([statement.pattern_hash for statement in listed])
        # Packed, because they are seldom asked for and take five times the memory as objects.
        self.packed, self.offsets = bytearray(), array("Q", [0])
        encode_into = msgpack.Encoder().encode_into
        for number, statement in enumerate(listed):
            let_others_run(number)
            encode_into(statement, self.packed, -1)
            self.offsets.append(len(self.packed))

    def __len__(self):
        return self.count

    def statement(self, Py_ssize_t index):
        if not 0 <= index < len(self):
            raise IndexError(f"no statement {index} among {len(self)}")
        return decode_statement(self.packed[self.offsets[index]:self.offsets[index + 1]])

    def statement_of(self, str pattern_hash):
        """The statement with this hash, in its live wording if it has one."""
        cdef size_t number
        if self.numbers is None:
            numbers = {}
            for number, name in enumerate(self.hashes.splitlines()):
                let_others_run(number)
                if not self.table.sources.origins[number].flags & RETIRED or name not in numbers:
                    numbers[name] = number
            self.numbers = numbers
        index = self.numbers.get(pattern_hash)
        return None if index is None else self.statement(index)

    cdef void identify(self, Line* line, Identity* identity) noexcept nogil:
        cdef Search search
        cdef uint64_t serial = self.table.sources.serial
        if line.known != NULL and recall_identity(line, serial, &self.table.services, identity):
            return
        if not choose(&self.table.index, &self.table.sources, line, &search, identity):
            identity.hash = shape_hash(line)
        if line.stencil != NULL:
            remember(line, serial, &self.table.services, identity)

    cdef size_t variables(
        self, const Line* line, const Identity* identity, Span* out, size_t capacity
    ) noexcept nogil:
        """The values in a line, as spans of its body. Gives how many were written."""
        if identity.text == NOWHERE:
            return shape_variables(line, out, capacity)
        cdef const Text* text = text_at(&self.table.index, identity.text)
        cdef const Fragment* fragment = first_fragment(text)
        cdef Scan scan
        cdef uint32_t number, start, end
        scan.line, scan.context, scan.budget = line, NOWHERE, INT64_MAX
        fits_from(&scan, text, identity.start)
        cdef size_t count = min(<size_t>scan.placed - 1, capacity)
        for number in range(count):
            start, end = scan.places[number].end, scan.places[number + 1].start
            fragment = next_fragment(fragment)
            if fragment.size == 0 and fragment.hole == END:
                while text.flags & BLANK_BEFORE_LAST_HOLE and start < end and is_blank(line.body[start]):
                    start += 1
                if start < context_of(&scan) < end:
                    end = scan.context
                    while end > start and is_blank(line.body[end - 1]):
                        end -= 1
            out[number] = span(line.body + start, end - start)
        return count

    cdef Span label(self, const Line* line, const Identity* identity, uint8_t* room) noexcept nogil:
        """`room`, of MAX_LABEL bytes, is where a shape's label is made."""
        if identity.statement < 0:
            return span(room, shape_label(line, room))
        return name_at(&self.table.sources, self.table.sources.origins[identity.statement].label)
