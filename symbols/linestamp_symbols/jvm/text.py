"""What calls into the JDK do to text, in the terms that source extraction uses."""

import re
from collections.abc import Sequence
from typing import Any

from linestamp_symbols.jvm.classfile import Constant, Member
from linestamp_symbols.jvm.frame import Frame, Made, Slot
from linestamp_symbols.jvm.naming import simple_name
from linestamp_symbols.languages.jvm import OPERATIONS
from linestamp_symbols.source.operations import Invocation
from linestamp_symbols.source.values import HOLE, Items, Value, items, join

BUILDERS = ("java/lang/StringBuilder", "java/lang/StringBuffer")
MESSAGE = "org/apache/logging/log4j/message/ParameterizedMessage"

_OPERATIONS = {name: operation for names, operation in OPERATIONS.items() for name in names.split()}
# Their operations look at values alone, never at syntax.
_PURE_OWNERS = ("java/lang/String", "java/lang/System", "java/text/MessageFormat", MESSAGE)
_READS_BUILDER = ("toString", "length", "charAt", "isEmpty", "indexOf", "lastIndexOf", "substring")
_RECIPE_TAG = re.compile("([\x01\x02])")
_NO_SYNTAX: Any = None


def argument_values(frame: Frame, types: Sequence[str], slots: Sequence[Slot]) -> list[Value]:
    """The arguments as the source would list them: a trailing array stands for its elements."""
    values = [
        chr(slot) if kind == "C" and isinstance(slot, int) and 0 < slot < 0xD800 else frame.value(slot)
        for kind, slot in zip(types, slots, strict=True)
        if kind != "Ljava/util/Locale;"
    ]
    if values and types[-1][0] == "[" and isinstance(last := values[-1], Items):
        values[-1:] = last.values
    return values


def call_builder(frame: Frame, builder: Slot, method: Member, args: Sequence[Value]) -> Slot:
    if not isinstance(builder, Made):
        return HOLE
    if method.name == "<init>":
        frame.contents[builder] = args[0] if args and method.descriptor[1] == "L" else ""
    elif method.name == "append":
        frame.contents[builder] = join((frame.value(builder), args[0] if len(args) == 1 else HOLE))
    elif method.name in _READS_BUILDER:
        return frame.value(builder) if method.name == "toString" else HOLE
    else:
        frame.contents[builder] = HOLE
    return builder


def call_pure(method: Member, receiver: Value | None, args: Sequence[Value]) -> Value | None:
    """None for a method that is not known to make text."""
    if method.owner == "kotlin/jvm/internal/Intrinsics":
        return join(args) if method.name == "stringPlus" else HOLE
    if method.owner not in _PURE_OWNERS:
        return None
    owner = simple_name(method.owner)
    name = owner if method.name == "<init>" else method.name
    operation = _OPERATIONS.get(f"{owner}.{name}") or _OPERATIONS.get(name)
    return operation(Invocation(_NO_SYNTAX, _NO_SYNTAX, receiver, args, ())) if operation else None


def concatenation(constants: Sequence[Constant], args: Sequence[Value]) -> Value:
    """Java 9's `+`: the first constant is a recipe that marks where arguments and other constants go."""
    if not constants or not isinstance(constants[0], str):
        return join(args)
    fillings = {
        "\x01": iter(args),
        "\x02": (each if isinstance(each, str) else HOLE for each in constants[1:]),
    }
    parts = _RECIPE_TAG.split(constants[0])
    return join(next(fillings[part], HOLE) if part in fillings else part for part in parts)


def store_element(frame: Frame, array: Slot, index: Slot, element: Slot) -> None:
    if isinstance(array, Made) and isinstance(held := frame.value(array), Items):
        in_order = index == len(held.values)
        frame.contents[array] = items((*held.values, frame.value(element))) if in_order else HOLE
