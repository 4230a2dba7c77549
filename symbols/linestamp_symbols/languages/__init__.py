"""One file for each language: the meaning of its syntax nodes, and its logging calls."""

from functools import cache
from importlib import import_module

from linestamp_symbols.source.language import Language

_EXTENSIONS = {
    "c": "c",
    "cpp": "cc cpp cxx c++ h hh hpp hxx",
    "csharp": "cs",
    "go": "go",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt",
    "php": "php",
    "python": "py",
    "ruby": "rb rake",
    "rust": "rs",
    "scala": "scala",
    "typescript": "ts mts cts",
    "tsx": "tsx",
}
_BY_EXTENSION = {extension: name for name, listed in _EXTENSIONS.items() for extension in listed.split()}


def language_of(file: str) -> str | None:
    _, dot, extension = file.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None


@cache
def load(name: str) -> Language:
    language: Language = import_module(f"{__name__}.{name}").LANGUAGE
    return language
