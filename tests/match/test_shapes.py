import json
import os
import random
import string
import subprocess
import sys
import uuid
from pathlib import Path

import msgspec
import pytest
import xxhash
from hypothesis import given, settings
from hypothesis import strategies as st

from linestamp.match import reading
from linestamp_symbols.identity import hash_text
from tests.match.layouts import ENVELOPES, WITH_LEVEL, WITHOUT_LEVEL, printed
from tests.match.reading import READER, read

GOLDEN = Path(__file__).with_name("golden_shapes.jsonl")
ACCESS = '192.0.2.7 - ada [04/Mar/2025:10:00:00 +0000] "{} HTTP/1.1" {} 512 "-" "Mozilla/5.0 (X11; Linux)"'


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("refund 81 approved", "refund approved"),
        ("took 1.5 ms, sent 3 KB (12%)", "took sent"),
        ("open /var/lib/shop/cart failed", "open failed"),
        (r"open C:\Shop\cart failed", "open failed"),
        ("fetch https://shop.example/a?b=c&d=e failed", "fetch failed"),
        ("mail to ada@example.com bounced", "mail to bounced"),
        ("dial db.shop.internal and cache.eu:6379 and web-3", "dial and and"),
        ("load settings.yaml for com.example.shop", "load for"),
        ("link aa:bb:0c:dd:ee:ff has fe80::abcd:ef", "link has"),
        ("commit deadbeef is bad", "commit is bad"),
        ("pod cart-7d9f8b6c5-xkqzp evicted", "pod evicted"),
        ("expires Tue Mar  4 10:00:00 UTC 2025", "expires"),
        ("user ada logged in", "user logged in"),
        ("user created", "user created"),
        ("Accepted publickey for ada from ::1", "Accepted publickey for from"),
        ("queue 'mail' can't be \"bulk\" now", "queue can t be now"),
        ('set mode=fast and name = "a b" and tags=[a, b] now', "set mode and name and tags now"),
        ("visible: true, owner: null", "visible owner"),
        ('got {"id": "a b", "kind": "x"} from peer', "got from peer"),
        ("{'id': 'a b', 'kind': 'x'}", "id kind"),
        ("sent [ada, bo] to <Cart object at 0x7f3e> [main] now", "sent to main now"),
        ("md5Sum() done", "md5Sum done"),
        ("moved from=1, to=2 user=ada", "moved from to"),
        ("order.cancelled by Cart.close()", "order.cancelled by Cart.close"),
        ("s3_upload_failed after 3 tries", "upload failed after tries"),
        ("用户123登录成功", "用户 登录成功"),
        ("check failed; name= uid=0 host=a user=b", "check failed name uid host user"),
        ("closed by peer [preauth]", "closed by peer"),
        ("mount [failed]", "mount failed"),
        (ACCESS.format("GET /api/v1/orders/7?a=b", 200), "GET orders"),
        (ACCESS.format("GET /healthz", 503), "GET healthz 5xx"),
        (ACCESS.format("POST /wp/login.php", 404), "POST 4xx"),
    ],
)
def test_constant_words(message, words):
    found = read(message)
    assert found.words == words
    assert found.shape_hash == hash_text(xxhash.xxh3_64_intdigest(words.encode()))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("refund 81 approved", "refund 82 declined"),
        ("db: connection lost", "cache: connection lost"),
        ("INFO db: connection lost", "INFO cache: connection lost"),
        ("[heartbeat]", "[shutdown]"),
        ("hits=3", "misses=3"),
        ("action=login id=3", "action=logout id=3"),
        ("info: Shop.Cart[0]", "info: Shop.Mail[0]"),
        ("info: Shop.Cart[0]", "fail: Shop.Cart[0]"),
    ],
)
def test_different_messages_stay_apart(one, other):
    assert read(one).shape_hash != read(other).shape_hash


def test_ten_thousand_names_and_ids_are_one_pattern():
    chance = random.Random(0)
    hashes = set()
    for _ in range(10_000):
        name = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(6, 12)))
        session = uuid.UUID(int=chance.getrandbits(128))
        hashes.add(read(f"INFO user {name} opened session {session} ({session.hex[:8]})").shape_hash)
    assert len(hashes) == 1


def test_variables_and_label():
    found = read('INFO user ada paid 12.50 for zanzibar tickets at /shop/7 trace_id=ab12 note="a b"')
    assert found.variables == ["ada", "12.50", "/shop/7", "ab12", "a b"]
    assert found.label == "user_paid_tickets"
    assert read("onReceive HTTPRequest stopped").label == "receive_http_request_stopped"
    assert read("zanzibar").label == "unnamed"


def test_golden_vectors_in_fresh_processes_and_any_order():
    vectors = [json.loads(line) for line in GOLDEN.read_text(encoding="utf-8").splitlines()]
    script = (
        "import json, sys; from tests.match.reading import read;"
        "print(json.dumps([read(line).shape_hash for line in json.load(sys.stdin)]))"
    )
    for seed in range(3):
        random.Random(seed).shuffle(vectors)
        output = subprocess.check_output(
            [sys.executable, "-c", script],
            input=json.dumps([vector["event"] for vector in vectors]).encode(),
            env={**os.environ, "PYTHONHASHSEED": str(seed)},
            cwd=GOLDEN.parents[2],
        )
        assert json.loads(output) == [vector["hash"] for vector in vectors]


PROSE = st.sampled_from(
    ["cache", "order", "failed", "Opened", "retry", "the", "for", "queue", "Ünï", "lease,"]
)
VALUES = st.one_of(
    st.integers().map(str),
    st.uuids().map(str),
    st.ip_addresses().map(str),
    st.text("ab/", max_size=200).map("/{}".format),
)
LAYOUTS = st.sampled_from(list((WITH_LEVEL | WITHOUT_LEVEL).values()))


@settings(max_examples=300)
@given(
    PROSE,
    st.lists(st.one_of(PROSE, st.none()), max_size=40),
    LAYOUTS,
    st.sampled_from(list(ENVELOPES)),
    st.data(),
)
def test_values_layout_and_envelope_never_change_the_hash(first, parts, layout, envelope, data):
    message = " ".join([first, *(part or data.draw(VALUES) for part in parts)])
    words = [part.rstrip(",") for part in [first, *parts] if part]
    assert read(ENVELOPES[envelope](printed(layout, message))).words == " ".join(words)


BYTES = [bytes([byte]) for byte in b" \t\n\0|[](){}<>\"'\\=:.,-/#?7aZ\xe3\xff"]
PHRASES = b'\x1b[|INFO|user |msg=|10:00:00|2025-03-04|Mar |GET /|<13>1 |W0304 |{"log":"|x.go:1'
PIECES = st.sampled_from([*BYTES, *PHRASES.split(b"|"), b"a" * 61])


@settings(max_examples=1500)
@given(st.one_of(st.binary(), st.lists(PIECES, max_size=30).map(b"".join)))
def test_any_bytes_are_read_alike_as_text_and_in_a_record_whatever_came_before(text):
    first = read(text)
    read(b'7="[' * 100)
    found = reading.read_record(READER, msgspec.msgpack.encode({"log": text}))
    assert (found.shape_hash, found.severity, found.role) == (first.shape_hash, first.severity, first.role)
    assert first.starts == sorted(set(first.starts))
    assert first.starts[0] == 0
    assert first.starts[-1] <= len(first.body)
    assert first.origin is None or text[first.origin :].startswith(first.body)
    assert set(first.label) <= set(string.ascii_lowercase + "_")


@pytest.mark.parametrize(
    "piece", ["word ", "7 ", "a", "[", "a=[ ", "' ", " '", "x=1 ", '{"a":', "注", "\x1b[", "\n"]
)
def test_long_lines(piece):
    assert read(f"INFO sent {piece * 200_000}").words.startswith("sent")


def test_the_lines_in_the_manual_have_one_hash():
    page = (GOLDEN.parents[2] / "docs/identity.md").read_text(encoding="utf-8")
    lines = page.split("```text\n")[1].split("```")[0].splitlines()
    assert [read(line).words for line in lines] == ["payment declined"] * 6
