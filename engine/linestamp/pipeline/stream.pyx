"""What an ordered source carries from one batch to the next."""

from linestamp import limits

cimport cython
from libc.string cimport memset

from linestamp.codec.buffer cimport buffer_check, buffer_free, buffer_write
from linestamp.codec.table cimport TableSlot, table_entry, table_free

cdef size_t SMALL_TABLE = 64


@cython.final
@cython.no_gc
cdef class Stream:
    def __cinit__(self, int64_t default_time_ns=0):
        self.default_time_ns = default_time_ns
        self.max_leads = limits.MAX_OPEN_HEADS

    def __dealloc__(self):
        table_free(&self.places)
        buffer_free(&self.leads)

    cdef Lead* lead(self, uint64_t key) except NULL:
        """The pointer holds until the next call."""
        cdef Lead fresh
        if self.places.count >= self.max_leads:
            self.forget()
        cdef int64_t* place = table_entry(&self.places, key)
        if place[0] == 0:
            memset(&fresh, 0, sizeof(Lead))
            buffer_write(&self.leads, &fresh, sizeof(Lead))
            buffer_check(&self.leads)
            place[0] = self.leads.size // sizeof(Lead)
        return <Lead*>self.leads.data + place[0] - 1

    cdef void forget(self) noexcept:
        """Continuations now have no head, and pass."""
        if self.places.mask > SMALL_TABLE:
            table_free(&self.places)
        elif self.places.count:
            memset(self.places.slots, 0, (self.places.mask + 1) * sizeof(TableSlot))
        self.places.count = self.leads.size = 0

    cpdef bind_traces(self, Identified identified):
        cdef Lead* lead = NULL
        cdef size_t place
        for place in range(identified.count):
            lead = lead_of(self, identified, &identified.ledger[place], lead)
            follows(lead, &identified.ledger[place])
