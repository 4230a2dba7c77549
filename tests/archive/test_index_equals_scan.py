"""An index may only save reads. The oracle is the rules' evaluator, on the records as they came."""

import asyncio
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Raw, json, msgpack

from linestamp.archive import layout
from linestamp.archive.index import read_header
from linestamp.archive.matching import Query
from linestamp.archive.objects import ObjectBuilder
from linestamp.archive.preview import Preview
from linestamp.archive.retrieval import Retrieval
from linestamp.archive.store import open_store
from linestamp.archive.tokens import needle_tokens
from linestamp.search.evaluator import Search
from linestamp.search.tree import AllOf, AnyOf, Comparison, Not, field_named
from linestamp.search.tree import Test as Condition
from linestamp.settings import Settings
from linestamp_symbols.identity import hash_text
from linestamp_symbols.model import Level
from tests.support.archives import NOON_NS, withheld

KEYS = ("log", "message")
WORD_BYTE = re.compile(rb"[\w\x80-\xff]")
SEPARATORS = [b" ", b" ", b"", b".", b"-", b"=", b'="', b'"', b'":', b", ", b"_", b"/", b"\\", b"\n", b"\0"]
USUAL = [b"user", b"Connection", b"REFUSED", b"code", "größe".encode(), b"caf\xe9", b"10", b"7", b"$base64"]


def text_value(raw):
    """A msgpack str, UTF-8 or not."""
    return Raw(b"\xdb" + len(raw).to_bytes(4) + raw)


def some_text(chance, words):
    def word():
        alphabet = chance.choice([b"0123456789", b"0123456789abcdef", b"aegnrst", b"aZq_09\xc3\xa9"])
        size = chance.choice([1, 2, 3, 4, 5, 8, 13, 17, 32, 70])
        return chance.choice(USUAL) if chance.random() < 0.6 else bytes(chance.choices(alphabet, k=size))

    return b"".join(word() + chance.choice(SEPARATORS) for _ in range(words))[: chance.choice([-1, None])]


def some_event(chance, number):
    """The event, and each field's values as a search sees them."""
    message, name = some_text(chance, chance.randrange(8)), some_text(chance, 1)
    code = chance.choice([chance.randrange(-5, 10**7), round(chance.random() * 1000, 3), True, None])
    pod = f"cart-{chance.randrange(3)}f9c.prod"
    record = {
        chance.choice(["log", "log", "message", "other"]): chance.choice(
            [text_value(message)] * 3 + [message]
        ),
        "code": code,
        "meta": {"pod": pod} if chance.random() < 0.7 else {"pod": [text_value(name)], 5: "odd key"},
    }
    pattern, severity = chance.randrange(40), chance.randrange(7)
    service = chance.choice([b"cart", b"cart-worker", b"", b'caf\xe9"', name])
    values = {"text": message, "code": json.encode(code), "meta.pod": chance.choice([pod.encode(), name])}
    values |= {"service": service, "pattern_hash": hash_text(pattern).encode()}
    values |= {"severity_level": Level(severity).name.encode()}
    if pair := re.search(rb'(user|code)="?([^\s"]*)', message):
        values[pair[1].decode()] = pair[2]
    time_ns = NOON_NS + chance.randrange(-(10**12), 10**12) * 1000 + number if number % 50 else number
    return (time_ns, msgpack.encode(record), pattern, service, severity), values


def some_expression(chance, events, depth=0):
    if depth < 2 and chance.random() < 0.3:
        operands = tuple(some_expression(chance, events, depth + 1) for _ in range(chance.randint(2, 3)))
        return chance.choice([AllOf(operands), AnyOf(operands), AllOf((operands[0], Not(operands[1])))])
    _, values = chance.choice(events)
    name = chance.choice([*values, "text", "text", "text"])
    comparison, value = chance.choice(list(Comparison)), values[name]
    if comparison is not Comparison.EQUALS:
        edges = range(len(value) + 1)
        if comparison is Comparison.WORD:
            edges = [edge for edge in edges if len(WORD_BYTE.findall(value[max(edge - 1, 0) : edge + 1])) < 2]
        start, end = sorted(chance.choices(edges, k=2))
        value = value[0 if comparison is Comparison.PREFIX else start : end] or b"user"
    return Condition(comparison, field_named(name), value)


def retrieve(folder, expression, start_ns, end_ns):
    preview = Preview(10_000)
    query = Query(start_ns=start_ns, end_ns=end_ns, expression=expression, message_keys=KEYS)
    retrieval = Retrieval(open_store(Settings(archive=str(folder))), query, preview)
    asyncio.run(retrieval.run())
    assert not retrieval.diagnostics.unreadable
    assert not retrieval.diagnostics.unusable_indexes
    return [int(json.decode(line)["tag"]) for line in preview.finish()[0]], retrieval.diagnostics


@pytest.mark.parametrize("seed", range(2))
def test_indexed_query_equals_a_plain_scan(tmp_path, seed):
    chance = random.Random(seed)
    events = [some_event(chance, number) for number in range(500)]
    chunks = [
        withheld(
            Raw(record),
            time_ns,
            pattern=pattern,
            service=text_value(service),
            severity=severity,
            tag=str(number),
        )
        for number, ((time_ns, record, pattern, service, severity), _) in enumerate(events)
    ]
    common = 0
    for built in ObjectBuilder(KEYS, NOON_NS, frame_bytes=1200).build(chunks):
        key = layout.data_key(built.hour, built.first_ms, built.last_ms, "0")
        files = {f"indexed/{key}": built.data, f"bare/{key}": built.data}
        for name, content in (files | {f"indexed/{layout.index_key(key)}": built.index}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        common += read_header(built.index).common_width
    assert common

    skipping = 0
    for round in range(120):
        expression = some_expression(chance, events)
        edges = sorted(event[0] for event, _ in chance.sample(events, 2))
        start, end = edges if round % 5 == 0 else (0, 2 * NOON_NS)
        search = Search(expression, KEYS)
        expected = sorted(
            (time_ns, number)
            for number, ((time_ns, record, pattern, service, severity), _) in enumerate(events)
            if start <= time_ns < end
            and search.test(record, pattern_hash=pattern, service=service, severity=severity)
        )
        found, diagnostics = retrieve(tmp_path / "indexed", expression, start, end)
        assert found == [number for _, number in expected], expression
        skipping += bool(found) and diagnostics.frames_skipped > diagnostics.frames_read
        if round % 10 == 0:
            assert retrieve(tmp_path / "bare", expression, start, end)[0] == found
    assert skipping > 15


@settings(max_examples=800)
@given(st.randoms(use_true_random=True))
def test_a_text_has_every_token_of_its_substrings(chance):
    text = some_text(chance, chance.randrange(60))
    start = chance.randint(0, len(text))
    end = min(len(text), start + chance.choice([3, 6, 9, 14, 40, 400]))

    def is_boundary(edge):
        return edge in (0, len(text)) or len(WORD_BYTE.findall(text[edge - 1 : edge + 1])) < 2

    whole = set(needle_tokens(text, starts=True, ends=True))
    assert set(needle_tokens(text[start:end], starts=False, ends=False)) <= whole
    assert set(needle_tokens(text[start:end], starts=is_boundary(start), ends=is_boundary(end))) <= whole
