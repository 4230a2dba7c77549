"""A set of named counters in a C array. Every method holds the GIL throughout, which is its lock."""

cimport cython
from libc.string cimport memset

from linestamp.codec.buffer cimport buffer_bytes, buffer_check, buffer_free, buffer_init, buffer_write
from linestamp.codec.table cimport table_entry, table_free, table_remove


@cython.final
@cython.no_gc
cdef class SeriesTable:
    def __cinit__(self):
        self.names = []
        self.vacant = []
        self.first_grown = NO_SERIES

    def __dealloc__(self):
        table_free(&self.places)
        buffer_free(&self.rows)

    def __len__(self):
        return self.places.count

    cdef int32_t add(self, uint64_t key, object name) except -1:
        cdef Series series
        memset(&series, 0, sizeof(Series))
        series.key = key
        if not self.vacant:
            buffer_write(&self.rows, &series, sizeof(Series))
            buffer_check(&self.rows)
            self.vacant.append(len(self.names))
            self.names.append(None)
        cdef int32_t place = self.vacant.pop()
        table_entry(&self.places, key)[0] = place
        series_at(self, place)[0] = series
        self.names[place] = name
        return place

    def name(self, int32_t place):
        if place < 0:
            raise IndexError(place)
        return self.names.__getitem__(place)

    def drain(self, double now):
        cdef Series* series
        cdef Counts total, drained
        grown = []
        while self.first_grown != NO_SERIES:
            name, series = self.names[self.first_grown], series_at(self, self.first_grown)
            total, drained = series.total, series.drained
            series.drained, series.active, series.grown = total, now, False
            self.first_grown = series.next_grown
            grown.append((
                name, total.events - drained.events, total.bytes - drained.bytes,
                total.emitted - drained.emitted,
            ))
        return grown

    def expire(self, double before):
        cdef Series* series
        cdef Py_ssize_t place
        expired = []
        for place in range(len(self.names)):
            series = series_at(self, place)
            if self.names[place] is None or series.pins or series.grown:
                continue
            if series.total.events == 0 or series.active <= before:
                table_remove(&self.places, series.key)
                memset(series, 0, sizeof(Series))
                name, self.names[place] = self.names[place], None
                expired.append(name)
                self.vacant.append(place)
        return expired

    def snapshot(self):
        cdef Series* series
        cdef Py_ssize_t place
        cdef Buffer totals
        buffer_init(&totals)
        names = []
        try:
            for place in range(len(self.names)):
                series = series_at(self, place)
                if series.total.events:
                    names.append(self.names[place])
                    buffer_write(&totals, &series.total, sizeof(Counts))
            return names, memoryview(buffer_bytes(&totals)).cast("Q")
        finally:
            buffer_free(&totals)
