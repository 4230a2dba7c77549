from linestamp.codec.buffer cimport Buffer
from linestamp.match.texts cimport Text


cdef bytes spell(object wording)
cdef Text* write_text(Buffer* records, bytes spelling, size_t member_count) except NULL
