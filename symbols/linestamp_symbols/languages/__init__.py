"""One file for each language: the meaning of its syntax nodes, and its logging calls."""

from functools import cache
from importlib import import_module

from linestamp_symbols.source.language import Language

_EXTENSIONS = {
    "c": "c",
    "cpp": "cc cpp cxx c++ h hh hpp hxx",
    "java": "java",
    "python": "py",
}
_BY_EXTENSION = {extension: name for name, listed in _EXTENSIONS.items() for extension in listed.split()}


def language_of(file: str) -> str | None:
    _, dot, extension = file.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None


@cache
def load(name: str) -> Language:
    language: Language = import_module(f"{__name__}.{name}").LANGUAGE
    return language
