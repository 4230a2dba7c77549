from linestamp.match.line cimport Line


# Fill `logger`, `function`, `file` and `file_line` from the header, and split `file.go:12`. Idempotent.
cdef void read_evidence(Line* line) noexcept nogil
