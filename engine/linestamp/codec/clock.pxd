"""The proleptic Gregorian calendar, in UTC."""

from libc.stdint cimport int64_t, uint8_t, uint64_t


cdef enum:
    NANOS = 1000000000
    DAY_SECONDS = 86400
    RFC3339_BYTES = 30


cdef struct Date:
    int year
    int month
    int day


cdef inline int64_t floor_divide(int64_t value, int64_t divisor) noexcept nogil:
    return value // divisor - (value % divisor < 0)


cdef inline int64_t days_from_civil(int year, int month, int day) noexcept nogil:
    """Days since 1970-01-01, for years from 1 on."""
    # Years start in March here, which puts the leap day last.
    if month <= 2:
        year -= 1
        month += 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * (month - 3) + 2) // 5 + day - 719469


cdef inline Date civil_from_days(int64_t days) noexcept nogil:
    cdef Date date
    date.year = 1970 + floor_divide(days * 400, 146097)
    while days_from_civil(date.year, 3, 1) > days:
        date.year -= 1
    cdef int since_march = days - days_from_civil(date.year, 3, 1)
    cdef int months = (5 * since_march + 2) // 153
    date.day = since_march - (153 * months + 2) // 5 + 1
    date.month = (months + 2) % 12 + 1
    date.year += date.month <= 2
    return date


cdef inline uint8_t* put_digits(uint8_t* out, uint64_t value, int width) noexcept nogil:
    cdef int place
    for place in range(width - 1, -1, -1):
        out[place] = c"0" + value % 10
        value //= 10
    return out + width


cdef inline uint8_t* put_part(uint8_t* out, uint64_t value, int width, uint8_t after) noexcept nogil:
    put_digits(out, value, width)[0] = after
    return out + width + 1


cdef inline uint8_t* put_rfc3339(uint8_t* out, int64_t time_ns) noexcept nogil:
    """`2027-01-02T03:04:05.000000006Z`: always `RFC3339_BYTES` long, so text order is time order."""
    cdef int64_t seconds = floor_divide(time_ns, NANOS)
    cdef int64_t days = floor_divide(seconds, DAY_SECONDS)
    cdef int of_day = seconds - days * DAY_SECONDS
    cdef Date date = civil_from_days(days)
    out = put_part(out, date.year, 4, c"-")
    out = put_part(out, date.month, 2, c"-")
    out = put_part(out, date.day, 2, c"T")
    out = put_part(out, of_day // 3600, 2, c":")
    out = put_part(out, of_day // 60 % 60, 2, c":")
    out = put_part(out, of_day % 60, 2, c".")
    return put_part(out, <uint64_t>time_ns - <uint64_t>seconds * NANOS, 9, c"Z")
