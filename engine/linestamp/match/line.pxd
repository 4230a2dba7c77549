# What reading an event yields. Spans point into the event or into the reader's memory, so a Line holds
# only until that reader's next read. An absent span has size 0.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.span cimport Span
from linestamp.match.digits cimport Stencil
from linestamp.match.remembered cimport MAX_STARTS, Memo, Remembered


cdef enum:  # linestamp_symbols.model.Level
    UNKNOWN, TRACE, DEBUG, INFO, WARN, ERROR, FATAL

cdef enum:
    PADDING = 128  # readable bytes before and after Line.body


cdef struct Line:
    # The record as it came. After read_text, only `text` is set.
    Span text  # the message field's string, without its msgpack head; data is NULL if there is none
    const uint8_t* text_head  # where that string's msgpack head starts
    Span stamp  # an existing top-level stamp field, key and value
    const uint8_t* record_end

    # The innermost text: out of its envelopes, first line only, no colour codes, no blanks at the end.
    # It is a copy, with PADDING bytes on both sides; the byte before it and 64 after it are zero.
    const uint8_t* body
    uint32_t size
    const uint8_t* origin  # where the same bytes stand inside `text`; NULL if they had to be decoded
    Span rest  # the further lines of a multi-line message
    bint is_fields  # the event has no message, so the body is its fields as key=value pairs

    # Offsets in the body, ascending, at which a statement's text may start: each field of the header,
    # then `message`, then whatever follows up to the first word of prose.
    uint32_t starts[MAX_STARTS]
    uint32_t start_count
    uint32_t message  # where the header most likely ends; always one of the starts

    uint8_t severity
    bint severity_is_firm  # false while it is only a syslog priority, which the text may correct
    uint8_t role  # in a stack trace: see trace.pxd
    uint64_t stream  # tells containers, and stdout from stderr, apart; 0 if the event names neither
    Span service  # from Kubernetes metadata or a service field; else see service.pxd

    # Evidence from fields. `read_evidence` fills the gaps from the header.
    Span logger
    Span function
    Span file
    uint32_t file_line

    # For `read_time`.
    Span time  # the outermost one: text that starts with it, or a msgpack number
    bint time_is_packed

    # See memo.pyx. At most one of the two is set.
    Remembered* known  # what became of a line like this one
    Stencil* stencil  # this one is about to be remembered
    Memo* memo  # the reader's
