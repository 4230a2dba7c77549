"""Libraries for tests, written as templates: `{}` is any value and `{d}` a number."""

import re

from linestamp import Stamper
from linestamp.match.matcher import Matcher
from linestamp.settings import Settings
from linestamp_symbols.identity import statement_hash
from linestamp_symbols.labels import label
from linestamp_symbols.model import Level, Site, Statement, Wording


def wording(template):
    parts = re.split(r"\{(d?)\}", template)
    return Wording(tuple(parts[::2]), "".join(kind or "s" for kind in parts[1::2]))


def statement(
    *templates,
    scope="shop.cart",
    function="handle",
    logger="",
    level=Level.INFO,
    file=None,
    line=10,
    language="python",
    **fields,
):
    file = file or scope.replace(".", "/") + ".py"
    site = Site(
        tuple(map(wording, templates)), scope, function, logger, level, file, line, line + 1, language
    )
    name = fields.get("name", "")
    return Statement(statement_hash(name, site, line), label(name, site), site, **fields)


def stamper_of(*statements):
    statements = [statement(each) if isinstance(each, str) else each for each in statements]
    return Stamper.from_settings(Settings(), Matcher(statements))
