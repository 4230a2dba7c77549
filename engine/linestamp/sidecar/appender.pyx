"""Append to a file and sync it, on a thread that never takes the interpreter.

That happens for every frame. Handing the interpreter back and forth would cost more than the sync itself.
"""

import asyncio
import os
import threading

cimport cython
from libc.errno cimport EINTR, errno
from libc.stdint cimport uint8_t
from posix.fcntl cimport O_CLOEXEC, O_CREAT, O_EXCL, O_RDONLY, O_WRONLY, open
from posix.types cimport off_t
from posix.uio cimport iovec, pwritev
from posix.unistd cimport close, fsync, ftruncate, read, write

from linestamp.codec.buffer cimport Buffer, buffer_check, buffer_clear, buffer_free, buffer_write
from linestamp.codec.span cimport Span, span_of

cdef size_t MOST_PIECES = 1024  # that one system call takes


cdef struct Job:
    const char* path
    const char* folder
    off_t position
    iovec* pieces
    size_t count


cdef int write_pieces(int file, Job job) noexcept nogil:
    cdef ssize_t written
    while job.count:
        written = pwritev(file, job.pieces, min(job.count, MOST_PIECES), job.position)
        if written < 0:
            return errno
        job.position += written
        while job.count and <size_t>written >= job.pieces.iov_len:
            written -= job.pieces.iov_len
            job.pieces += 1
            job.count -= 1
        if job.count:
            job.pieces[0] = iovec(<uint8_t*>job.pieces.iov_base + written, job.pieces.iov_len - written)
    return errno if fsync(file) else 0


cdef int sync_name(const char* folder) noexcept nogil:
    cdef int opened = open(folder, O_RDONLY | O_CLOEXEC)
    if opened < 0:
        return errno
    cdef int failure = errno if fsync(opened) else 0
    close(opened)
    return failure


cdef int carry_out(Job job) noexcept nogil:
    # Opened anew each time: a file that was deleted under us must not take writes.
    cdef int file = open(job.path, O_WRONLY | O_CLOEXEC | (0 if job.position else O_CREAT | O_EXCL), 0o666)
    if file < 0:
        return errno
    cdef int failure = write_pieces(file, job)
    if not failure and not job.position:
        failure = sync_name(job.folder)
    if failure:
        ftruncate(file, job.position)
    close(file)
    return failure


@cython.final
cdef class Appender:
    cdef Job job
    cdef Buffer vectors
    cdef tuple in_hand  # keeps alive what the job points to
    cdef object done
    cdef int orders_in, orders_out, answers_in, answers_out

    def __init__(self, name):
        self.orders_in, self.orders_out = os.pipe()
        self.answers_in, self.answers_out = os.pipe()
        asyncio.get_running_loop().add_reader(self.answers_in, self.hear)
        # A stuck disk must not hold up the exit.
        threading.Thread(target=self.serve, name=name, daemon=True).start()

    def __dealloc__(self):
        buffer_free(&self.vectors)

    def start(self, path, off_t position, pieces, done):
        if self.done is not None:
            raise RuntimeError("one write at a time")
        cdef bytes name = os.fsencode(path), folder = b"" if position else os.fsencode(path.parent)
        cdef tuple held = tuple(pieces)
        cdef Span piece
        cdef iovec vector
        buffer_clear(&self.vectors)
        for each in held:
            piece = span_of(each)
            vector = iovec(<void*>piece.data, piece.size)
            buffer_write(&self.vectors, &vector, sizeof(iovec))
        buffer_check(&self.vectors)
        self.job = Job(name, folder, position, <iovec*>self.vectors.data, len(held))
        self.in_hand, self.done = (name, folder, held), done
        os.write(self.orders_out, b"!")

    def serve(self):
        cdef uint8_t order
        cdef int failure
        cdef ssize_t got = 1
        with nogil:
            while got > 0 or (got < 0 and errno == EINTR):
                got = read(self.orders_in, &order, 1)
                if got > 0:
                    failure = carry_out(self.job)
                    write(self.answers_out, &failure, sizeof(failure))

    def hear(self):
        cdef int failure
        if read(self.answers_in, &failure, sizeof(failure)) > 0:
            done, self.done, self.in_hand = self.done, None, None
            done(OSError(failure, os.strerror(failure)) if failure else None)
