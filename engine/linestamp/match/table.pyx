"""Compile statements into the flat, read-only tables that matching reads."""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from linestamp.codec.base62 cimport read_hash
from linestamp.codec.buffer cimport (
    Buffer,
    buffer_advance,
    buffer_byte,
    buffer_check,
    buffer_free,
    buffer_init,
    buffer_reserve,
    buffer_write,
)
from linestamp.codec.span cimport span_of
from linestamp.codec.table cimport table_free
from linestamp.match.index cimport build_index, free_index, let_others_run, needs_name, remember
from linestamp.match.keys cimport name_key
from linestamp.match.line cimport DEBUG, ERROR, FATAL, INFO, TRACE, UNKNOWN
from linestamp.match.names cimport last_part
from linestamp.match.pages cimport prefer_huge_pages
from linestamp.match.texts cimport Member, Text, members_of
from linestamp.match.twins cimport (
    ALONE_AT_LEVEL,
    BORROWS_LOGGER,
    KNOWS_LOGGER,
    MAY_BE_MAIN,
    RETIRED,
    Origin,
    add_services,
    name_at,
    name_keys,
)
from linestamp.match.wording cimport spell, write_text

from linestamp.errors import LinestampError


cdef enum:
    SLACK = 128  # vector loads run past the last fragment
    LONGEST_NAME = 255

# Their verbosity levels (klog's V, syslog's notice, home-made macros) print under a neighbour's name.
cdef frozenset LOOSE_LANGUAGES = frozenset({"c", "cpp", "go"})
cdef frozenset LANGUAGES_WITHOUT_LOGGERS = frozenset({"c", "cpp"})
cdef frozenset LANGUAGES_THAT_DECLARE_LOGGERS = frozenset({"java", "python"})


cdef uint8_t printable_levels(uint8_t level, str language):
    if level == UNKNOWN:
        return 0xFF
    cdef uint8_t levels = 1 << UNKNOWN | 1 << level
    if level >= ERROR:
        levels |= 1 << ERROR | 1 << FATAL
    if level <= DEBUG:
        levels |= 1 << TRACE | 1 << DEBUG
    if level <= INFO and language in LOOSE_LANGUAGES:
        levels |= 1 << DEBUG | 1 << INFO
    return levels


cdef int pad(Buffer* buffer) except -1:
    cdef uint8_t* slack = buffer_reserve(buffer, SLACK)
    buffer_check(buffer)
    memset(slack, 0, SLACK)
    return 0


cdef int settle(Buffer* buffer) except -1:
    """Move a finished table, with its padding, to memory that suits probing."""
    cdef Buffer moved
    buffer_check(buffer)
    buffer_init(&moved)
    cdef uint8_t* start = buffer_reserve(&moved, buffer.size + SLACK)
    buffer_check(&moved)
    prefer_huge_pages(start, buffer.size)
    if buffer.size:
        memcpy(start, buffer.data, buffer.size)
    buffer_advance(&moved, start + buffer.size)
    buffer_free(buffer)
    buffer[0] = moved
    return pad(buffer)


cdef dict group_by_text(list statements):
    cdef dict groups = {}
    cdef list numbers
    for number, statement in enumerate(statements):
        let_others_run(number)
        for wording in statement.site.wordings:
            numbers = groups.setdefault(spell(wording), [])
            if not numbers or numbers[len(numbers) - 1] is not number:
                numbers.append(number)
    groups.pop(b"", None)
    return groups


cdef dict count_levels(list statements):
    cdef dict counts = {}
    for number, statement in enumerate(statements):
        let_others_run(number)
        key = statement.site.scope, statement.site.level
        counts[key] = counts.get(key, 0) + (not statement.retired)
    return counts


cdef bint has_same_names(const Origin* one, const Origin* other) noexcept:
    return (
        one.scope == other.scope and one.logger == other.logger and one.file == other.file
        and one.flags == other.flags and one.service == other.service
    )


cdef class Table:
    def __init__(self, list statements):
        cdef dict known = {}, level_counts = count_levels(statements), by_scope
        cdef list names = [], numbers
        cdef size_t start
        for number, statement in enumerate(statements):
            let_others_run(number)
            self.add_origin(statement, known, level_counts)
        settle(&self.origins)
        settle(&self.names)
        self.sources.origins, self.sources.names = <Origin*>self.origins.data, self.names.data
        for spelling, numbers in group_by_text(statements).items():
            let_others_run(len(names))
            start = self.records.size
            self.add_text(spelling, numbers, statements)
            pad(&self.records)
            if not needs_name(<Text*>(self.records.data + start)):
                names.append(None)
                continue
            self.records.size = start
            # A record for each class, so that a line is weighed only against the statements of its own.
            by_scope = {}
            for number in numbers:
                by_scope.setdefault(statements[number].site.scope, []).append(number)
            for in_scope in by_scope.values():
                self.add_text(spelling, in_scope, statements)
                keys = set()
                for number in in_scope:
                    keys |= name_keys(&self.sources, self.sources.origins + <size_t>number)
                names.append(keys)
        settle(&self.records)
        build_index(&self.index, &self.records, names)
        self.remember_names(len(statements))

    def __dealloc__(self):
        free_index(&self.index)
        buffer_free(&self.records)
        buffer_free(&self.origins)
        buffer_free(&self.names)
        table_free(&self.services)

    cdef int remember_names(self, size_t count) except -1:
        """So that one probe tells whether a word may be a logger or a function."""
        cdef const Origin* origin
        cdef size_t number
        for number in range(count):
            let_others_run(number)
            origin = self.sources.origins + number
            remember(&self.index, name_key(last_part(name_at(&self.sources, origin.function))))
            if number == 0 or not has_same_names(origin, origin - 1):
                add_services(&self.services, &self.sources, origin)
                for key in name_keys(&self.sources, origin):
                    remember(&self.index, key)
        return 0

    cdef unsigned intern(self, dict known, str name) except? 0:
        offset = known.get(name)
        if offset is None:
            offset = known[name] = self.names.size
            encoded = name.encode("utf-8", "replace")[-LONGEST_NAME:]
            buffer_byte(&self.names, len(encoded))
            buffer_write(&self.names, <const char*>encoded, len(encoded))
        return offset

    cdef int add_origin(self, statement, dict known, dict level_counts) except -1:
        cdef Origin origin
        site = statement.site
        cdef str scope = site.scope
        origin.scope = self.intern(known, scope)
        origin.logger = self.intern(known, site.logger)
        origin.function = self.intern(known, site.function)
        origin.file = self.intern(known, site.file)
        origin.service = self.intern(known, statement.name)
        origin.label = self.intern(known, statement.pattern)
        origin.line, origin.end_line = site.line, max(site.line, site.end_line)
        origin.born = statement.born
        origin.flags = RETIRED if statement.retired else 0
        if site.language == "python" and ("." not in scope or scope.endswith("main__")):
            origin.flags |= MAY_BE_MAIN if site.logger in ("", scope) else 0
        if site.logger or site.language in LANGUAGES_WITHOUT_LOGGERS:
            origin.flags |= KNOWS_LOGGER
        elif site.level and site.language in LANGUAGES_THAT_DECLARE_LOGGERS:
            origin.flags |= BORROWS_LOGGER
        if level_counts[scope, site.level] == 1 and not statement.retired:
            origin.flags |= ALONE_AT_LEVEL
        buffer_write(&self.origins, &origin, sizeof(Origin))
        return 0

    cdef object add_text(self, bytes spelling, list numbers, list statements):
        cdef Text* text = write_text(&self.records, spelling, len(numbers))
        cdef Member* member = <Member*>members_of(text)
        for number in numbers:
            statement = statements[number]
            digits = statement.pattern_hash.encode()
            if not read_hash(span_of(digits), &member.hash):
                raise LinestampError(f"the library has a damaged pattern hash: {statement.pattern_hash!r}")
            member.statement = number
            member.level = statement.site.level
            member.levels = printable_levels(member.level, statement.site.language)
            text.levels |= member.levels
            member += 1
