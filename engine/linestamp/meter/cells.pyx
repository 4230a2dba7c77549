"""Sums by series and bucket of time. A quiet log has a cell for nearly every line, so they are kept in C."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from linestamp.codec.buffer cimport buffer_check, buffer_free, buffer_write
from linestamp.codec.clock cimport floor_divide
from linestamp.codec.table cimport mix_keys, table_entry, table_free


cdef enum:
    SERIES, EVENTS, BYTES, EMITTED, COLUMNS


cdef struct Cell:
    int64_t start
    uint64_t[<int>COLUMNS] values


NO_COLUMNS = [(1, b"")] * COLUMNS


cdef int compare(const void* left, const void* right) noexcept nogil:
    cdef const Cell* one = <const Cell*>left
    cdef const Cell* other = <const Cell*>right
    if one.start != other.start:
        return -1 if one.start < other.start else 1
    return -1 if one.values[<int>SERIES] < other.values[<int>SERIES] else 1


cdef inline uint64_t stored_value(const Cell* cells, size_t place, int column) noexcept:
    cdef bint is_gap = column == SERIES and place
    return cells[place].values[column] - (cells[place - 1].values[column] if is_gap else 0)


cdef tuple narrowed(const Cell* cells, size_t count, int column):
    cdef uint64_t value, bits = 0
    cdef size_t place, width
    for place in range(count):
        bits |= stored_value(cells, place, column)
    width = 8 if bits >> 32 else 4 if bits >> 16 else 2 if bits >> 8 else 1
    cdef bytes data = PyBytes_FromStringAndSize(NULL, count * width)
    for place in range(count):
        value = stored_value(cells, place, column)
        memcpy(PyBytes_AS_STRING(data) + place * width, &value, width)
    return width, data


@cython.final
cdef class Cells:
    def __cinit__(self, int64_t step):
        self.step = step

    def __dealloc__(self):
        table_free(&self.places)
        buffer_free(&self.rows)

    def __len__(self):
        return self.places.count

    def __iter__(self):
        cdef Cell cell
        cdef size_t place
        for place in range(self.places.count):
            cell = (<Cell*>self.rows.data)[place]
            yield cell.start, cell.values[<int>SERIES], cell.values[<int>BYTES]

    cpdef int add(
        self, int64_t moment, uint64_t series, uint64_t events, uint64_t size, uint64_t emitted
    ) except -1:
        cdef Cell fresh
        if <uint64_t>(moment - self.last_start) >= <uint64_t>self.step:
            self.last_start = floor_divide(moment, self.step) * self.step
        cdef int64_t* place = table_entry(&self.places, mix_keys(self.last_start, series))
        if place[0] == 0:
            fresh.start, fresh.values = self.last_start, [series, 0, 0, 0]
            buffer_write(&self.rows, &fresh, sizeof(Cell))
            buffer_check(&self.rows)
            place[0] = self.places.count
        cdef Cell* cell = <Cell*>self.rows.data + place[0] - 1
        cell.values[<int>EVENTS] += events
        cell.values[<int>BYTES] += size
        cell.values[<int>EMITTED] += emitted
        return 0

    def add_all(self, Cells other not None, dict numbers=None):
        cdef const Cell* cell
        cdef const uint64_t* values
        cdef uint64_t series
        cdef size_t place
        for place in range(other.places.count):
            cell = <Cell*>other.rows.data + place
            series = cell.values[<int>SERIES]
            if numbers is not None:
                if (number := numbers.get(series)) is None:
                    continue
                series = number
            values = cell.values
            self.add(cell.start, series, values[<int>EVENTS], values[<int>BYTES], values[<int>EMITTED])

    def sizes(self):
        cdef Cells totals = Cells(self.step)
        cdef const Cell* cell
        cdef size_t place
        for place in range(self.places.count):
            cell = <Cell*>self.rows.data + place
            totals.add(cell.start, 0, 0, cell.values[<int>BYTES], 0)
        return {start: size for start, _, size in totals}

    def spans(self):
        cdef const Cell* cell
        cdef size_t place
        cdef dict spans = {}
        cdef list ends
        for place in range(self.places.count):
            cell = <Cell*>self.rows.data + place
            ends = spans.get(cell.values[<int>SERIES])
            if ends is None:
                spans[cell.values[<int>SERIES]] = [cell.start, cell.start]
            elif cell.start > <int64_t>ends[1]:
                ends[1] = cell.start
            elif cell.start < <int64_t>ends[0]:
                ends[0] = cell.start
        return spans

    def buckets(self):
        cdef size_t first = 0, stop, count = self.places.count
        cdef bytearray copy = bytearray((<char*>self.rows.data)[:self.rows.size])
        cdef Cell* cells = <Cell*><char*>copy
        with nogil:
            qsort(cells, count, sizeof(Cell), compare)
        while first < count:
            stop = first + 1
            while stop < count and cells[stop].start == cells[first].start:
                stop += 1
            yield cells[first].start, [narrowed(cells + first, stop - first, kind) for kind in range(COLUMNS)]
            first = stop
