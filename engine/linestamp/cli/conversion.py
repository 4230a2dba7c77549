"""Spare Typer the values that need no check. It loads pydantic for its first: 0.07 s, and 10 MB for good."""

from pathlib import Path
from typing import Any, get_args

import typer.core
from typer._coercion import TypeDescriptor, build_runtime_param


class _Conversion:
    def __init__(self, declared: TypeDescriptor) -> None:
        self._declared = declared

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        kind = self._declared.validation_annotation
        if value is None or (value is param.default and type(value) is kind):
            return value
        if kind in (str, Path):
            return kind(value)
        if kind in (list[str], list[Path]):
            return list(map(get_args(kind)[0], value))
        return build_runtime_param(self._declared).coerce(value, param=param, ctx=ctx)


def convert_text_directly() -> None:
    vars(typer.core)["build_runtime_param"] = _Conversion
