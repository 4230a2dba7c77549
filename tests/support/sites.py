"""Logging calls made by hand, and source trees made from a dict."""

from textwrap import dedent

from linestamp_symbols.model import Level, Site, Wording


def site(text, scope="shop.cart", function="add", line=1, level=Level.INFO, **fields):
    """`text` has `{}` for each hole, and ` | ` between wordings."""
    wordings = tuple(Wording(tuple(each.split("{}")), "s" * each.count("{}")) for each in text.split(" | "))
    fields = {"logger": "", "file": "cart.py", "language": "python"} | fields
    return Site(wordings, scope, function, level=level, line=line, end_line=line, **fields)


def texts(statement):
    return " | ".join("{}".join(wording.fragments) for wording in statement.site.wordings)


def write_tree(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder
