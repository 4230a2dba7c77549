"""The metadata that a forwarder adds to a container's records."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from linestamp.codec.msgpack cimport KIND_MAP, Head, child_count, head_span, is_text, read_head, skip_values
from linestamp.codec.span cimport Span, span
from linestamp.codec.xxh3 cimport xxh3
from linestamp.match.chars cimport Text, is_digit
from linestamp.match.mapentry cimport read_entry
from linestamp.match.wordtable cimport WordTable

cdef enum:  # from POD_NAME on, each names the service better than the one before
    LABELS = 1
    NAMESPACE
    POD_NAME
    CONTAINER_NAME
    SYSTEM_APP
    APP
    STANDARD_APP

cdef WordTable KEYS = WordTable({
    "labels": LABELS,
    "namespace_name": NAMESPACE,
    "pod_name": POD_NAME,
    "container_name": CONTAINER_NAME,
    "k8s-app": SYSTEM_APP,
    "app": APP,
    "app.kubernetes.io/name": STANDARD_APP,
    "app_kubernetes_io/name": STANDARD_APP,
})


cdef Span without_pod_ids(Span name) noexcept nogil:
    """`cart-5d9c7b6f4-x2x9z` is `cart`: the generated parts have a digit, or no vowel."""
    cdef size_t place = name.size
    cdef bint has_digit = False, has_vowel = False
    while place > 1:
        place -= 1
        if name.data[place] != c"-":
            has_digit |= is_digit(name.data[place])
            has_vowel |= name.data[place] in b"aeiou"
        elif is_digit(name.data[place + 1 if place + 1 < name.size else place]) or (
            name.size - place > 5 and (has_digit or not has_vowel)
        ):
            name.size, has_digit, has_vowel = place, False, False
        else:
            break
    return name


cdef Text walk(Pod* pod, Text p, Text end, uint64_t count, uint32_t* best, bint in_labels) noexcept nogil:
    cdef Head name, value
    cdef uint32_t key
    cdef Text value_head
    while count and p != NULL:
        count -= 1
        p = read_entry(&KEYS.words, p, end, &key, &name, &value, &value_head)
        if p == NULL:
            break
        if key == LABELS and value.kind == KIND_MAP and not in_labels:
            p = walk(pod, p, end, value.value, best, True)
        elif not is_text(&value):
            p = skip_values(p, end, child_count(&value))
        elif key and value.value:
            if key <= CONTAINER_NAME:
                pod.container += xxh3(value.payload, value.value) * key
            if key >= best[0]:
                best[0], pod.service = key, head_span(&value)
    return p


cdef Text read_pod(Pod* pod, Text p, Text end) noexcept nogil:
    if 0 < pod.size <= <size_t>(end - p) and memcmp(pod.packed, p, pod.size) == 0:
        pod.service.data = p + pod.service_offset
        return p + pod.size
    cdef Head head
    cdef uint32_t best = POD_NAME
    cdef Text after = read_head(p, end, &head)
    pod.service, pod.container, pod.size = span(p, 0), 0, 0
    after = walk(pod, after, end, head.value, &best, False)
    if best == POD_NAME:
        pod.service = without_pod_ids(pod.service)
    if after != NULL and after - p <= REMEMBERED_BYTES:
        pod.size, pod.service_offset = after - p, pod.service.data - p
        memcpy(pod.packed, p, pod.size)
    return after
