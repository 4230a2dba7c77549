# Stack traces. A line's role depends on that line alone; a Binder then follows one stream in order.

from libc.stdint cimport uint8_t

from linestamp.match.chars cimport Text


cdef enum:
    LOGGED  # it has a logger's header
    HEADER_ALONE  # and its message is the next line
    PLAIN
    BLANK
    INDENTED  # and nothing more is known
    NAMED  # `name` or `name: text`, as the last line of a Python traceback
    CALL  # `main.run(0x1)`, as Go prints above each frame
    EXCEPTION  # `java.io.IOException: text`
    TRACEBACK  # Python's opening line
    CRASH  # a runtime's own opening line
    CRASH_WITH_TEXT  # one whose next line is free text
    GOROUTINE
    LINK  # `Caused by:` and the like; from here on, roles that never stand alone
    FRAME
    PYTHON_FRAME
    GO_FUNCTION

cdef enum:  # what a Binder has seen since the head
    NO_HEAD
    HEAD_ONLY
    AWAITING_MESSAGE
    OPENED
    AWAITING_TEXT
    IN_FRAMES
    IN_PYTHON
    IN_GO


cdef struct Binder:  # starts zeroed
    uint8_t state
    uint8_t head_severity  # the head's own, or that of a header on the line before it


# `p` is where the program's output starts in a line's body.
cdef uint8_t trace_role(Text p, Text end) noexcept nogil

cdef bint follow_trace(Binder* binder, uint8_t role, uint8_t severity) noexcept nogil


cdef inline bint continues(Binder* binder, uint8_t role, uint8_t severity) noexcept nogil:
    """Does this event take the hash and fate of the last one, in its stream, for which this was false?"""
    if role != LOGGED:
        return follow_trace(binder, role, severity)
    binder.state, binder.head_severity = HEAD_ONLY, severity
    return False


cdef inline bint is_orphan(uint8_t role) noexcept nogil:
    """Of an event that does not continue: is it part of a trace whose head is missing?"""
    return role >= LINK
