"""A plan's forecast against what is then measured.

A real sidecar meters one sample of traffic, `plan` cuts 50% and applies its rules, and a second sample with
fresh values is sent. The gaps are between the forecast, what `savings` reports, and the bytes of the records
that a next hop received. Patterns follow a power law, and one event in thirty is an error.
"""

import random
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from msgspec.msgpack import encode

from benchmarks.harness import Figure, Inputs
from linestamp.insight.plan import plan
from linestamp.insight.savings import savings
from linestamp.insight.top_patterns import top_patterns
from linestamp.settings import Settings
from tests.support.forward import NextHop, wait_until
from tests.support.sidecar import Sidecar

_TEXTS = [
    f"{noun} {{}} {verb} {place} in {{}} ms"
    for noun, verb, place in product(
        ["order", "basket", "invoice", "parcel", "account"],
        ["loaded from", "written to", "missing from", "evicted from"],
        ["the cache", "the primary database", "a replica", "cold storage"],
    )
]


def traffic(seed: int, events: int) -> list[dict[str, str]]:
    draw = random.Random(seed)
    texts = draw.choices(_TEXTS, [1 / rank for rank in range(1, len(_TEXTS) + 1)], k=events)
    levels = draw.choices(["INFO", "ERROR"], [29, 1], k=events)
    return [
        {"log": f"{level} {text.format(draw.randrange(10**9), draw.randrange(900))}"}
        for level, text in zip(levels, texts, strict=True)
    ]


def run(inputs: Inputs) -> Iterator[Figure]:
    events = 500_000 if inputs.full else 100_000
    with tempfile.TemporaryDirectory() as folder, NextHop() as hop:
        rules = Path(folder, "rules.toml")
        rules.touch()
        with Sidecar(folder, forward=hop.url, rules=rules) as sidecar:
            settings = Settings(state=sidecar.state)

            def send(seed: int) -> int:
                hop.frames.clear()
                records = traffic(seed, events)
                for start in range(0, events, 5_000):
                    assert sidecar.send(records[start : start + 5_000])
                wait_until(lambda: top_patterns(settings).data.total_events == seed * events)
                return sum(len(encode(record)) for record in records)

            send(1)
            planned = plan(settings, target="50%", apply=True).data
            assert planned.forecast and planned.applied
            sent = send(2)
            measured = savings(settings, from_=planned.applied.at).data
            at_hop = sent - sum(len(encode(record)) for record in hop.records())
    forecast = planned.forecast.saved_percent
    detail = f"{planned.rule_count} rules; forecast {forecast}%, measured {measured.saved_percent}%"
    gap = abs(forecast / measured.saved_percent - 1) * 100
    yield Figure("forecast against measured saving", gap, "%", at_most=2, detail=detail)
    detail = f"{measured.saved_bytes:,} and {at_hop:,} bytes"
    gap = abs(measured.saved_bytes / at_hop - 1) * 100
    yield Figure("measured saving against the next hop's count", gap, "%", at_most=2, detail=detail)
