import pytest
from hypothesis import given
from hypothesis import strategies as st

from linestamp.errors import LinestampError
from linestamp.insight.times import iso, parse_duration, parse_time, parse_time_ns

NOON = 1_801_396_800  # 2027-01-31T12:00:00Z


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-31T12:00:00Z",
        "2027-01-31t12:00:00z",
        " 2027-01-31 12:00\r\n",
        "2027-01-31T13:30:00+01:30",
        "2027-01-31T12:00:00,000+0000",
        "20270131T120000Z",
        f"{NOON}000",
        NOON * 1000,
        "now-1h30m",
        "NOW - 90 m",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text, now=NOON + 5400) == NOON


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NOON, "in seconds"),
        ("20270131", "2027-01-31"),
        ("01/02/2027", "ISO 8601"),
        ("now-1y", "duration"),
        (NOON * 10**9, "range"),
    ],
)
def test_an_unclear_time_is_refused_with_the_cause(text, cause):
    with pytest.raises(LinestampError, match=cause):
        parse_time(text)


def test_nanoseconds_are_kept():
    assert parse_time_ns("2027-01-31T12:00:00.123456789Z") == NOON * 10**9 + 123_456_789


@given(st.integers(0, 2**33))
def test_iso_reads_back(seconds):
    assert parse_time(iso(seconds)) == seconds


@given(st.text("now+-0123456789.:TZdhmsw ", max_size=40))
def test_any_text_is_a_time_or_a_clear_error(text):
    for parse in (parse_time, parse_duration):
        try:
            assert isinstance(parse(text), float)
        except LinestampError as error:
            assert str(error)
