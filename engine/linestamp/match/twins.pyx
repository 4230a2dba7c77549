"""Tell statements with the same text apart, by what the line says about where it came from."""

from libc.stdint cimport uint32_t
from libc.string cimport memcmp

from linestamp.codec.span cimport Span, span, span_end, span_equal, span_is, span_literal, span_starts
from linestamp.codec.table cimport table_entry
from linestamp.codec.xxh3 cimport xxh3
from linestamp.match.digits cimport heed
from linestamp.match.evidence cimport read_evidence
from linestamp.match.keys cimport name_key
from linestamp.match.line cimport UNKNOWN, Line
from linestamp.match.names cimport base_name, before_part, is_separator, last_part, outer_class, stem
from linestamp.match.texts cimport Member


cdef void gather_clues(Clues* clues, Line* line) noexcept nogil:
    read_evidence(line)
    clues.line = line
    clues.logger = outer_class(line.logger)
    clues.logger_part = last_part(clues.logger)
    clues.file_name = base_name(line.file)
    clues.function = last_part(line.function)


cdef inline bint ends_with_part(Span name, Span part) noexcept nogil:
    if part.size == 0 or name.size < part.size or span_end(name)[-1] != span_end(part)[-1]:
        return False
    if name.size > part.size and not is_separator(name.data[name.size - part.size - 1]):
        return False
    return memcmp(span_end(name) - part.size, part.data, part.size) == 0


cdef bint same_parents(Span printed, Span declared) noexcept nogil:
    """Whether two names agree as far as both go. Layouts shorten packages, and cut long names at the left."""
    cdef Span printed_part, declared_part
    while printed.size and declared.size:
        if ends_with_part(declared, printed):
            return True
        printed_part, declared_part = last_part(printed), last_part(declared)
        printed, declared = before_part(printed, printed_part), before_part(declared, declared_part)
        if not span_starts(declared_part, printed_part):
            return printed.size == 0 and declared_part.size > printed_part.size and span_starts(
                span(span_end(declared_part) - printed_part.size, printed_part.size), printed_part
            )
    return True


cdef inline bint is_logger(const Clues* clues, Span name) noexcept nogil:
    return ends_with_part(name, clues.logger_part) and same_parents(
        before_part(clues.logger, clues.logger_part), before_part(name, clues.logger_part)
    )


cdef inline bint is_within(Span name, Span package) noexcept nogil:
    if not 0 < package.size < name.size:
        return False
    return is_separator(name.data[package.size]) and span_starts(name, package)


cdef uint32_t logger_evidence(
    const Sources* sources, const Origin* origin, const Clues* clues
) noexcept nogil:
    cdef Span scope = name_at(sources, origin.scope), logger = name_at(sources, origin.logger)
    cdef Span outer = outer_class(scope), printed = clues.line.logger
    if is_logger(clues, outer):
        if printed.size > clues.logger.size and ends_with_part(scope, last_part(printed)):
            return SAME_LOGGER | SAME_INNER_CLASS
        return SAME_LOGGER
    if is_logger(clues, outer_class(logger)):
        return SAME_LOGGER
    if printed.size == clues.logger_part.size and span_equal(printed, stem(name_at(sources, origin.file))):
        return SAME_LOGGER
    if origin.flags & MAY_BE_MAIN and span_is(printed, "__main__"):
        return SAME_PACKAGE
    if logger.size == 0 and is_within(scope, printed):
        return SAME_PACKAGE
    if origin.flags & BORROWS_LOGGER:
        if is_within(printed, before_part(outer, last_part(outer))) or span_is(printed, "root"):
            return SAME_PACKAGE
    return 0


cdef uint32_t file_evidence(Span declared, const Clues* clues) noexcept nogil:
    if not ends_with_part(declared, clues.file_name):
        return 0
    cdef Span folder = before_part(clues.line.file, clues.file_name)
    return SAME_FILE | SAME_FOLDER * same_parents(folder, before_part(declared, clues.file_name))


cdef inline Span next_folder(Span* path) noexcept nogil:
    """Drop the last part of the path, and give the one before it. Empty at the end."""
    path[0] = before_part(path[0], base_name(path[0]))
    return base_name(path[0])


cdef bint is_of_service(const Sources* sources, const Origin* origin, Span service) noexcept nogil:
    """By the name that the library was built under; without one, by a folder on the file's path."""
    cdef Span path = name_at(sources, origin.file)
    if name_at(sources, origin.service).size:
        return span_equal(name_at(sources, origin.service), service)
    while path.size:
        if span_equal(next_folder(&path), service):
            return True
    return False


cdef int add_services(Table* services, const Sources* sources, const Origin* origin) except -1:
    """Add the hash of every service for which `is_of_service` could hold."""
    cdef Span path = name_at(sources, origin.file), name = name_at(sources, origin.service)
    table_entry(services, xxh3(name.data, name.size))
    while path.size:
        name = next_folder(&path)
        table_entry(services, xxh3(name.data, name.size))
    return 0


cdef void heed_clues(const Line* line) noexcept nogil:
    heed(line.stencil, line.logger.data, line.logger.size)
    heed(line.stencil, line.file.data, line.file.size)
    heed(line.stencil, line.function.data, line.function.size)
    line.stencil.heeds_service = True


cdef uint32_t weigh(const Sources* sources, const Member* member, const Clues* clues) noexcept nogil:
    cdef const Origin* origin = sources.origins + member.statement
    cdef const Line* line = clues.line
    cdef uint32_t evidence = SAME_LEVEL * (member.level == line.severity != UNKNOWN)
    if line.stencil != NULL:
        heed_clues(line)
    if clues.logger_part.size:
        evidence |= logger_evidence(sources, origin, clues)
    if clues.file_name.size:
        evidence |= file_evidence(name_at(sources, origin.file), clues)
    if line.file_line and origin.line <= line.file_line <= origin.end_line:
        if evidence & (SAME_FILE if clues.file_name.size else SAME_LOGGER):
            evidence |= SAME_LINE
    if clues.function.size and ends_with_part(name_at(sources, origin.function), clues.function):
        evidence |= SAME_FUNCTION
    if line.service.size and is_of_service(sources, origin, line.service):
        evidence |= SAME_SERVICE
    return evidence


cdef bint precedes(const Sources* sources, const Member* left, const Member* right) noexcept nogil:
    """With no evidence: live before retired, then the oldest, then the lowest hash."""
    cdef const Origin* first = sources.origins + left.statement
    cdef const Origin* second = sources.origins + right.statement
    if (first.flags ^ second.flags) & RETIRED:
        return second.flags & RETIRED
    return first.born < second.born if first.born != second.born else left.hash < right.hash


cdef set name_keys(const Sources* sources, const Origin* origin):
    """The keys of the loggers and files that count as naming a statement."""
    cdef Span scope = outer_class(name_at(sources, origin.scope)), root = span(scope.data, 0)
    while root.size < scope.size and not is_separator(scope.data[root.size]):
        root.size += 1
    keys = {name_key(last_part(scope)), name_key(root), name_key(stem(name_at(sources, origin.file)))}
    if name_at(sources, origin.logger).size:
        keys.add(name_key(last_part(outer_class(name_at(sources, origin.logger)))))
    if origin.flags & MAY_BE_MAIN:
        keys.add(name_key(span_literal("__main__")))
    if origin.flags & BORROWS_LOGGER:
        keys.add(name_key(span_literal("root")))
    return keys
