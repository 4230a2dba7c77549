"""The grammar of a search, and errors that point at the place."""

import math
import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.search.tree import AllOf, AnyOf, Comparison, Expression, Field, Not, Source, Test, field_named
from linestamp_symbols.model import Level

GRAMMAR = r"""
?any_of: all_of ("||" all_of)*
?all_of: unary ("&&" unary)*
?unary: NOT unary -> negation
      | "(" any_of ")"
      | NAME "(" NAME "," (STRING | NUMBER) ")" -> call
      | NAME EQUALITY (STRING | NUMBER | NAME) -> equality
NOT: "!"
EQUALITY: "==" | "!="
NAME: /(?:[^\W\d]|[@$])[\w@$.\/-]*/ | /`[^`]+`/
STRING: /"(?:[^"\\]|\\.)*"/s | /'(?:[^'\\]|\\.)*'/s
NUMBER: /-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?/
%ignore /\s+/
"""
FUNCTIONS = {"includes": Comparison.INCLUDES, "word": Comparison.WORD}
TERMINALS = {"NAME": "a field", "STRING": "a quoted value", "EQUALITY": "== or !=", "$END": "the end"}
ESCAPE = re.compile(r"\\(u[dD][89abAB]\w\w\\u\w{4}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
SIMPLE_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'", "/": "/"}
HINTS = [
    (r"=", "write == to compare"),
    (r"&|and\b", "write && for 'and'"),
    (r"\||or\b", "write || for 'or'"),
    (r"[<>]", "a search has no < or >; a query's filters do"),
    (r"[\u2018\u2019\u201c\u201d]", "use straight quotes"),
]
EXCERPT_CHARS = 60


class SearchError(LinestampError):
    """A wrong expression. `position` counts characters from 0."""

    def __init__(self, expression: str, position: int, problem: str) -> None:
        start = max(0, position - EXCERPT_CHARS)
        excerpt = "".join(c if c.isprintable() else " " for c in expression[start : position + EXCERPT_CHARS])
        pointer = " " * (position - start) + "^"
        super().__init__(f"wrong search at column {position + 1}: {problem}\n  {excerpt}\n  {pointer}")
        self.position = position


class _WrongTokenError(Exception):
    def __init__(self, token: Token, problem: str, offset: int = 0) -> None:
        self.position = (token.start_pos or 0) + offset
        self.problem = problem


def _unquote(token: Token) -> bytes:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        try:
            if len(code) == 1:
                return SIMPLE_ESCAPES[code]
            if code[0] == "x":
                return bytes.fromhex(code[1:]).decode(errors="surrogateescape")
            return bytes.fromhex(code[1:].replace("\\u", "")).decode("utf-16-be")
        except KeyError, ValueError:
            problem = r"unknown escape; write \\ for a backslash"
            raise _WrongTokenError(token, problem, match.start() + 1) from None

    return ESCAPE.sub(unescape, token[1:-1]).encode(errors="surrogateescape")


def _spellings(token: Token) -> list[bytes]:
    """Values are compared as text, so a number stands for each usual way to write it."""
    if token.type == "STRING":
        return [_unquote(token)]
    if token.type == "NAME" and token not in ("true", "false", "null"):
        raise _WrongTokenError(token, "a value needs quotes")
    spellings = [str(token)]
    if token.type == "NUMBER" and math.isfinite(number := float(token)) and abs(number) < 2**53:
        spellings += [repr(number), str(int(number))] if number.is_integer() else [repr(number)]
    return [spelling.encode() for spelling in dict.fromkeys(spellings)]


def _severity(token: Token, value: bytes) -> bytes:
    name = value.decode(errors="replace").upper()
    name = {"WARNING": "WARN", "CRITICAL": "FATAL"}.get(name, name)
    if name not in Level.__members__:
        raise _WrongTokenError(token, f"severity_level is one of {', '.join(Level.__members__)}")
    return name.encode()


def _field(token: Token) -> Field:
    return field_named(token.strip("`"))


@v_args(inline=True)
class _Builder(Transformer[Token, Expression]):
    def any_of(self, *operands: Expression) -> Expression:
        return AnyOf(operands) if len(operands) > 1 else operands[0]

    def all_of(self, *operands: Expression) -> Expression:
        return AllOf(operands) if len(operands) > 1 else operands[0]

    def negation(self, _: Token, operand: Expression) -> Expression:
        return operand.operand if isinstance(operand, Not) else Not(operand)

    def call(self, function: Token, field: Token, value: Token) -> Expression:
        if function not in FUNCTIONS:
            raise _WrongTokenError(function, "unknown function; there are includes() and word()")
        needle = _spellings(value)[0]
        if not needle and FUNCTIONS[function] is Comparison.WORD:
            raise _WrongTokenError(value, "word() needs a value that is not empty")
        return Test(FUNCTIONS[function], _field(field), needle)

    def equality(self, name: Token, operator: Token, value: Token) -> Expression:
        field, spellings = _field(name), _spellings(value)
        if field.source is Source.SEVERITY:
            spellings = [_severity(value, spellings[0])]
        test = self.any_of(*(Test(Comparison.EQUALS, field, spelling) for spelling in spellings))
        return test if operator == "==" else Not(test)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="any_of", parser="lalr", lexer="basic", transformer=_Builder())


def _problem(rest: str, expected: set[str]) -> str:
    for pattern, hint in HINTS:
        if re.match(pattern, rest, re.IGNORECASE):
            return hint
    if not expected:
        return "this quote is never closed" if rest[0] in "\"'`" else "unexpected character"
    if "STRING" in expected:
        return "expected a quoted value or a number"
    if "EQUALITY" in expected:
        return 'expected == or != after a field; to find text, write includes(text, "...")'
    names = (TERMINALS.get(name) or f"'{_parser().get_terminal(name).pattern.value}'" for name in expected)
    return f"expected {' or '.join(sorted(names))}"


def parse(expression: str) -> Expression:
    if len(expression) > limits.SEARCH_CHARS:
        raise SearchError(expression, limits.SEARCH_CHARS, f"longer than {limits.SEARCH_CHARS:,} characters")
    if half := re.search("[\ud800-\udc7f\udd00-\udfff]", expression):
        raise SearchError(expression, half.start(), "half of a surrogate pair")
    parser: Any = _parser().parse_interactive(expression)
    depth, token = 0, None
    try:
        for token in parser.iter_parse():
            depth += {"LPAR": 1, "RPAR": -1}.get(token.type, 0)
            if depth > limits.SEARCH_DEPTH:
                raise _WrongTokenError(token, f"nested more than {limits.SEARCH_DEPTH} deep")
        tree: Expression = parser.feed_eof(token)
    except _WrongTokenError as error:
        raise SearchError(expression, error.position, error.problem) from None
    except UnexpectedCharacters as error:
        position = error.pos_in_stream or 0
        raise SearchError(expression, position, _problem(expression[position:], set())) from None
    except UnexpectedToken as error:
        position = len(expression) if error.token.type == "$END" else error.token.start_pos or 0
        raise SearchError(expression, position, _problem(expression[position:], error.expected)) from None
    return tree
