"""What the examples of one pattern show: its text, and the values in each of its holes."""

from collections import Counter, defaultdict

import msgspec
from msgspec import Struct

from linestamp.codec.json_out import to_json
from linestamp.match.inspector import Inspector

_TOP_VALUES = 5
_MOST_VARIABLES = 16
_VALUE_CHARS = 120
_TEXT_CHARS = 500


class Value(Struct):
    value: str
    count: int


class Variable(Struct):
    position: int
    """Which `{}` of the template, from 1."""
    distinct: int
    top_values: list[Value]


class Wording(Struct):
    template: str = ""
    example: str = ""
    examined: int = 0
    variables: list[Variable] = []


def wording_of(examples: list[tuple[bytes, bytes]], inspector: Inspector) -> Wording:
    """Where a pattern has several templates, the commonest one."""
    values_by_template: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
    first_record: dict[str, bytes] = {}
    for record, service in examples:
        reading = inspector.read(record, True, service, 0)
        values_by_template[reading.template].append(reading.variables[:_MOST_VARIABLES])
        first_record.setdefault(reading.template, record)
    if not examples:
        return Wording()
    template, rows = max(values_by_template.items(), key=lambda item: len(item[1]))
    variables = [
        Variable(
            position,
            len(counts),
            [Value(_cut(value, _VALUE_CHARS), count) for value, count in counts.most_common(_TOP_VALUES)],
        )
        for position, counts in enumerate(map(Counter, zip(*rows, strict=False)), 1)
    ]
    example = _text_of(first_record[template])
    return Wording(_cut(template, _TEXT_CHARS), _cut(example, _TEXT_CHARS), len(rows), variables)


def _text_of(record: bytes) -> str:
    """A plain line as it was; a structured one as JSON."""
    text = to_json(record)
    fields = msgspec.json.decode(text)
    line = fields.get("log") if fields.keys() <= {"log", "stream", "time"} else None
    return line.rstrip("\r\n") if isinstance(line, str) else text.decode()


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
