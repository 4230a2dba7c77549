"""A pipeline with Python values going in and coming out."""

import json

import msgspec
from prometheus_client.parser import text_string_to_metric_families

from linestamp.match.matcher import Matcher
from linestamp.meter.export import scrape
from linestamp.pipeline.core import Pipeline
from linestamp.rules.file import parse_rules
from linestamp.settings import Settings
from linestamp_symbols.assign import make_library

NOON = 1_700_049_600
pack = msgspec.msgpack.encode
Raw = msgspec.Raw


def raw_text(data):
    """A msgpack str that may hold any bytes."""
    return Raw(b"\xdb" + len(data).to_bytes(4, "big") + data)


def entries(records, time=NOON):
    return b"".join(pack([time, {"log": one} if isinstance(one, str) else one]) for one in records)


def unpack_run(data, count, kind=list):
    return msgspec.msgpack.decode(b"\xdd" + count.to_bytes(4, "big") + data, type=kind)


def sent(batch):
    return [record for _, data, count in batch.forwarded for _, record in unpack_run(data, count)]


def withheld(batch):
    return unpack_run(batch.withheld, batch.withheld_events)


def rules(*tables):
    def spell(key, value):
        return f"{key} = {json.dumps(value)}\n"

    return parse_rules(
        "".join("[[rule]]\n" + "".join(map(spell, one, one.values(), strict=True)) for one in tables)
    )


def rule(action, pattern="*", **keys):
    return {"pattern": pattern, "action": action, **keys}


def pipeline(*tables, sites=(), settings=None, **options):
    matcher = Matcher(make_library(list(sites)).statements if sites else ())
    return Pipeline(settings or Settings(), matcher, rules(*tables), **options)


def run(pipe, records, time=NOON, tag=b"app", **options):
    batch = pipe.process(tag, entries(records, time), **options)
    batch.commit()
    return batch


def hash_of(record, sites=()):
    return sent(run(pipeline(sites=sites), [record]))[0]["pattern_hash"]


def samples(pipe, name):
    text = b"".join(scrape(pipe.counters)).decode()
    families = text_string_to_metric_families(text)
    return [sample for family in families for sample in family.samples if sample.name == name]


def total(pipe, name="linestamp_pattern_events_total", **labels):
    return sum(one.value for one in samples(pipe, name) if labels.items() <= one.labels.items())
