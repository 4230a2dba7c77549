"""Finds the statements of source given as text, and checks them against the lines that it prints."""

import re
from pathlib import PurePosixPath
from textwrap import dedent

from linestamp_symbols.source.extract import Modules, language_of, link, scan


def scans_of(files):
    tree = {
        PurePosixPath("/", name): content if isinstance(content, bytes) else dedent(content).encode()
        for name, content in files.items()
    }
    modules = Modules(tree.get)
    return [scan(str(path), modules.of(path), data) for path, data in tree.items() if language_of(path.name)]


def sites_of(files, wrappers=()):
    return link(scans_of(files), wrappers)


def text_of(site):
    """`{}` for each hole, and ` | ` between wordings."""
    return " | ".join("{}".join(wording.fragments) for wording in site.wordings)


def describe(site):
    return f"{site.level.name} {text_of(site)}".removeprefix("UNKNOWN ")


def fits(site, line):
    for wording in site.wordings:
        holes = [r"-?[\d.]+" if kind == "d" else ".*" for kind in wording.holes]
        parts = zip(wording.fragments, [*holes, ""], strict=True)
        if re.fullmatch("".join(re.escape(text) + hole for text, hole in parts), line, re.DOTALL):
            return True
    return False


def check(file, source, printed, statement, **others):
    """The source parses and holds one statement: `LEVEL text`, or only the text if it has no level."""
    scans = scans_of({file: source, **others})
    assert [each.problem for each in scans if each.problem] == []
    sites = [site for site in link(scans) if site.file == f"/{file}"]
    assert [describe(site) for site in sites] == [statement]
    assert fits(sites[0], printed)


def cases(table):
    """Reads blocks of source, each followed by `> printed line` and `= statement`."""
    found = re.findall(r"(?s)(.+?)\n> ([^\n]*)\n= ([^\n]*)\n", dedent(table))
    assert len(found) == table.count("\n> ")
    return [(code.strip("\n"), *(text.replace("⏎", "\n") for text in rest)) for code, *rest in found]
