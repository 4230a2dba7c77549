"""One-key JSON objects that stand for what JSON lacks.

`{"$base64": …}` is a str that is not UTF-8, `{"$binary": …}` a bin, and `{"$msgpack": …}` any other value as
it was encoded; all hold base64. `{"$map": [key, value, …]}` is a map with a key that JSON can't hold, or
one that would pass for a marker.
"""

from linestamp.codec.span cimport Span, span_is


cdef enum JsonMarker:
    NOT_A_MARKER
    MARKER_TEXT
    MARKER_BINARY
    MARKER_PACKED
    MARKER_MAP


cdef inline const char* marker_key(JsonMarker marker) noexcept nogil:
    if marker == MARKER_TEXT:
        return "$base64"
    if marker == MARKER_BINARY:
        return "$binary"
    if marker == MARKER_PACKED:
        return "$msgpack"
    return "$map"


cdef inline JsonMarker marker_of(Span key) noexcept nogil:
    cdef int marker
    if key.size and key.data[0] == c"$":
        for marker in range(<int>MARKER_TEXT, <int>MARKER_MAP + 1):
            if span_is(key, marker_key(<JsonMarker>marker)):
                return <JsonMarker>marker
    return NOT_A_MARKER
