from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.match.layouts import WITH_LEVEL, WITHOUT_LEVEL, printed
from tests.match.reading import read

TEN = 1741082400 * 10**9  # 2025-03-04T10:00:00Z
HOUR = 3600 * 10**9
MILLI = 10**6


@pytest.mark.parametrize(
    ("spelling", "time_ns"),
    [
        ("2025-03-04T10:00:00Z", TEN),
        ("2025-03-04T10:00:00.000000007Z", TEN + 7),
        ("2025-03-04T11:00:00+01:00", TEN),
        ("2025-03-04T04:30:00.5-0530", TEN + 500 * MILLI),
        ("2025-03-04 12:00:00+02", TEN),
        ("2025-03-04 10:00:00,123", TEN + 123 * MILLI),
        ("2025-03-04 11:00:00 +0100 CET", TEN),
        ("2025-03-04 02:00:00 PST", TEN),
        ("2025-03-04_10:00:00", TEN),
        ("2025-03-04-10.00.00.123000", TEN + 123 * MILLI),
        ("2025/03/04 10:00:00", TEN),
        ("2025.03.04 10:00:00", TEN),
        ("25/03/04 10:00:00", TEN),
        ("20250304T100000Z", TEN),
        ("20250304-10:0:0:5", TEN + 5 * MILLI),
        ("250304 100000", TEN),
        ("03/04/2025 10:00:00", TEN),
        ("3/4/2025 10:00:00 PM", TEN + 12 * HOUR),
        ("3/4/2025 10:00:00\u202fPM", TEN + 12 * HOUR),
        ("2025-03-04\u00a010:00:00", TEN),
        ("14/03/2025 10:00:00", TEN + 240 * HOUR),
        ("04.03.2025 10:00:00", TEN),
        ("04-03-2025 10:00:00", TEN),
        ("03-04 10:00:00.123", TEN + 123 * MILLI),
        ("Mar  4 10:00:00", TEN),
        ("Mar 04 2025 10:00:00", TEN),
        ("March 4, 2025 10:00:00 AM", TEN),
        ("Tue Mar  4 10:00:00 2025", TEN),
        ("Tue Mar  4 10:00:00 UTC 2025", TEN),
        ("Tue, 04 Mar 2025 10:00:00 GMT", TEN),
        ("04/Mar/2025:03:00:00 -0700", TEN),
        ("04-Mar-2025 10:00:00.123", TEN + 123 * MILLI),
        ("2025-Mar-04 10:00:00", TEN),
        ("Dec 31 10:00:00", TEN - 63 * 24 * HOUR),
        ("10:00:00.123", TEN + 123 * MILLI),
        ("1741082400", TEN),
        ("1741082400.25", TEN + 250 * MILLI),
        ("1741082400123", TEN + 123 * MILLI),
    ],
)
def test_spellings(spelling, time_ns):
    for event in (f"{spelling} INFO ready", f"[{spelling}] ready", {"time": spelling, "msg": "ready"}):
        found = read(event)
        assert (found.time_ns, found.words) == (time_ns, "ready"), event


@pytest.mark.parametrize("number", [1741082400, 1741082400.0, 1741082400000, 1741082400000000, TEN])
def test_epoch_numbers_in_any_unit(number):
    assert read({"ts": number, "msg": "ready"}).time_ns == TEN


@pytest.mark.parametrize(
    "event",
    [
        "ready at 10:00:00",
        "10.11.12.13 connected",
        "2025-13-04 10:00:00 ready",
        "2025-03-04 25:00:00 ready",
        {"time": 12.5, "msg": "took"},
        {"time": "12ms", "msg": "took"},
        {"time": "soon", "msg": "took"},
    ],
)
def test_no_time(event):
    assert read(event).time_ns == 0


@pytest.mark.parametrize(("name", "layout"), (WITH_LEVEL | WITHOUT_LEVEL).items())
def test_every_layout_that_has_a_time_gives_it(name, layout):
    if "10:00" in layout or "17410824" in layout:
        assert 0 <= read(printed(layout, "ready")).time_ns - (TEN - HOUR * ("+01:00" in layout)) < 10**9


def test_the_runtime_knows_the_time_better_than_the_line():
    assert read("2025-03-04T10:00:00.0Z stdout F 2025-03-04 11:00:00 INFO ready").time_ns == TEN


@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2200, 1, 1)),
    st.integers(-720, 840),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f%z", "%d/%b/%Y:%H:%M:%S.%f %z", "%a, %d %b %Y %I:%M:%S.%f %p %z"]),
)
def test_agrees_with_datetime(moment, minutes, form):
    moment = moment.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    expected = (moment - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) * 1000
    assert read(f"{moment.strftime(form)} INFO ready").time_ns == expected
