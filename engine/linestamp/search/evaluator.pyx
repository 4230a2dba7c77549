"""Evaluating a search: the one meaning of a rule's `where` and a query's `search`."""

from libc.stdint cimport uint8_t
from libc.stdlib cimport calloc, free

from linestamp.codec.span cimport (
    Span, span, span_between, span_end, span_equal, span_find, span_find_byte, span_literal, span_of,
    span_starts,
)
from linestamp.search.fields cimport SOURCE_RECORD, SOURCE_TEXT, is_word_byte, visit_field

from linestamp.search.tree import AllOf, Not, Test

cdef enum:  # tree.Comparison, then the operators
    EQUALS, INCLUDES, WORD, PREFIX, NOT, ALL_OF, ANY_OF

cdef bytes ESCAPED = bytes(range(0x20)) + b'"\\/' + bytes(range(0x7F, 0x100))


cdef bint has_word(Span text, Span word) noexcept nogil:
    cdef const uint8_t* end = span_end(text)
    cdef const uint8_t* at = span_find(text, word)
    cdef bint cut_left, cut_right
    while at != NULL:
        cut_left = at > text.data and is_word_byte((at - 1)[0]) and is_word_byte(at[0])
        cut_right = at + word.size < end and is_word_byte(at[word.size]) and is_word_byte(at[word.size - 1])
        if not (cut_left or cut_right):
            return True
        at += 1
        while at < end and is_word_byte((at - 1)[0]) and is_word_byte(at[0]):
            at += 1
        at = span_find(span_between(at, end), word)
    return False


cdef bint compare(Span value, void* context) noexcept nogil:
    cdef const Node* node = <const Node*>context
    if node.operation == EQUALS:
        return span_equal(value, node.value)
    if node.operation == INCLUDES:
        return node.value.size == 0 or span_find(value, node.value) != NULL
    if node.operation == WORD:
        return has_word(value, node.value)
    return span_starts(value, node.value)


cdef bint may_hold(Span json, Span value) noexcept nogil:
    """Only a `$` marker or a `u` escape can hide a value that JSON spells as it is."""
    if span_find(json, value) != NULL:
        return True
    if span_find_byte(json, c"$") != NULL and span_find(json, span_literal('{"$')) != NULL:
        return True
    return span_find_byte(json, c"\\") != NULL and span_find(json, span_literal("\\u")) != NULL


cdef Verdict evaluate(
    const Node* node, const Subject* subject, const MessageKeys* keys, Span json
) noexcept nogil:
    cdef const Node* operand = node + 1
    cdef Verdict verdict, result, decisive
    if node.operation < NOT:
        if json.data != NULL and node.field.source in (SOURCE_TEXT, SOURCE_RECORD):
            return NO if node.verbatim and not may_hold(json, node.value) else MAYBE
        return YES if visit_field(subject, &node.field, keys, compare, <void*>node) else NO
    if node.operation == NOT:
        verdict = evaluate(operand, subject, keys, json)
        return MAYBE if verdict == MAYBE else YES if verdict == NO else NO
    result, decisive = (YES, NO) if node.operation == ALL_OF else (NO, YES)
    while operand < node + node.size:
        verdict = evaluate(operand, subject, keys, json)
        if verdict == decisive:
            return verdict
        if verdict == MAYBE:
            result = MAYBE
        operand += operand.size
    return result


cdef tuple operands_of(tree):
    return () if isinstance(tree, Test) else (tree.operand,) if isinstance(tree, Not) else tree.operands


cdef size_t count_nodes(tree) except 0:
    return 1 + sum([count_nodes(operand) for operand in operands_of(tree)])


cdef class Search:
    def __cinit__(self, expression, message_keys):
        if isinstance(expression, str):
            # The parser takes a while to load, and most rule files need none.
            from linestamp.search.syntax import parse
            expression = parse(expression)
        self.tree = expression
        self.key_bytes = tuple([key.encode() for key in message_keys])
        self.nodes = <Node*>calloc(count_nodes(expression), sizeof(Node))
        self.keys.keys = <Span*>calloc(len(self.key_bytes) + 1, sizeof(Span))
        if self.nodes == NULL or self.keys.keys == NULL:
            raise MemoryError
        for key in self.key_bytes:
            self.keys.keys[self.keys.count] = span_of(key)
            self.keys.count += 1
        self.lay_out(expression, 0)

    def __dealloc__(self):
        free(self.nodes)
        free(self.keys.keys)

    cdef size_t lay_out(self, object tree, size_t place) except 0:
        cdef Node* node = self.nodes + place
        if isinstance(tree, Test):
            node.operation = tree.comparison
            node.field = Field(tree.field.source, span_of(tree.field.path))
            node.value = span_of(tree.value)
            node.verbatim = tree.value.translate(None, ESCAPED) == tree.value
        else:
            node.operation = NOT if isinstance(tree, Not) else ALL_OF if isinstance(tree, AllOf) else ANY_OF
        node.size = 1
        for operand in operands_of(tree):
            node.size += self.lay_out(operand, place + node.size)
        return node.size

    cdef bint matches(self, const Subject* subject) noexcept nogil:
        return evaluate(self.nodes, subject, &self.keys, span(NULL, 0)) == YES

    cdef Verdict screen(self, const Subject* subject, Span record_json) noexcept nogil:
        return evaluate(self.nodes, subject, &self.keys, record_json)

    def test(self, record, *, pattern_hash=0, service=b"", severity=0):
        cdef Subject subject = Subject(span_of(record), pattern_hash, span_of(service), severity)
        return self.matches(&subject)
