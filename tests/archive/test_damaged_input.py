"""Seeded damage to what the compiled code reads. These mean most in the sanitized build."""

import random

from linestamp.archive.inflate import Inflater
from linestamp.archive.objects import ObjectBuilder
from linestamp.archive.scanner import Scanner
from linestamp.errors import LinestampError
from linestamp.search.evaluator import Search
from linestamp.search.tree import field_named
from tests.support.archives import NOON_NS, lines_of, unpacked, withheld

EVENT = withheld(
    {
        "log": 'GET /a user="x\\"y" id=0123456789abcdef ip=10.0.0.5 "k": 1',
        "meta": {"a": [1.5, None, b"\xff"]},
    },
    metadata={"zone": "b"},
)


def damaged(whole, chance):
    part = bytearray(whole)
    for _ in range(chance.randint(1, 3)):
        place = chance.randrange(len(part))
        part[place : place + chance.randint(1, 2)] = chance.choice(
            [chance.randbytes(1), b'"', b"\\", b"", b"{"]
        )
    return bytes(part[: chance.choice([None, None, chance.randrange(1, len(part))])])


def build(events, **limits):
    return list(ObjectBuilder(["log"], NOON_NS, **limits).build(events))


def test_withheld_events_are_refused_or_become_valid_lines():
    chance, written = random.Random(1), 0
    for _ in range(1500):
        try:
            [built] = build([damaged(EVENT, chance)])
        except LinestampError:
            continue
        written += 1
        assert len(lines_of(built.data)) == 1
    assert 50 < written < 1450


def test_a_damaged_line_costs_only_itself():
    chance, line = random.Random(2), unpacked(build([EVENT])[0].data)
    search = Search('word(text, "GET") && (user != "z" || meta.a == 1.5)', ["log"])
    scanner = Scanner(search, 0, 2**63, 10**9, field_named("ip"))
    for _ in range(10_000):
        lines = line + damaged(line[:-1], chance)
        assert scanner.scan(lines, False, NOON_NS, NOON_NS)[0] == (NOON_NS, line[:-1])
        assert scanner.describe(lines)[0][2]["ip"] == "10.0.0.5"
    assert scanner.damaged_lines > 1000
    assert sum(count for *_, group, count in scanner.take_counts() if group == "10.0.0.5") >= 10_000


def test_an_object_gives_the_same_lines_wherever_it_is_cut():
    [built] = build([EVENT * 9], frame_bytes=300)
    for cut in range(len(built.data) + 1):
        inflater = Inflater()
        pieces = [*inflater.feed(built.data[:cut], last=False), *inflater.feed(built.data[cut:], last=True)]
        assert b"".join(pieces) == unpacked(built.data)
        assert all(piece.endswith(b"\n") for piece in pieces)
