# cython: wraparound=True
"""Variables that have no digit to give them away, and constants that have one."""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from linestamp.codec.span cimport span_between, span_find, span_literal
from linestamp.match.chars cimport (
    Text, closing_bracket, closing_quote, count_digits, count_letters, find_either, has_prefix, is_blank,
    is_digit, is_letter, is_lower, is_upper, is_word, next_blank, skip_name,
)
from linestamp.match.context cimport is_never_name
from linestamp.match.digits cimport heed
from linestamp.match.kept cimport SHAPE_BYTES, Shape, keep_word
from linestamp.match.pairs cimport closer_of, skip_key
from linestamp.match.wordtable cimport WordTable, look_up

from linestamp.match import vocabulary

cdef enum:
    LONGEST_ITEM = 96

cdef WordTable ENDINGS = WordTable(vocabulary.numbered(vocabulary.NAME_ENDINGS))
cdef WordTable BEGINNINGS = WordTable(vocabulary.numbered(vocabulary.NAME_BEGINNINGS))


cdef bint is_host_or_file(Text word, Text after) noexcept nogil:
    """Other dotted words stay: `order.created` and `order.cancelled` are two messages."""
    cdef Text p = after
    if after[0] == c"(":
        return False
    if after[0] == c":" and is_digit(after[1]):
        return True
    while p[-1] != c".":
        p -= 1
    if look_up(&ENDINGS.words, p, after - p):
        return True
    if after - p == 2 and is_lower(p[0]) and not is_never_name(span_between(p, after)):
        return True
    if not look_up(&BEGINNINGS.words, word, find_either(word, after, c".", c".") - word):
        return False
    while word < after and not is_upper(word[0]):
        word += 1
    return word == after


cdef bint is_hex_id(Text word, Text after, bint is_inside) noexcept nogil:
    """A long one, or a group of a MAC or IPv6 address."""
    cdef Text p = word
    while c"a" <= p[0] | 0x20 <= c"f":
        p += 1
    if p != after or after - word == 1:
        return False
    if after - word >= 6 or (is_inside and word[-1] == c":"):
        return True
    return after[0] == c":" and not is_blank(after[1])


cdef inline Text skip_bare_value(Text p) noexcept nogil:
    while not is_blank(p[0]) and p[0] not in b",;)]}{(\"":
        p += 1
    return p


cdef Text skip_value(Text sign, Text end) noexcept nogil:
    cdef Text p = sign + 1, closer
    if sign[0] == c"?":  # a URL's query
        return skip_bare_value(p) if is_word(p[0]) else p
    if p[0] == c"=" or sign[-1] == c"=":
        return p
    p += p[0] == c" " and sign[-1] == c" "
    closer = closer_of(p, end)
    return closer + 1 if closer != NULL else skip_bare_value(p)


cdef Text skip_quoted(Text quote, Text end) noexcept nogil:
    """One quoted word is a value. Several are prose, unless they are a JSON value or start with a path."""
    cdef Text p = quote + 1, closer
    if is_word(quote[-1]) or is_blank(p[0]):
        return p
    closer = closing_quote(quote, end)
    if closer == end:
        return p
    if closer[1] == c":" and (quote[-1] in b"{," or quote[-2] in b"{,"):  # a JSON key
        return p
    if quote[-1 - (quote[-1] == c" ")] == c":" and quote[-2 - (quote[-1] == c" ")] == quote[0]:
        return closer + 1
    if find_either(p, closer, c" ", c" ") == closer or p[count_letters(p)] == c"/":
        return closer + 1
    return p


cdef Text skip_dump(Text opener, Text end) noexcept nogil:
    """`{...}`, `[a, b]` and `<Cart at 0x7f3e>` are values, whatever words they hold."""
    cdef Text p = opener + 1, near = min(p + LONGEST_ITEM, end), mark
    if opener[0] == c"{":
        return closing_bracket(opener, end) + 1
    if opener[0] == c"[":
        mark = find_either(p, near, c",", c"]")
        return closing_bracket(opener, end) + 1 if mark < near and mark[0] == c"," else p
    if opener[0] == c"<" and is_letter(p[0]):
        mark = find_either(p, near, c">", c"<")
        if mark[0] == c">" and span_find(span_between(p, mark), span_literal(" 0x")) != NULL:
            return mark + 1
    return p


cdef Text skip_user_name(Text p) noexcept nogil:
    cdef Text name = p + (p[0] == c":") + 1
    if name[-1] != c" " or not is_word(name[0]):
        return p
    cdef Text after = skip_key(name)
    if after[0] == c"=" or is_never_name(span_between(name, name + count_letters(name))):
        return p
    return after


cdef Text keep_request(Shape* shape, Text p, Text end) noexcept nogil:
    """After the method of `GET /api/orders/7 HTTP/1.1" 503`: keep the resource and the kind of failure."""
    cdef uint8_t[16] failure
    if not has_prefix(p, " /"):
        return p
    cdef Text path = p + 2, status = next_blank(p + 1)
    cdef bint is_access_log = has_prefix(status, " HTTP/")
    if is_access_log:
        status = next_blank(status + 1)
    if status >= end or count_digits(status + 1) != 3 or not is_blank(status[4]):
        return p
    heed(shape.stencil, status + 1, 3)
    if status[1] > c"5":
        return p
    path += has_prefix(path, "api/") * 4
    path += 3 if path[0] == c"v" and is_digit(path[1]) and path[2] == c"/" else 0
    cdef int size = count_letters(path)
    # Scanners make up paths without end, and those are not found.
    if size and path[size] in b'/?" ' and not has_prefix(status, " 404"):
        keep_word(shape, path, size)
    if status[1] >= c"4":
        memcpy(failure, b"4xx.............", 16)
        failure[0] = status[1]
        keep_word(shape, failure, 3)
        shape.sources[shape.count - 1] = NULL
    return end if is_access_log else status + 4


cdef void keep_event_name(Shape* shape, Text p, Text after) noexcept nogil:
    """As a first word, `s3_upload_failed` keeps its parts that have no digit, and `md5Sum(` stays whole."""
    cdef Text byte = p
    if after[0] == c"(" and skip_name(p) == after and not is_digit(after[-1]):
        heed(shape.stencil, p, after - p)
        keep_word(shape, p, after - p)
        return
    while byte < after:
        if not (is_lower(byte[0]) or byte[0] == c"_" or (is_digit(byte[0]) and is_letter(byte[-1]))):
            return
        byte += 1
    while p < after:
        byte = find_either(p, after, c"_", c"_")
        if 0 < byte - p == count_letters(p):
            keep_word(shape, p, byte - p)
        p = byte + 1


cdef void keep_unspaced(Shape* shape, Text p, Text after) noexcept nogil:
    """Chinese, Japanese and Thai put no blank around a value, so their characters always stay."""
    cdef Text run
    while p < after and p[0] not in b"/\\@" and shape.size <= SHAPE_BYTES:
        run = p
        while p[0] >> 4 == 0xE and p + 3 <= after and p - run < 60:
            p += 3
        if p > run:
            heed(shape.stencil, run, p - run)  # in broken UTF-8, a digit may be among them
            keep_word(shape, run, p - run)
        else:
            p += 1
