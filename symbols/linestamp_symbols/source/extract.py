"""Source files in, sites out: `scan` each file, in any process, then `link` them all."""

from collections.abc import Sequence

lazy from tree_sitter import Node

from linestamp_symbols.languages import language_of, load
from linestamp_symbols.model import Site
from linestamp_symbols.source import limits
from linestamp_symbols.source.facts import Scan
from linestamp_symbols.source.linker import Linker
from linestamp_symbols.source.modules import Modules
from linestamp_symbols.source.named_wrappers import parse_wrappers
lazy from linestamp_symbols.source.walk import Walk

__all__ = ["Modules", "Scan", "language_of", "link", "parse_wrappers", "scan"]


def scan(file: str, module: str, data: bytes) -> Scan:
    """Reads one file, which `language_of` must know. `module` comes from `Modules.of`."""
    language = language_of(file)
    if language is None:
        raise ValueError(f"{file} is in no known language")
    result = Scan(file, module, load(language).name, lines=data.count(b"\n"))
    if len(data) > limits.MAX_FILE_BYTES:
        result.problem = f"larger than {limits.MAX_FILE_BYTES // 2**20} MiB, so it was not read"
        return result
    source = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n").encode()
    if unsupported := load(language).unsupported:
        source = unsupported.sub(lambda match: b" " * len(match[0]), source)
    walk = Walk(load(language), result, source)
    root = walk.parser.parse(source).root_node
    if b"\0" in source[:2000]:
        result.problem = "not UTF-8 text: it holds NUL bytes"
    elif root.has_error:
        result.problem = f"syntax error at line {_first_error(root).start_point[0] + 1}"
    walk.run(root)
    return result


def _first_error(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node


def link(scans: Sequence[Scan], wrappers: Sequence[str] = ()) -> list[Site]:
    """The logging statements of the scanned files, in their order."""
    return Linker(scans, parse_wrappers(wrappers)).sites()
