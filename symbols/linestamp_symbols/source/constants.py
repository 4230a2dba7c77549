"""Puts the text of constants in place of their names."""

from collections.abc import Iterable, Sequence

from linestamp_symbols.source import limits
from linestamp_symbols.source.directory import SELF, Directory, Found
from linestamp_symbols.source.facts import Definition, Scan
from linestamp_symbols.source.values import HOLE, Ref, Value, either, rewrite


class Constants:
    def __init__(self, scans: Sequence[Scan]) -> None:
        self._directory = Directory((scan, constant) for scan in scans for constant in scan.constants)
        self._values: dict[tuple[int, int], Value] = {}

    def resolve(self, scan: Scan, holder: str, values: Iterable[Value], depth: int = 0) -> list[Value]:
        def change(value: Value) -> list[Value] | None:
            if not isinstance(value, Ref) or depth > limits.MAX_INDIRECTION:
                return None
            found = self._directory.find(scan, holder, value.path)
            if not found:
                return None
            options = [self._value(each, depth + 1) for each in found]
            receiver, _, name = value.path.rpartition(".")
            overridden = receiver in SELF and len(self._directory.anywhere(scan, name)) > len(found)
            return [either([*options, HOLE] if overridden else options)]

        return rewrite(values, change)

    def _value(self, found: Found[Definition], depth: int) -> Value:
        key = id(found.item), depth
        if key not in self._values:
            self._values[key] = self.resolve(found.scan, found.item.holder, [found.item.value], depth)[0]
        return self._values[key]
