"""Reads the parts of a class file that logging calls need (Java Virtual Machine Specification, chapter 4)."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from struct import Struct, unpack_from
from typing import NamedTuple

_MAGIC = b"\xca\xfe\xba\xbe"
_UTF8, _INTEGER, _LONG, _DOUBLE, _CLASS, _STRING = 1, 3, 5, 6, 7, 8
_METHOD_TAGS, _METHOD_HANDLE = (10, 11), 15
_CONSTANT_SIZE = {3: 5, 4: 5, 5: 9, 6: 9, 7: 3, 8: 3, 9: 5, 10: 5, 11: 5, 12: 5}
_CONSTANT_SIZE |= {15: 4, 16: 3, 17: 5, 18: 5, 19: 3, 20: 3}
_STATIC, _BRIDGE, _VARARGS = 0x0008, 0x0040, 0x0080
_TYPE = re.compile(r"\[*(?:L[^;]*;|.)")
_PAIR, _HANDLER, _VARIABLE = Struct(">HH"), Struct(">4H"), Struct(">5H")


class ClassName(NamedTuple):
    """A class literal, as in `Cart.class`."""

    name: str


class Member(NamedTuple):
    """A field or method, as an instruction names it."""

    owner: str
    name: str
    descriptor: str


class Method(NamedTuple):
    name: str
    descriptor: str
    is_static: bool
    is_variadic: bool
    code: bytes
    tables: int
    """Where the tables that follow the code are, for `ClassFile.tables`."""


class Tables(NamedTuple):
    handlers: list[tuple[int, ...]]
    """The start and end of each guarded range, its handler, and the class that it catches or 0."""
    lines: dict[int, int]
    """The source line that starts at an offset; empty without debug information."""
    parameter_names: dict[int, str]
    """By the index of the local; likewise."""


Constant = str | int | ClassName | Member | None


@lru_cache(maxsize=1 << 14)
def signature(descriptor: str) -> tuple[tuple[str, ...], str]:
    """A method's parameter types and return type."""
    parameters, _, result = descriptor[1:].partition(")")
    return tuple(_TYPE.findall(parameters)), result


class ClassFile:
    """Constants are decoded on demand. Damage shows as ValueError, LookupError or struct.error."""

    def __init__(self, data: bytes) -> None:
        if data[:4] != _MAGIC:
            raise ValueError("it does not start as one")
        self._data = data
        self._offsets = [0]
        self._texts: dict[int, str] = {}
        at = self._index_constants()
        self.name = self.class_name(self._u2(at + 2))
        self.superclass = self.class_name(index) if (index := self._u2(at + 4)) else ""
        at += 8 + 2 * self._u2(at + 6)
        self._fields, at = self._members(at)
        self._methods, at = self._members(at)
        self._attributes = dict(self._attribute_list(at)[0])
        self._bootstraps = list(self._read_bootstraps())

    @property
    def source_file(self) -> str:
        at = self._attributes.get("SourceFile")
        return "" if at is None else self._text(self._u2(at))

    @cached_property
    def field_names(self) -> set[str]:
        return {self._text(name) for _, name, _, _ in self._fields}

    def methods(self) -> Iterator[Method]:
        for flags, name, descriptor, attributes in self._methods:
            if "Code" in attributes and not flags & _BRIDGE:
                (size,) = unpack_from(">I", self._data, attributes["Code"] + 4)
                if size >> 16:
                    raise ValueError("a method is longer than the JVM allows")
                start, kind = attributes["Code"] + 8, (bool(flags & _STATIC), bool(flags & _VARARGS))
                code = self._data[start : start + size]
                yield Method(self._text(name), self._text(descriptor), *kind, code, start + size)

    def tables(self, method: Method) -> Tables:
        at, count = method.tables, self._u2(method.tables)
        tables = Tables(list(self._rows(_HANDLER, at)), {}, {})
        for name, start in self._attribute_list(at + 2 + 8 * count)[0]:
            if name == "LineNumberTable":
                tables.lines.update((offset, line) for offset, line in self._rows(_PAIR, start))
            elif name == "LocalVariableTable":
                for first, _, called, _, local in self._rows(_VARIABLE, start):
                    if first == 0:
                        tables.parameter_names[local] = self._text(called)
        return tables

    def called_methods(self) -> Iterator[tuple[int, Member]]:
        for index, at in enumerate(self._offsets):
            if at and self._data[at] in _METHOD_TAGS:
                yield index, self.member(index)

    def member(self, index: int) -> Member:
        owner, name_and_type = _PAIR.unpack_from(self._data, self._offsets[index] + 1)
        return Member(self.class_name(owner), *self._name_and_type(name_and_type))

    def class_name(self, index: int) -> str:
        return self._text(self._u2(self._offsets[index] + 1))

    def constant(self, index: int) -> Constant:
        at = self._offsets[index]
        tag = self._data[at]
        if tag == _STRING:
            return self._text(self._u2(at + 1))
        if tag == _INTEGER:
            return int.from_bytes(self._data[at + 1 : at + 5], signed=True)
        if tag == _CLASS:
            return ClassName(self.class_name(index))
        return self.member(self._u2(at + 2)) if tag == _METHOD_HANDLE else None

    def dynamic_call(self, index: int) -> tuple[Member, list[Constant]]:
        """For `invokedynamic`: the bootstrap method, with the call site's descriptor, and its arguments."""
        number, name_and_type = _PAIR.unpack_from(self._data, self._offsets[index] + 1)
        bootstrap, *arguments = map(self.constant, self._bootstraps[number])
        if not isinstance(bootstrap, Member):
            raise ValueError("a dynamic call has no bootstrap method")
        return bootstrap._replace(descriptor=self._name_and_type(name_and_type)[1]), arguments

    def _index_constants(self) -> int:
        data, offsets, count, at = self._data, self._offsets, self._u2(8), 10
        while len(offsets) < count:
            offsets.append(at)
            tag = data[at]
            at += 3 + (data[at + 1] << 8 | data[at + 2]) if tag == _UTF8 else _CONSTANT_SIZE[tag]
            if tag in (_LONG, _DOUBLE):
                offsets.append(0)
        return at

    def _members(self, at: int) -> tuple[list[tuple[int, int, int, dict[str, int]]], int]:
        members = []
        count, at = self._u2(at), at + 2
        for _ in range(count):
            flags, name, descriptor = unpack_from(">HHH", self._data, at)
            attributes, at = self._attribute_list(at + 6)
            members.append((flags, name, descriptor, dict(attributes)))
        return members, at

    def _attribute_list(self, at: int) -> tuple[list[tuple[str, int]], int]:
        attributes = []
        count, at = self._u2(at), at + 2
        for _ in range(count):
            name, size = unpack_from(">HI", self._data, at)
            attributes.append((self._text(name), at + 6))
            at += 6 + size
        if at > len(self._data):
            raise ValueError("it is cut short")
        return attributes, at

    def _rows(self, layout: Struct, at: int) -> Iterator[tuple[int, ...]]:
        return layout.iter_unpack(self._data[at + 2 : at + 2 + layout.size * self._u2(at)])

    def _read_bootstraps(self) -> Iterator[tuple[int, ...]]:
        if (at := self._attributes.get("BootstrapMethods")) is not None:
            count, at = self._u2(at), at + 2
            for _ in range(count):
                handle, arguments = _PAIR.unpack_from(self._data, at)
                yield handle, *unpack_from(f">{arguments}H", self._data, at + 4)
                at += 4 + 2 * arguments

    def _name_and_type(self, index: int) -> tuple[str, str]:
        name, descriptor = _PAIR.unpack_from(self._data, self._offsets[index] + 1)
        return self._text(name), self._text(descriptor)

    def _text(self, index: int) -> str:
        if (text := self._texts.get(index)) is None:
            text = self._texts[index] = self._decode(index)
        return text

    def _decode(self, index: int) -> str:
        at = self._offsets[index]
        if not at or self._data[at] != _UTF8:
            raise ValueError("a constant is not the text that it should be")
        raw = self._data[at + 3 : at + 3 + self._u2(at + 1)]
        if raw.isascii():
            return raw.decode()
        # The JVM writes NUL as two bytes, and a character beyond 16 bits as two surrogates.
        halves = raw.replace(b"\xc0\x80", b"\0").decode(errors="surrogatepass")
        return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

    def _u2(self, at: int) -> int:
        return self._data[at] << 8 | self._data[at + 1]
