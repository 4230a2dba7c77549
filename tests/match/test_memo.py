"""What a reader has seen before may change its speed, and nothing else."""

import json
import random
import re
from pathlib import Path

import msgspec
import pytest

from linestamp.match import vocabulary
from linestamp.match.inspector import Inspector
from linestamp.match.matcher import Matcher
from linestamp.match.reader import Reader
from linestamp_symbols.model import Level
from tests.match.layouts import WITH_LEVEL
from tests.match.reading import NOW_NS
from tests.support.statements import statement

MATCHER = Matcher(
    [
        statement("Accepted key for {} port {d} ssh2"),
        statement("Accepted key for {} port {d} {}"),
        statement("Protocol 2 is not supported by {}"),
        statement("1st attempt to reach {} failed"),
        statement("The worker {} exited with 0 {} pending"),
        statement("Lost the lease on {}", scope="shop.v1", line=10),
        statement("Lost the lease on {}", scope="shop.v1", line=20, function="renew2"),
        statement("Lost the lease on {}", scope="shop.v2", line=30),
        statement("ok {}", scope="shop.s3"),
        statement("{}", scope="Cart2", language="java"),
        statement("Flushed the queue of {}", name="cart"),
        statement("Flushed the queue of {}", name="mailer"),
        statement("Drained the pool of {}", scope="a", file="src/cart/pool.py"),
        statement("Drained the pool of {}", scope="b", file="src/mailer/pool.py"),
    ]
)
HEADER = "2025-03-04 10:00:00,123 INFO "
DIGITS_MATTER = [
    "Accepted key for ann port 22 ssh2",
    "Protocol 2 is not supported by 10.0.0.1",
    "1st attempt to reach db failed",
    "The worker 7 exited with 0 jobs pending",
    HEADER + "shop.v1 - Lost the lease on 7",
    HEADER + "[main:shop.v1@20] - Lost the lease on 7",
    HEADER + "v1.py:10] Lost the lease on 7",
    HEADER + "renew2 Lost the lease on 7",
    HEADER + "shop.s3 - ok 7",
    HEADER + "s3 ok 7",
    HEADER + "Cart2 - anything 7",
    "<11>Mar  4 10:00:00 web app[7]: disk 1 is full",
    "<14>1 2025-03-04T10:00:00Z web app 7 - - disk 1 is full",
    "Tue Mar  4 10:00:00 2025 WARN disk 1 is full",
    "1741082400 WARN disk 1 is full",
    "[1741082400123] WARN disk 1 is full",
    "2025-03-04T10:00:00.123456789Z stderr F 2025-03-04 09:00:00 WARN disk 1 is full",
    '10.0.0.1 - - [04/Mar/2025:10:00:00 +0000] "GET /api/v1/orders/7 HTTP/1.1" 404 12',
    "GET /orders/7 503 in 4 ms",
    "md5Sum(a) failed",
    "closed <Cart object at 0x7f3e> twice",
    "#3 0x7f3e in main",
    "saved the cart a= time_iso8601=7",
    "event=s3_put ipv4=1 size=7",
    "ts=1741082400 level=30 msg=saved",
    HEADER + '{"level":30,"msg":"saved","n":10}',
    b"caf\xe4\xb81 failed",
]
GOLDEN = [
    json.loads(row)["event"]
    for row in Path(__file__).with_name("golden_shapes.jsonl").read_text(encoding="utf-8").splitlines()
]
LAYOUTS = [layout.replace("{m}", "Lost the lease on 7") for layout in WITH_LEVEL.values()]


def read(reader, event, matcher=MATCHER, service=b""):
    is_record = isinstance(event, dict)
    packed = msgspec.msgpack.encode(event) if is_record else event
    return Inspector(matcher, reader).read(packed, is_record, service, NOW_NS)


def reader_that_knows(event, **options):
    reader = Reader()
    assert len({read(reader, event, **options) for _ in range(4)}) == 1
    return reader


def with_one_digit_changed(line, digits):
    for found in re.finditer(rb"\d", line):
        for digit in digits:
            yield line[: found.start()] + bytes([digit]) + line[found.end() :]


def assert_is_read_as_if_new(line, digits):
    line = line.encode() if isinstance(line, str) else line
    known = reader_that_knows(line)
    for other in with_one_digit_changed(line, digits):
        assert read(known, other) == read(Reader(), other), other
        read(known, line)


@pytest.mark.parametrize("line", DIGITS_MATTER)
def test_a_digit_that_matters_is_not_overlooked(line):
    assert_is_read_as_if_new(line, b"01237")
    line = line.encode() if isinstance(line, str) else line
    expected = read(Reader(), line)
    for other in with_one_digit_changed(line, b"7"):
        assert read(reader_that_knows(other), line) == expected, other


def test_no_digit_of_a_common_layout_or_a_pinned_shape_is_overlooked():
    for line in [*LAYOUTS, *(event for event in GOLDEN if isinstance(event, str))]:
        assert_is_read_as_if_new(line, b"07")


def test_only_keys_of_the_vocabulary_have_digits():
    """Other words are looked up with no `heed`."""
    for name, words in vars(vocabulary).items():
        if name.isupper() and not name.endswith("_KEYS"):
            assert not re.search(r"[A-Za-z_]\d|\d[A-Za-z_]", str(words)), name


@pytest.mark.parametrize("line", [b"Flushed the queue of 7", b"Drained the pool of 7"])
def test_the_service_still_tells_twins_apart(line):
    services = (b"cart", b"mailer", b"src", b"stranger", b"")
    fresh = {service: read(Reader(), line, service=service) for service in services}
    assert fresh[b"cart"].pattern_hash != fresh[b"mailer"].pattern_hash
    for first in services:
        known = reader_that_knows(line, service=first)
        assert {service: read(known, line, service=service) for service in services} == fresh


@pytest.mark.parametrize("fields", [{"level": "error"}, {"logger": "shop.v2"}, {"time": 1741082400}])
def test_the_fields_around_a_known_line_still_count(fields):
    bare = {"log": "2025-03-01 09:00:00 Lost the lease on 7"}
    assert read(reader_that_knows(bare), bare | fields) == read(Reader(), bare | fields)
    assert read(reader_that_knows(bare | fields), bare) == read(Reader(), bare)


def test_another_library_gets_its_own_answer():
    line = b"Protocol 2 is not supported by db"
    known = reader_that_knows(line)
    assert [read(known, line, Matcher()).statement for _ in range(4)] == [-1] * 4
    assert read(known, line).statement == 2


def test_more_forms_than_the_memo_holds():
    chance = random.Random(1)
    lines = [bytes(chance.choices(b"abcdefgh  17", k=chance.randrange(1, 1100))) for _ in range(9000)]
    once, _ = Inspector(MATCHER, Reader()).identify_lines(b"\n".join(lines))
    repeated = b"\n".join(line for line in lines * 2 for _ in range(3))
    assert Inspector(MATCHER, Reader()).identify_lines(repeated)[0][2::3] == once * 2


def test_a_records_own_level_is_part_of_what_is_remembered():
    warm = Reader()
    for level in ["info", "error", None, "warn", "info"]:
        for text in [*DIGITS_MATTER[:5], "Traceback (most recent call last):"] * 20:
            record = {"level": level, "msg": text}
            assert read(warm, record) == read(Reader(), record)


def test_a_records_own_evidence_is_part_of_what_is_remembered():
    chance, warm = random.Random(2), Reader()
    choices = {
        "logger": ["shop.v1", "shop.v2", "shop.v1:20", "shop.s3", "renew2", "x" * 600],
        "function": ["renew2", "renew3", "shop.v1"],
        "caller": ["v1.py:10", "v1.py:20", "v2.py:30", "v1.py"],
        "line": [10, 20, 30],
    }
    texts = [
        "Lost the lease on 7",
        "ok 7",
        HEADER + "shop.v2 - Lost the lease on 7",
        HEADER + "v1.py:10] ok 7",
    ]
    hashes = set()
    for _ in range(400):
        fields = {key: chance.choice(values) for key, values in choices.items() if chance.random() < 0.5}
        text = chance.choice(texts)
        for digit in "11278":
            record = fields | {"msg": text.replace("7", digit)}
            reading = read(warm, record)
            assert reading == read(Reader(), record), record
            hashes.add(reading.pattern_hash)
    assert len(hashes) >= 5


def many_twins(size):
    return Matcher(
        statement(
            "Lost the lease on {}",
            scope=f"shop.part{number % 7}",
            function=f"renew{number % 3}",
            line=number + 1,
            name=("cart", "mailer")[number % 2],
            level=(Level.INFO, Level.ERROR, Level.FATAL)[number % 5 % 3],
        )
        for number in range(size)
    )


def test_a_ruling_on_many_twins_is_reused_only_for_the_same_evidence_and_library():
    chance, warm, matchers = random.Random(3), Reader(), [many_twins(size) for size in (5, 40, 500)]
    choices = {
        "logger": ["shop.part1", "shop.part2", "shop"],
        "function": ["renew0", "renew1"],
        "caller": ["part1.py", "part2.py", "part1.py:2", "part1.py:9", "part1.py:492"],
        "level": ["info", "error", "fatal"],
        "service": ["cart", "mailer"],
    }
    hashes = set()
    for _ in range(5000):
        record = {key: chance.choice(values) for key, values in choices.items() if chance.random() < 0.5}
        record["msg"] = "Lost the lease on " + "".join(chance.choices("klmnop", k=8))
        matcher = chance.choice(matchers)
        reading = read(warm, record, matcher)
        assert reading == read(Reader(), record, matcher), record
        hashes.add(reading.pattern_hash)
    assert len(hashes) >= 30
