"""A parsed search."""

from enum import IntEnum

from msgspec import Struct


class Source(IntEnum):
    """Where a field's value comes from. `fields.pxd` has the same numbers."""

    TEXT = 0
    SEVERITY = 1
    SERVICE = 2
    PATTERN = 3
    RECORD = 4  # a dotted record field, else a pair in the text


class Comparison(IntEnum):
    """`evaluator.pyx` has the same numbers."""

    EQUALS = 0
    INCLUDES = 1
    WORD = 2
    PREFIX = 3


class Field(Struct, frozen=True):
    source: Source
    path: bytes = b""


class Test(Struct, frozen=True):
    comparison: Comparison
    field: Field
    value: bytes


class Not(Struct, frozen=True):
    operand: Expression


class AllOf(Struct, frozen=True):
    operands: tuple[Expression, ...]


class AnyOf(Struct, frozen=True):
    operands: tuple[Expression, ...]


type Expression = Test | Not | AllOf | AnyOf

BUILT_IN = {
    "text": Source.TEXT,
    "severity_level": Source.SEVERITY,
    "service": Source.SERVICE,
    "pattern_hash": Source.PATTERN,
    "tenx_hash": Source.PATTERN,
}


def field_named(name: str) -> Field:
    if name in BUILT_IN:
        return Field(BUILT_IN[name])
    return Field(Source.RECORD, name.removeprefix("record.").encode(errors="surrogateescape"))
