"""What a frame must hold for a search to match in it."""

from msgspec import Struct

from linestamp.archive.tokens import label_token, needle_tokens, probes_of
from linestamp.search.tree import AllOf, Comparison, Expression, Not, Source, Test

# More tokens of one needle rule out next to nothing.
NEEDLE_TOKENS = 48


class Token(Struct, frozen=True):
    hash: int
    is_label: bool = False


class Every(Struct, frozen=True):
    parts: tuple[Evidence, ...]


class Some(Struct, frozen=True):
    parts: tuple[Evidence, ...]


type Evidence = Token | Every | Some
NOTHING = Every(())


def evidence_for(expression: Expression) -> Evidence:
    if isinstance(expression, Test):
        return _for_test(expression)
    if isinstance(expression, Not):
        return NOTHING  # a filter can't show that every event has a value
    parts = [evidence_for(operand) for operand in expression.operands]
    if isinstance(expression, AllOf):
        return Every(tuple(part for part in parts if part != NOTHING))
    return NOTHING if NOTHING in parts else Some(tuple(parts))


def _for_test(test: Test) -> Evidence:
    source = test.field.source
    if source in (Source.SERVICE, Source.SEVERITY, Source.PATTERN) and test.comparison is Comparison.EQUALS:
        return Token(label_token(source, test.value), is_label=True)
    if source in (Source.SEVERITY, Source.PATTERN):
        return NOTHING
    starts = test.comparison is not Comparison.INCLUDES
    ends = test.comparison in (Comparison.EQUALS, Comparison.WORD)
    tokens = set(needle_tokens(test.value, starts=starts, ends=ends))
    # Equals go by hash, which spreads the first reads over the needle: neighbouring grams tell much the same.
    ranked = sorted(tokens, key=lambda token: (-probes_of(token), token))
    return Every(tuple(map(Token, ranked[:NEEDLE_TOKENS])))
