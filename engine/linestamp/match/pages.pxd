# Memory for tables that are probed at random. With small pages, most probes of a large one miss the TLB.

from cpython.mem cimport PyMem_RawCalloc


cdef extern from * nogil:
    """
    #include <stdint.h>
    #include <sys/mman.h>
    static inline void prefer_huge_pages(void *memory, size_t size) {
    #ifdef MADV_HUGEPAGE
        const uintptr_t page = 2 << 20;
        uintptr_t start = ((uintptr_t)memory + page - 1) & -page, end = ((uintptr_t)memory + size) & -page;
        if (start < end) madvise((void *)start, end - start, MADV_HUGEPAGE);
    #endif
    }
    """
    void prefer_huge_pages(void* memory, size_t size)  # a hint, for memory that is not yet written


cdef inline void* zeroes(size_t count, size_t size) except NULL:
    cdef void* memory = PyMem_RawCalloc(count, size)
    if memory == NULL:
        raise MemoryError
    prefer_huge_pages(memory, count * size)
    return memory
