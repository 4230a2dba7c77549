# The memory of a reader's memo. See memo.pyx.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from linestamp.match.digits cimport Stencil


cdef enum:
    MAX_STARTS = 32  # see `Line.starts`
    LONGEST_EVIDENCE = 512
    MARKED_TWINS = 352  # so that a ruling fills a cache line
    RULINGS = 2048


cdef struct Stretch:  # of a body
    uint16_t start
    uint16_t size


# What became of a line. There follow its stencil's text, the logger, function and file that an envelope gave,
# its twins' hashes, and its service if that counted.
cdef struct Remembered:
    uint16_t size  # 0 once it is out of date
    uint8_t had_time  # from an envelope
    uint16_t had_level  # likewise: see `given_level`
    uint16_t had_logger  # likewise: their sizes
    uint16_t had_function
    uint16_t had_file
    uint32_t had_file_line

    # As in `Line`.
    uint8_t severity
    uint8_t severity_is_firm
    uint8_t role
    uint8_t start_count
    uint16_t message
    Stretch time
    Stretch logger
    uint16_t starts[MAX_STARTS]

    # As in `Identity`.
    uint8_t final_severity
    int32_t statement
    uint64_t hash
    uint32_t candidate_count
    uint32_t text
    uint32_t start

    int32_t service_size  # -1 if any will do
    uint64_t matcher  # its serial number


cdef struct Slot:
    uint16_t held  # the tag of the line at `place`; 0 for none
    uint16_t place
    uint16_t missed  # the tag of the last line that found nothing here
    uint16_t wait  # how often that one has yet to come before it is remembered


# Which of a text's twins have the best evidence. See ruling.pyx.
cdef struct Ruling:
    uint64_t case
    uint32_t evidence
    uint32_t best  # how many have that
    uint32_t chosen  # its place among the text's members
    uint8_t marks[MARKED_TWINS >> 3]  # a bit for each of the best, by place


cdef struct Memo:
    Ruling* rulings
    Slot* slots
    uint8_t* store
    size_t used
    # The line that is about to be remembered.
    Slot* slot
    Remembered draft
    Stencil stencil
    uint8_t evidence[LONGEST_EVIDENCE]
