"""What an expression may print, as far as the code tells."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from linestamp_symbols.source import limits


class Hole(Struct, frozen=True, gc=False):
    """Text that is only known at run time."""

    kind: str = "s"


class Ref(Struct, frozen=True, gc=False):
    """A name defined elsewhere (`Messages.START`) or the result of a call (`log.atInfo()`)."""

    path: str
    logger: Value = ""
    """The name given to the logger that this came from."""


class Param(Struct, frozen=True, gc=False):
    """A parameter of the file's function number `owner`; with `rest`, all from `index` on."""

    owner: int
    index: int
    name: str
    rest: bool = False


class Guard(Struct, frozen=True, gc=False):
    """Prints nothing: the text that it ends is only printed when a parameter is true, or false."""

    test: Param
    wanted: bool


class Join(Struct, frozen=True, gc=False):
    parts: tuple[Value, ...]
    weight: int = 1


class Either(Struct, frozen=True, gc=False):
    options: tuple[Value, ...]
    weight: int = 1


class Format(Struct, frozen=True, gc=False):
    dialect: str
    template: Value
    args: tuple[Value, ...]
    weight: int = 1


class Items(Struct, frozen=True, gc=False):
    """A list, tuple, map or object literal."""

    values: tuple[Value, ...]
    weight: int = 1


class Keyword(Struct, frozen=True, gc=False):
    """A named argument, or an entry of a map."""

    name: str
    value: Value
    weight: int = 1


type Value = str | Hole | Ref | Param | Guard | Join | Either | Format | Items | Keyword

HOLE = Hole()
NUMBER = Hole("d")
TRUE, FALSE = Hole("true"), Hole("false")
"""Literals that decide a wrapper's branches."""
CALLER = Hole("caller")
"""`__func__`: the name of the function that it, or the macro it is in, is used in."""
SPREAD = Param(-1, 0, "", rest=True)
"""Any number of unknown arguments."""

TEXT = (str, Join, Either, Format)
_MAX_NAMES = 6


def _lightened(values: list[Value]) -> tuple[tuple[Value, ...], int]:
    """The values and their weight, with a hole in place of those past the limit."""
    total = 1
    for position, value in enumerate(values):
        weight = getattr(value, "weight", 1)
        if total + weight > limits.MAX_WEIGHT:
            return (*values[:position], HOLE), total + 1
        total += weight
    return tuple(values), total


def _parts(value: Value) -> tuple[Value, ...]:
    return value.parts if isinstance(value, Join) else (value,)


def join(values: Iterable[Value]) -> Value:
    """The values printed one after another."""
    parts: list[Value] = []
    for value in values:
        for part in _parts(value):
            last = parts[-1] if parts else None
            if isinstance(part, str) and isinstance(last, str) and len(last) + len(part) < limits.MAX_LITERAL:
                parts[-1] = last + part
            elif part != "" and not (part is HOLE and last is HOLE):
                parts.append(part)
    if len(parts) < 2:
        return parts[0] if parts else ""
    return Join(*_lightened(parts))


def either(values: Iterable[Value]) -> Value:
    """Any one of the values."""
    options = list(
        dict.fromkeys(
            o for value in values for o in (value.options if isinstance(value, Either) else (value,))
        )
    )
    if len(options) < 2:
        return options[0] if options else HOLE
    if not any(isinstance(option, TEXT) for option in options) and len(options) > _MAX_NAMES:
        return HOLE
    # Keeping a shared start once makes a run of optional appends grow linearly.
    first = _parts(options[0])[0]
    if not isinstance(first, str | Hole) and all(_parts(option)[0] == first for option in options):
        return _factored(options)
    if isinstance(first, str) and len({_parts(option)[:2] for option in options}) == 1:
        return _factored(options)
    return Either(*_lightened(options))


def _factored(options: list[Value]) -> Value:
    rows = [_parts(option) for option in options]
    shared = 0
    while all(shared < len(row) and row[shared] == rows[0][shared] for row in rows):
        shared += 1
    return join((*rows[0][:shared], either(join(row[shared:]) for row in rows)))


def formatted(dialect: str, template: Value, args: Iterable[Value]) -> Value:
    (template, *kept), weight = _lightened([template, *args])
    return Format(dialect, template, tuple(kept), weight)


def items(values: Iterable[Value]) -> Items:
    return Items(*_lightened(list(values)))


def keyword(name: str, value: Value) -> Keyword:
    (value,), weight = _lightened([value])
    return Keyword(name, value, weight)


def entry(values: Iterable[Value], name: str) -> Value | None:
    """The value called `name` among keywords, or in a map among the values."""
    for value in values:
        if isinstance(value, Keyword) and value.name == name:
            return value.value
        if isinstance(value, Items) and (found := entry(value.values, name)) is not None:
            return found
    return None


def rewrite(values: Iterable[Value], change: Callable[[Value], list[Value] | None]) -> list[Value]:
    """Replaces each piece for which `change` gives values. Several are spliced into argument lists."""

    def one(value: Value) -> Value:
        found = rewrite((value,), change)
        return found[0] if len(found) == 1 else HOLE

    result: list[Value] = []
    for value in values:
        if isinstance(value, str):
            result.append(value)
        elif (changed := change(value)) is not None:
            result.extend(changed)
        elif isinstance(value, Join):
            result.append(join(map(one, value.parts)))
        elif isinstance(value, Either):
            result.append(either(map(one, value.options)))
        elif isinstance(value, Format):
            template, *args = rewrite((value.template, *value.args), change) or [HOLE]
            result.append(formatted(value.dialect, template, args))
        elif isinstance(value, Items):
            result.append(items(rewrite(value.values, change)))
        elif isinstance(value, Keyword):
            result.append(keyword(value.name, one(value.value)))
        else:
            result.append(value)
    return result
