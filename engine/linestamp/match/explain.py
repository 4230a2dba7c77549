"""Say in words why a line got its name, and why other statements did not get the line."""

import heapq
import re
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from linestamp import limits
from linestamp.match.inspector import Reading, Trace, Weighed
from linestamp.match.matcher import Matcher
from linestamp_symbols.model import Level, Statement, Wording

_WORD = re.compile(r"[^\W\d_]{2,}")
_NEAR_SHARE = 0.6
_EVIDENCE = {
    "line": "the caller's line",
    "file": "the caller's file",
    "folder": "the caller's folder",
    "logger": "the logger",
    "inner_class": "the inner class",
    "package": "the logger's package",
    "function": "the function",
    "level": "the level",
    "service": "the service",
}
_VERDICTS = {
    "twin": "It fits just as well, and nothing in the line tells them apart.",
    "less_evidence": "It has the same text, but the line's evidence points to the other.",
    "outranked": "It fits, but another has more literal text or better evidence.",
    "other_logger": "It fits, but has another logger than the line, and a statement of that logger fits too.",
    "too_short": "Its text fits, but is too short to go by unless the line names its logger or file.",
    "starts_late": "Its first hole would hold over three words, and the line does not name its logger.",
    "in_a_value": "Its text follows the words of another statement, so it may be just a value of that one.",
    "in_context": "Part of its text stands in the context after the message.",
    "in_doubt": "It fits, but so does another, and either text may be a value of the other.",
}


class Candidate(Struct, frozen=True):
    """A statement that was considered for a line."""

    pattern_hash: str
    pattern: str
    template: str
    file: str
    line: int
    scope: str
    function: str
    level: str
    retired: bool
    verdict: str
    reason: str
    evidence: tuple[str, ...] = ()


class Header(Struct, frozen=True):
    """What the line says about its origin; empty where it says nothing."""

    text: str
    level: str
    logger: str
    function: str
    file: str
    line: int | None


class Explanation(Struct, frozen=True):
    pattern_hash: str
    pattern: str
    covered: bool
    reason: str
    message: str
    template: str
    variables: tuple[str, ...]
    header: Header
    statement: Candidate | None
    candidates: tuple[Candidate, ...]
    """Every statement whose text fits the line: the chosen one, its twins, then the others."""
    near_misses: tuple[Candidate, ...]
    """For an uncovered line, the statements that share most of their words with it."""


def explain(matcher: Matcher, reading: Reading, trace_with: Callable[[Matcher], Trace]) -> Explanation:
    """`trace_with` traces the same line against any matcher."""
    trace = trace_with(matcher)
    candidates = _candidates(matcher, trace)
    chosen = next((each for each in candidates if each.verdict == "chosen"), None)
    near_misses = () if chosen else tuple(_near_misses(matcher, trace, trace_with))
    header, message = (
        part.decode(errors="replace") for part in (trace.body[: trace.message], trace.body[trace.message :])
    )
    return Explanation(
        pattern_hash=reading.pattern_hash,
        pattern=reading.label,
        covered=chosen is not None,
        reason=_reason(matcher, chosen, candidates),
        message=message,
        template=reading.template,
        variables=reading.variables,
        header=Header(
            header.rstrip(),
            Level(trace.severity).name,
            trace.logger,
            trace.function,
            trace.file,
            trace.file_line or None,
        ),
        statement=chosen,
        candidates=candidates,
        near_misses=near_misses,
    )


def _reason(matcher: Matcher, chosen: Candidate | None, candidates: tuple[Candidate, ...]) -> str:
    if chosen is None:
        cause = "No statement of the library printed it" if len(matcher) else "No library is loaded"
        if any(each.verdict in ("in_doubt", "in_a_value") for each in candidates):
            cause = "More than one statement could have printed it, one as a value of the other"
        return f"{cause}, so its hash is made from the shape of its message."
    if twins := sum(each.verdict == "twin" for each in candidates):
        return (
            f"{chosen.reason} {twins + 1} statements fit equally well; live comes before retired, then the "
            "oldest, then the lowest hash. A logger or caller in the line would tell them apart."
        )
    return chosen.reason


def _candidates(matcher: Matcher, trace: Trace) -> tuple[Candidate, ...]:
    order = ["chosen", *_VERDICTS, "other_level"]
    by_hash: dict[str, Candidate] = {}
    for weighed in sorted(trace.weighed, key=lambda each: (order.index(each.verdict), each.statement)):
        statement = matcher.statement(weighed.statement)
        wording = max(statement.site.wordings, key=lambda each: _likeness(each, _words_of(trace)))
        reason = _verdict_text(weighed, statement, trace)
        candidate = _describe(statement, wording, weighed.verdict, reason)
        by_hash.setdefault(statement.pattern_hash, replace(candidate, evidence=weighed.evidence))
    return tuple(by_hash.values())


def _verdict_text(weighed: Weighed, statement: Statement, trace: Trace) -> str:
    if weighed.verdict == "other_level":
        return _other_level(statement, trace)
    if weighed.verdict != "chosen":
        return _VERDICTS[weighed.verdict]
    text = "The message is its text" + ("" if weighed.distinctive else ", which is too short to go by alone")
    agreeing = [_EVIDENCE[name] for name in weighed.evidence if name != "folder"]
    return f"{text}. Also agreeing: {', '.join(agreeing)}." if agreeing else f"{text}."


def _other_level(statement: Statement, trace: Trace) -> str:
    printed = Level(trace.severity).name
    return f"Its text fits, but it logs at {statement.site.level.name} and the line is {printed}."


def _describe(statement: Statement, wording: Wording, verdict: str, reason: str) -> Candidate:
    site = statement.site
    return Candidate(
        pattern_hash=statement.pattern_hash,
        pattern=statement.pattern,
        template="{}".join(wording.fragments),
        file=site.file,
        line=site.line,
        scope=site.scope,
        function=site.function,
        level=site.level.name,
        retired=statement.retired,
        verdict=verdict,
        reason=reason,
    )


def _words_of(trace: Trace) -> set[str]:
    return set(_WORD.findall(trace.body[: limits.KEY_SCAN_HEAD_BYTES].decode(errors="replace").lower()))


def _likeness(wording: Wording, line_words: set[str]) -> tuple[float, float]:
    """A score that favours many shared words, and the share of the wording's words that the line has."""
    words = set(_WORD.findall(" ".join(wording.fragments).lower()))
    shared = len(words & line_words)
    return (shared * shared / len(words), shared / len(words)) if shared else (0, 0)


def _near_misses(
    matcher: Matcher, trace: Trace, trace_with: Callable[[Matcher], Trace]
) -> Iterator[Candidate]:
    line_words, fitting = _words_of(trace), {each.statement for each in trace.weighed}
    near = []
    for index in range(len(matcher)):
        wordings = () if index in fitting else matcher.statement(index).site.wordings
        if scored := [(*_likeness(wording, line_words), wording) for wording in wordings]:
            score, share, wording = max(scored)
            if share >= _NEAR_SHARE and score > 1:
                near.append((score, -index, wording))
    for _, negated, wording in heapq.nlargest(limits.MAX_NEAR_MISSES, near):
        statement = matcher.statement(-negated)
        at_any_level = replace(statement, site=replace(statement.site, level=Level.UNKNOWN))
        if trace_with(Matcher([at_any_level])).weighed:
            yield _describe(statement, wording, "other_level", _other_level(statement, trace))
        else:
            yield _describe(statement, wording, "other_text", _difference(wording, trace))


def _difference(wording: Wording, trace: Trace) -> str:
    first_line = "\0".join(wording.fragments).strip().partition("\n")[0]
    fragments = [fragment.strip().encode() for fragment in first_line.split("\0")]
    end = 0
    for fragment in fragments:
        if (start := trace.body.find(fragment, end)) < 0:
            where = " in that order" if fragment in trace.body else ""
            return f"The line does not have {fragment.decode()!r}{where}."
        end = start + len(fragment)
    if not any(trace.body.startswith(fragments[0], start) for start in trace.starts):
        return "Its text stands inside the message, where it may be a value, and not at the start."
    if fragments[-1] and not trace.body.endswith(fragments[-1]):
        return f"The message goes on after {fragments[-1].decode()!r}, where the statement ends."
    if "d" in wording.holes:
        return "It prints a number where the line has something else."
    return "Its words are there, but the spacing differs, or it is too short to go by without its logger."
