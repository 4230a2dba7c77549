"""Puts scanned files together: fills in constants, follows wrappers, and makes the sites."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from linestamp_symbols.languages import load
from linestamp_symbols.model import Level, Site
from linestamp_symbols.source import limits, names
from linestamp_symbols.source.apis import Printed, find_api, level_of, read_call
from linestamp_symbols.source.constants import Constants
from linestamp_symbols.source.directory import Directory
from linestamp_symbols.source.facts import Call, Scan
from linestamp_symbols.source.language import Api
from linestamp_symbols.source.loggers import Loggers
from linestamp_symbols.source.named_wrappers import NamedWrapper
from linestamp_symbols.source.values import CALLER, TEXT, Either, Ref, Value, rewrite
from linestamp_symbols.source.wordings import wordings_of
from linestamp_symbols.source.wrappers import Binding, Frame, frames_of


class Forward(NamedTuple):
    """What a logging call prints, in terms of the parameters of the function that it is in."""

    call: Call
    frame: Frame
    level: Level
    logger: Value


class Linker:
    def __init__(self, scans: Sequence[Scan], wrappers: Sequence[NamedWrapper]) -> None:
        self._scans = scans
        self._named = wrappers
        self._constants = Constants(scans)
        self._loggers = Loggers(scans, self._constants)
        self._functions = Directory((scan, function) for scan in scans for function in scan.functions)
        self._forwards: dict[int, dict[int, list[Forward]]] = defaultdict(dict)
        self._wrapper_names: set[str] = set()
        self._labels: dict[int, list[Value]] = defaultdict(list)

    def sites(self) -> list[Site]:
        self._find_wrappers()
        self._labels.clear()
        calls = [(scan, call, self._printed(scan, call)) for scan in self._scans for call in scan.calls]
        return [
            site for scan, call, printed in calls if printed and (site := self._site(scan, call, printed))
        ]

    def _site(self, scan: Scan, call: Call, printed: list[Printed]) -> Site | None:
        given = {each.own for each in printed if each.own is not None and each.own is not each.text}
        if given and not any(map(wordings_of, given)):
            return None
        texts = [each.text for each in printed] + sorted(self._labels.get(id(call), ()), key=repr)
        wordings = wordings_of(Either(tuple(dict.fromkeys(texts))))
        if not wordings:
            return None
        loggers = {each.logger if isinstance(each.logger, str) else "" for each in printed}
        logger = loggers.pop() if len(loggers) == 1 else ""
        where = (scan.file, call.line, call.end_line, scan.language)
        return Site(wordings, call.scope, call.function, logger, _agreed_level(printed), *where)

    def _find_wrappers(self) -> None:
        """Each round looks again at the calls to functions whose forwards the last round changed."""
        passing = [(scan, call) for scan in self._scans for call in scan.calls if _passes_parameter(call)]
        trying = passing
        for _ in range(limits.MAX_ROUNDS):
            found = [
                (scan.functions[call.owner], call, list(self._forwards_of(scan, call)))
                for scan, call in trying
            ]
            changed = set()
            for function, call, forwards in found:
                by_call = self._forwards[id(function)]
                if forwards != by_call.get(id(call), []) and len(by_call) < limits.MAX_NAMESAKES:
                    by_call[id(call)] = forwards
                    changed.add(function.name)
            self._wrapper_names |= changed
            trying = [
                each
                for each in passing
                if changed and not changed.isdisjoint(map(names.last_name, each[1].targets))
            ]

    def _forwards_of(self, scan: Scan, call: Call) -> Iterator[Forward]:
        for printed in self._printed(scan, call):
            for frame in frames_of(printed.text, scan.functions[call.owner], call.owner, call.looped):
                yield Forward(call, frame, printed.level, printed.logger)

    def _printed(self, scan: Scan, call: Call) -> list[Printed]:
        printed: list[Printed] = []
        for written in call.targets:
            path, (api, forwards) = written, self._callee(scan, call, written)
            first, dot, rest = written.partition(".")
            if api is None and not forwards and first + dot in scan.logging_names:
                path = scan.logging_names[first + dot] + rest
                api, forwards = self._callee(scan, call, path)
            if api is None and not forwards:
                continue
            args = self._constants.resolve(scan, call.holder, call.args)
            if forwards:
                printed += self._through(forwards, path, args)
            elif api and (read := read_call(api, path, args)):
                printed.append(read._replace(logger=api.logger or self._loggers.name(scan, call, path)))
        if (
            printed
            and load(scan.language).family == "c"
            and call.owner >= 0
            and not scan.functions[call.owner].macro
        ):
            name: list[Value] = [scan.functions[call.owner].name]
            texts = rewrite([each.text for each in printed], lambda value: name if value == CALLER else None)
            return [each._replace(text=text) for each, text in zip(printed, texts, strict=True)]
        return printed

    def _through(self, forwards: list[Forward], path: str, args: Sequence[Value]) -> list[Printed]:
        level = _agreed_level(forwards) or level_of(path, _leading(args))
        printed = []
        for call, frame, _, logger in forwards:
            binding = Binding(call.owner, args)
            if not binding.allows(frame):
                continue
            text = binding.fill(frame.parts)
            if frame.is_label:
                self._labels[id(call)].append(text)
            else:
                own = text if len(frame.parts) == 1 else binding.fill([frame.message])
                printed.append(Printed(text, level, logger, own))
        return printed

    def _callee(self, scan: Scan, call: Call, path: str) -> tuple[Api | None, list[Forward]]:
        """The library call that `path` looks like, and the project's own wrapper that it is."""
        language = load(scan.language)
        for wrapper in self._named:
            if wrapper.fits(path):
                return Api("", dialect=language.dialect, message=wrapper.message, level=wrapper.level), []
        receiver, _, name = path.rpartition(".")
        api = find_api(language, path, call.args, lambda: self._loggers.is_one(scan, call, receiver))
        if name not in self._wrapper_names:
            return api, []
        functions = self._functions.find(scan, call.holder, path, inherited=True)
        if not functions and api is None and names.is_logging_function(name):
            functions = self._functions.only(scan, name)
        elif api and names.last_name(receiver) in ("log", "logger", "logging"):
            # A variable of this name is far likelier than the project's own module or class of this name.
            functions = functions if names.last_name(receiver) in scan.imports else []
        around = scan.functions[call.owner] if call.owner >= 0 else None
        functions = [found for found in functions if found.item is not around]
        functions = [
            found for found in functions if len(found.item.parameters) == len(call.args)
        ] or functions
        by_call = [self._forwards.get(id(found.item), {}) for found in functions]
        forwards = {each[1:]: each for calls in by_call for listed in calls.values() for each in listed}
        sure = [forward for forward in forwards.values() if forward.frame.is_sure]
        return api, (sure or list(forwards.values()))[: limits.MAX_FORWARDS]


def _passes_parameter(call: Call) -> bool:
    return call.owner >= 0 and not all(isinstance(value, str | Ref) for value in call.args)


def _leading(args: Sequence[Value]) -> Sequence[Value]:
    """The arguments ahead of the message."""
    for position, value in enumerate(args):
        is_level = isinstance(value, Either) or (isinstance(value, str) and value.lower() in names.LEVELS)
        if isinstance(value, TEXT) and not is_level:
            return args[:position]
    return args


def _agreed_level(printed: Sequence[Printed | Forward]) -> Level:
    levels = {each.level for each in printed}
    return levels.pop() if len(levels) == 1 else Level.UNKNOWN
