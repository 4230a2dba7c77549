# cython: wraparound=True
"""Find a time, which every line needs, and work out its value, which few do."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from linestamp.codec.clock cimport DAY_SECONDS, NANOS, Date, civil_from_days, days_from_civil
from linestamp.codec.msgpack cimport KIND_FLOAT, KIND_UINT, Head, read_head
from linestamp.codec.simd cimport (
    Block, block_between, block_eq, block_load, block_mask, block_or, load64, lowest_bit,
)
from linestamp.codec.span cimport span_end
from linestamp.match.chars cimport (
    Text, count_digits, count_letters, digit_lanes, has_prefix, is_digit, is_letter, is_upper, is_word,
    leading_lanes, small_number,
)
from linestamp.match.digits cimport Stencil, heed
from linestamp.match.line cimport Line
from linestamp.match.wordtable cimport WordTable, look_up, may_begin

from linestamp.match import vocabulary

cdef enum:
    WEEKDAY = 13  # months are 1 to 12
    MORNING = 14
    AFTERNOON = 15
    UTC = 2000  # plus a zone's minutes
    LONGEST_TIME = 64

cdef WordTable NAMES = WordTable(
    vocabulary.with_abbreviations(vocabulary.MONTHS)
    | dict.fromkeys(vocabulary.with_abbreviations(vocabulary.WEEKDAYS), WEEKDAY)
    | {"AM": MORNING, "PM": AFTERNOON}
    | {zone: UTC + minutes for zone, minutes in vocabulary.ZONES.items()}
)


cdef inline uint32_t name_at(Text p) noexcept nogil:
    return look_up(&NAMES.words, p, count_letters(p))


cdef inline bint is_month(Text p) noexcept nogil:
    return may_begin(&NAMES.words, p) and 0 < name_at(p) < WEEKDAY


cdef inline bint is_clock(Text p) noexcept nogil:
    cdef int hour = count_digits(p)
    if not 1 <= hour <= 2 or p[hour] != c":":
        return False
    cdef int minute = count_digits(p + hour + 1)
    p += hour + 1 + minute
    return 1 <= minute <= 2 and ((p[0] == c":" and is_digit(p[1])) or (p[0] in b"AP" and p[1] == c"M"))


cdef inline Text skip_figures(Text p) noexcept nogil:
    """Past digits and what joins them: `+,-./:` and ISO 8601's letters."""
    cdef Block block
    cdef int count = 16
    while count == 16:
        block = block_load(p)
        count = leading_lanes(
            block_or(block_between(block, c"+", c":"), block_or(block_eq(block, c"T"), block_eq(block, c"Z")))
        )
        p += count
    return p - (is_letter(p[0]) & is_letter(p[-1]))


cdef inline int space_size(Text p) noexcept nogil:
    """Locales put a no-break space, or a narrow one, inside a time."""
    if p[0] < 0x80:
        return p[0] == c" "
    return 2 if has_prefix(p, "\xc2\xa0") else 3 if has_prefix(p, "\xe2\x80\xaf") else 0


cdef inline bint may_be_zone(Text p) noexcept nogil:
    """Spares a level the look-up."""
    return is_upper(p[0]) and (p[1] == c"M" or p[2] in b"TCK" or p[3] == c"T")


cdef inline Text skip_zone(Text p) noexcept nogil:
    cdef int size
    while True:
        if p[0] == c" " and p[1] in b"+-" and is_digit(p[2]) and (count_digits(p + 2) == 4 or p[4] == c":"):
            p = skip_figures(p + 1)
            continue
        size = space_size(p)
        if not may_be_zone(p + size) or name_at(p + size) <= WEEKDAY:
            return p
        size += count_letters(p + size)
        if is_word(p[size]):
            return p
        p += size


cdef inline Text skip_clock(Text p, bint has_year, Stencil* stencil) noexcept nogil:
    p = skip_zone(skip_figures(p))
    if not has_year and p[0] == c" " and count_digits(p + 1) == 4:
        heed(stencil, p + 1, 1)
        return p + 5 if p[1] in b"12" else p
    return p


cdef Text skip_named_date(Text p, Stencil* stencil) noexcept nogil:
    """`Mar  4 10:00:00`, `Tue, 04 Mar 2025 10:00:00 GMT`, `04/Mar/2025:10:00:00 +0000` and their kin."""
    cdef bint has_month = False, has_year = False
    cdef int size
    for _ in range(5):
        if is_clock(p):
            if not has_month:
                return NULL
            return skip_clock(p, has_year, stencil)
        size = count_digits(p)
        has_year |= size == 4
        if size == 0:
            if not 0 < name_at(p) <= WEEKDAY:
                return NULL
            has_month |= is_month(p)
            size = count_letters(p)
        p += size
        if p[0] not in b" ,-/:":
            return NULL
        p += 1 + (p[1] == c" ")
    return NULL


cdef inline bint is_iso(Text p, uint32_t digits) noexcept nogil:
    """`2025-03-04 10:00:`, with any marks in the date."""
    return digits == 0b1101101101101111 and p[13] == c":" and p[16] == c":"


cdef Text skip_time(Text p, Stencil* stencil) noexcept nogil:
    # The commonest forms show in where their digits stand.
    cdef uint32_t digits = block_mask(digit_lanes(block_load(p)))
    if is_iso(p, digits):
        return skip_zone(skip_figures(p + 16))
    if digits | 16 == 0b0110110110110000 and p[9] == c":" and may_begin(&NAMES.words, p):  # Mar  4 10:00:00
        return skip_clock(p + 7, False, stencil)
    if digits | 256 == 0b1101101100000000 and p[13] == c":" and may_begin(&NAMES.words, p + 4):  # Tue Mar  4
        return skip_clock(p + 11, False, stencil)
    cdef int first = lowest_bit(~digits), second
    cdef uint8_t mark = p[first]
    cdef Text after = p + first + 1
    if first == 0:
        return skip_named_date(p, stencil) if may_begin(&NAMES.words, p) else NULL
    if first == 4 or first <= 2:
        if mark == c":":
            return skip_zone(skip_figures(p)) if is_clock(p) else NULL
        second = count_digits(after)
        if second == 0:
            return skip_named_date(p, stencil) if is_upper(after[0]) and is_month(after) else NULL
        if second > 2 or mark not in b"-/.":
            return NULL
        after += second
        if after[0] != mark:
            if first == 4 or after[0] != c" " or not is_clock(after + 1):
                return NULL
        elif first != 4 and mark == c"." and count_digits(after + 1) != 4:
            return NULL  # an address or a version
    elif first == 6 or first == 8:
        if mark not in b" -T" or not (is_clock(after) or count_digits(after) == 6):
            return NULL
        return skip_zone(skip_figures(after))
    elif (first == 10 or first == 13) and not is_letter(mark):
        heed(stencil, p, 1)
        return skip_figures(p) if p[0] == c"1" else NULL
    else:
        return NULL
    after = skip_figures(p)
    second = space_size(after) + (after[0] == c"_")
    if after - p <= 11 and second and is_clock(after + second):
        after = skip_figures(after + second)
    return skip_zone(after)


cdef int64_t from_epoch(uint64_t whole, int64_t fraction_ns) noexcept nogil:
    """The unit is whichever puts the time between 1973 and 2255."""
    cdef uint64_t unit = NANOS
    while unit > 1 and whole >= 9000000000000000000ULL // unit:
        unit //= 1000
    if not 100000000000000000ULL <= whole * unit < 9000000000000000000ULL:
        return 0
    return whole * unit + fraction_ns * unit // NANOS


cdef inline int64_t fraction_at(Text p) noexcept nogil:
    cdef int count = count_digits(p)
    cdef uint64_t digits = load64(p) & 0x0F0F0F0F0F0F0F0FULL
    if count < 8:
        digits &= (1ULL << 8 * count) - 1
    # Neighbours merge into pairs, then fours, then all eight.
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFULL
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFULL
    return <uint32_t>(digits * 10000 + (digits >> 32)) * 10LL + (p[8] - c"0" if count > 8 else 0)


cdef Text read_date(Text p, Date* date) noexcept nogil:
    """Leaves 0 for what is not written. Returns where the clock starts."""
    cdef int[3] numbers
    cdef int count = 0, size = count_digits(p)
    cdef uint8_t mark = 0
    cdef bint year_first = False
    if size >= 6 or (size == 4 and p[4] == c" "):  # packed: YYYYMMDD, YYMMDD, or glog's MMDD
        date.year = small_number(p, size - 4) + (2000 if size == 6 else 0)
        date.month, date.day = small_number(p + size - 4, 2), small_number(p + size - 2, 2)
        return p + size + 1
    while p[0] and count + (date.month != 0) + (date.year != 0) < 3 and not is_clock(p):
        size = count_digits(p)
        if size == 4:
            year_first = count == 0
            date.year = small_number(p, 4)
        elif size:
            numbers[count] = small_number(p, min(size, 3))
            count += 1
            mark = mark or p[size]
        elif is_month(p):
            date.month = name_at(p)
        p += size or count_letters(p) or 1
    if date.month:
        date.day = numbers[0] if count else 0
        date.year = 2000 + numbers[1] if count == 2 else date.year
    elif count == 3:
        date.year, date.month, date.day = 2000 + numbers[0], numbers[1], numbers[2]
    elif count == 2:
        date.month, date.day = numbers[0], numbers[1]
        if not year_first and (date.month > 12 or (date.year and mark != c"/")):
            date.month, date.day = date.day, date.month
    while p[0] in b" T_-,:" or p[0] > 0x7F:
        p += 1
    return p


cdef Text read_clock(Text p, int64_t* nanos) noexcept nogil:
    """Sets the time since midnight UTC. NULL if it is out of range."""
    cdef int[3] parts = [0, 0, 0]
    cdef int place, size, minutes_east = 0
    cdef bint has_offset = False
    cdef uint32_t name
    nanos[0] = 0
    if block_mask(digit_lanes(block_load(p))) & 0xFF == 0b11011011 and p[2] == c":" == p[5]:
        parts[0], parts[1], parts[2] = small_number(p, 2), small_number(p + 3, 2), small_number(p + 6, 2)
        p += 8
    else:
        for place in range(3):
            size = 2 if is_digit(p[0]) and is_digit(p[1]) else is_digit(p[0])
            parts[place] = small_number(p, size)
            p += size + (place < 2 and p[size] in b":.")
    if p[0] == c":" and count_digits(p + 1) <= 3:  # milliseconds, as a number of their own
        nanos[0] = small_number(p + 1, count_digits(p + 1)) * 1000000
        p += 1 + count_digits(p + 1)
    elif p[0] in b".,":
        nanos[0] = fraction_at(p + 1)
        p += 1 + count_digits(p + 1)
    for _ in range(3):
        p += space_size(p)
        name = name_at(p) if may_be_zone(p) else 0
        if p[0] in b"+-" and count_digits(p + 1) in (2, 4):
            size = 3 + (p[3] == c":")
            minutes_east = small_number(p + 1, 2) * 60
            if count_digits(p + size) == 2:
                minutes_east += small_number(p + size, 2)
                size += 2
            minutes_east *= -1 if p[0] == c"-" else 1
            has_offset = True
            p += size
        elif name > WEEKDAY:
            if name <= AFTERNOON:
                parts[0] = parts[0] % 12 + (12 if name == AFTERNOON else 0)
            elif not has_offset:
                minutes_east = <int>name - UTC
            p += count_letters(p)
        else:
            break
    nanos[0] += <int64_t>(parts[0] * 3600 + (parts[1] - minutes_east) * 60 + parts[2]) * NANOS
    return p if parts[0] < 24 and parts[1] < 60 and parts[2] <= 60 else NULL


cdef int64_t parse_time(Text p, int64_t now_ns) noexcept nogil:
    cdef Date date = Date(0, 0, 0)
    cdef int64_t of_day, today
    cdef uint64_t whole = 0
    cdef bint has_date = True
    if is_iso(p, block_mask(digit_lanes(block_load(p)))):
        date = Date(small_number(p, 4), small_number(p + 5, 2), small_number(p + 8, 2))
        p += 11
    elif count_digits(p) >= 9:
        while is_digit(p[0]):
            whole = whole * 10 + (p[0] - c"0")
            p += 1
        return from_epoch(whole, fraction_at(p + 1) if p[0] == c"." else 0)
    else:
        has_date = not is_clock(p)
        p = read_date(p, &date)
    p = read_clock(p, &of_day)
    if p == NULL:
        return 0
    today = now_ns // NANOS // DAY_SECONDS
    if not has_date:
        return today * DAY_SECONDS * NANOS + of_day
    if not (1 <= date.month <= 12 and 1 <= date.day <= 31):
        return 0
    if date.year == 0 and count_digits(p) == 4:
        date.year = small_number(p, 4)
    elif date.year == 0:  # the last such date that is not in the future, with a day's grace for zones
        date.year = civil_from_days(today + 1).year
        date.year -= days_from_civil(date.year, date.month, date.day) > today + 1
    if not 1970 <= date.year <= 2255:
        return 0
    return days_from_civil(date.year, date.month, date.day) * DAY_SECONDS * NANOS + of_day


cdef int64_t read_time(const Line* line, int64_t now_ns) noexcept nogil:
    cdef uint8_t[2 * LONGEST_TIME] padded
    cdef size_t size = min(line.time.size, <size_t>LONGEST_TIME)
    cdef Head number
    if size == 0:
        return 0
    if not line.time_is_packed:
        memcpy(padded, line.time.data, size)
        memset(padded + size, 0, LONGEST_TIME)
        return parse_time(padded, now_ns)
    read_head(line.time.data, span_end(line.time), &number)
    if number.kind == KIND_FLOAT and 0 < number.real < 9e18:
        # A double holds today's times to the microsecond and no better.
        return from_epoch(
            <uint64_t>number.real, <int64_t>((number.real - <uint64_t>number.real) * 1e6 + 0.5) * 1000
        )
    return from_epoch(number.value, 0) if number.kind == KIND_UINT else 0
