import base64
import json
import random
import re
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linestamp import limits
from linestamp.rules.expand import Expander
from linestamp.settings import Settings
from linestamp.wire.json_lines import entries_to_json
from tests.pipeline import page_expander
from tests.pipeline.rig import NOON, entries, hash_of, pack, pipeline, raw_text, rule, run, sent, total
from tests.support.sites import site

COMPACT = rule("compact")
LINE = "2023-11-15 12:00:07,031 INFO the warehouse accepted order 4711 from 10.0.3.17"
PIECES = st.one_of(
    st.binary(max_size=6),
    st.text(max_size=4).map(str.encode),
    st.sampled_from(
        [b"~", b"%", b"%d", b" ", b"\n", b"Dec", b"Sun", b"0x", b"-", b"007", b"9" * 45, b"aF" * 9]
    ),
    st.from_regex(rb"[0-9a-f]{1,70}|[0-9A-F]{1,14}|[a-z0-9]{1,9}", fullmatch=True),
    st.uuids().map(lambda one: str(one).encode()),
)
MESSAGES = st.lists(PIECES, max_size=12).map(b"".join)


def as_json(batch):
    return b"".join(entries_to_json(tag, data) for tag, data, _ in batch.forwarded).splitlines(keepends=True)


def expanded(lines):
    expander = Expander(Settings())
    restored = list(expander.expand(lines))
    assert not expander.faults
    return restored


def bytes_of(value):
    return value.encode() if isinstance(value, str) else base64.b64decode(value["$base64"])


def expanded_by_the_page(lines):
    templates, messages = {}, []
    for row in map(json.loads, lines):
        if "linestamp_template" in row:
            templates[row["linestamp_template"].encode()] = row["template"].encode()
        else:
            messages.append(
                page_expander.expand(bytes_of(row["log"]), row["pattern_hash"].encode(), templates)
            )
    return messages


def check_round_trip(messages, pipe=None, **options):
    records = [{"log": raw_text(message)} for message in messages]
    lines = as_json(run(pipe or pipeline(COMPACT, live=False, **options), records))
    assert expanded_by_the_page(lines) == messages
    assert [bytes_of(json.loads(line)["log"]) for line in expanded(lines)] == messages
    return lines


def templates_in(batch):
    return [record for record in sent(batch) if "linestamp_template" in record]


def names(count):
    chance = random.Random(1)
    return ["".join(chance.choices("bcdfghjklmnpqrstvwxz", k=chance.randint(4, 9))) for _ in range(count)]


@settings(max_examples=150)
@given(st.lists(MESSAGES, max_size=6))
def test_any_bytes_round_trip(values):
    check_round_trip(values + [b"a long and constant run of words: " + value for value in values])


def test_any_bytes_round_trip_at_every_grain():
    chance, statement = random.Random(2), site("the warehouse has accepted the parcel for {}")
    pieces = [
        b"~",
        b"%",
        b" ",
        b"-",
        b"\xff",
        "é".encode(),
        b"7",
        b"0x",
        b"ab",
        b"Dec",
        b"zq",
        b"parcel",
        b"\0",
    ]
    values = [b"".join(chance.choices(pieces, k=chance.randint(1, 9))) for _ in range(3000)]
    lines = check_round_trip(
        [b"the warehouse has accepted the parcel for x" + one for one in values], sites=[statement]
    )
    assert sum(b"linestamp_template" in line for line in lines) > 2 * limits.TEMPLATES_PER_GRAIN


@pytest.mark.parametrize(
    "message", [b"1 " * 9000, b"%" * 9000, b"\xff~" * 9000, b"f" * 9001, b"word " * 60_000]
)
def test_long_messages(message):
    check_round_trip([message, message])


def test_real_logs_round_trip_and_shrink(loghub):
    savings = []
    for path in sorted(loghub.glob("*.log")):
        messages = path.read_bytes().splitlines()
        rows = map(json.loads, check_round_trip(messages))
        savings.append(1 - sum(len(bytes_of(row.get("log", ""))) for row in rows) / sum(map(len, messages)))
    assert sum(savings) / len(savings) >= 0.55


def test_the_example_of_the_format_page_is_pinned():
    page = (Path(__file__).parents[2] / "docs/formats/compaction.md").read_bytes()
    compacted, original = re.findall(rb"```json\n(.*?)```", page, re.DOTALL)
    assert expanded(compacted.splitlines(keepends=True)) == [original]


def test_only_the_message_changes():
    records = [
        {"pattern_hash": 1, "msg": LINE, "n": 1.5},
        {"log": LINE + "\n", "pattern_hash": "x", "copy": LINE},
    ]
    compacted = run(pipeline(COMPACT, live=False), records)
    assert sent(compacted)[1]["msg"].startswith("~")
    assert expanded(as_json(compacted)) == as_json(run(pipeline(), records))


def test_a_line_that_would_not_shrink_goes_as_it_is():
    pipe, lines = pipeline(COMPACT, live=False), ["", "ok", "x7k2p9q4z8w1v5m3n6b0"]
    assert [record["log"] for record in sent(run(pipe, lines))] == lines
    assert total(pipe, outcome="passed") == 3 and len(pipe.templates) == 0


def test_a_template_is_durable_and_sent_before_it_is_used_and_again_daily():
    pipe = pipeline(COMPACT)
    assert [record["log"] for record in sent(run(pipe, [LINE] * 2))] == [LINE] * 2
    pending = pipe.templates.pending()
    pipe.templates.confirm(pending)
    assert len(pending) == 1 and pipe.templates.pending() == {}

    lost, delivered = (pipe.process(b"app", entries([LINE] * 2)) for _ in range(2))
    for batch in (lost, delivered):
        template, first, _ = sent(batch)
        assert {template["linestamp_template"]: template["template"]} == pending
        assert first["log"].startswith("~" + template["linestamp_template"])
    lost.abandon()
    delivered.commit()
    assert total(pipe, "linestamp_template_bytes_total") == len(pack(template))
    assert templates_in(run(pipe, [LINE], NOON + 60)) == []
    assert templates_in(run(pipe, [LINE], NOON + 86_400)) == [template]
    assert templates_in(run(pipe, [LINE], tag=b"other")) == [template]


def test_ever_new_names_need_few_templates():
    pipe = pipeline(
        COMPACT, live=False, sites=[site("the warehouse has accepted the parcel for {} at gate {}")]
    )
    lines = [f"the warehouse has accepted the parcel for {name} at gate 7".encode() for name in names(5000)]
    check_round_trip(lines, pipe)
    assert total(pipe, outcome="compacted") == 5000 and len(pipe.templates) <= limits.TEMPLATES_PER_GRAIN + 2


def test_templates_are_capped_and_idle_ones_make_room(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEMPLATES", 10)
    pipe = pipeline(COMPACT, live=False)
    lines = [
        f"the worker could {word} nothing at all"
        for word in ["read", "write", "open", "close", "send", "find", "load", "save"]
    ]
    run(pipe, lines)
    assert len(pipe.templates) == 5  # the rest is kept for lines that repeat
    run(pipe, [line + ending for line in lines[:4] for ending in "!?"] * 4)
    assert len(pipe.templates) == 10
    pipe.templates.confirm(pipe.templates.pending())
    monkeypatch.setattr(limits, "TEMPLATE_IDLE_SECONDS", 0.01)
    for _ in range(2):
        time.sleep(0.02)
        pipe.templates.pending()
    assert len(pipe.templates) == 0 and len(templates_in(run(pipe, [LINE]))) == 1


@pytest.mark.parametrize("tables", [[], [COMPACT]])
def test_lines_that_look_compacted_survive(tables):
    template, real = sent(run(pipeline(COMPACT, live=False), [LINE]))
    lookalikes = [real["log"], "~", "~/projects/linestamp", "~4Kjc7PHLWqY~a~b", json.dumps(template)]
    lines = check_round_trip([one.encode() for one in [LINE, *lookalikes]], pipeline(*tables, live=False))
    assert tables or [json.loads(line)["log"] for line in lines] == [LINE, *lookalikes]


def test_a_line_made_to_match_its_own_hash_survives():
    forged = f"~{hash_of('~1234567890a b')[-3:]}12345678 b"
    assert hash_of(forged)[-3:] == forged[1:4]
    check_round_trip([forged.encode()], pipeline())


def test_a_second_sidecar_leaves_compacted_records_expandable():
    first = sent(run(pipeline(COMPACT, live=False), [LINE]))
    second = run(pipeline(rule("drop")), first)
    assert [json.loads(line)["log"] for line in expanded(as_json(second))] == [LINE]
