"""Puts scanned files together: fills in constants, follows wrappers, and makes the sites."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from linestamp_symbols.languages import load
from linestamp_symbols.model import Level, Site
from linestamp_symbols.source import limits, names
from linestamp_symbols.source.apis import Printed, find_api, level_of, read_call
from linestamp_symbols.source.constants import Constants, Directory, Found
from linestamp_symbols.source.facts import Call, Function, Scan
from linestamp_symbols.source.language import Api
from linestamp_symbols.source.values import Either, Ref, Value, either
from linestamp_symbols.source.wordings import wordings_of
from linestamp_symbols.source.wrappers import NamedWrapper, Use, substitute, use_of


class Forward(NamedTuple):
    """A logging call that prints a parameter of its function."""

    scan: Scan
    call: Call
    use: Use


class Linker:
    def __init__(self, scans: Sequence[Scan], wrappers: Sequence[NamedWrapper]) -> None:
        self._scans = scans
        self._named = wrappers
        self._constants = Constants(scans)
        self._loggers = Directory((scan, logger) for scan in scans for logger in scan.loggers)
        self._functions = Directory((scan, function) for scan in scans for function in scan.functions)
        self._proven = {id(scan): _used_as_loggers(scan) for scan in scans}
        self._forwards: dict[int, list[Forward]] = defaultdict(list)
        self._wrapper_names: set[str] = set()
        self._labels: dict[int, list[Value]] = defaultdict(list)

    def sites(self) -> list[Site]:
        self._find_wrappers()
        self._labels.clear()
        printing = [
            (scan, call, printed)
            for scan in self._scans
            for call in scan.calls
            if (printed := self._printed(scan, call))
        ]
        return [site for each in printing if (site := self._site(*each))]

    def _site(self, scan: Scan, call: Call, printed: list[Printed]) -> Site | None:
        texts = [each.text for each in printed] + sorted(self._labels.get(id(call), ()), key=repr)
        wordings = wordings_of(Either(tuple(texts)))
        if not wordings:
            return None
        loggers = {each.logger if isinstance(each.logger, str) else "" for each in printed}
        logger = loggers.pop() if len(loggers) == 1 else ""
        where = (scan.file, call.line, call.end_line, scan.language)
        return Site(wordings, call.scope, call.function, logger, _agreed_level(printed), *where)

    def _find_wrappers(self) -> None:
        """Each round finds the functions that pass a parameter to a logger or to the last round's finds."""
        waiting = [(scan, call) for scan in self._scans for call in scan.calls if call.owner >= 0]
        new_names: set[str] | None = None
        seen: set[int] = set()
        for _ in range(limits.MAX_INDIRECTION):
            found = []
            for scan, call in waiting:
                if id(call) in seen or not scan.functions[call.owner].parameters:
                    continue
                if new_names is not None and new_names.isdisjoint(map(names.last_name, call.targets)):
                    continue
                if printed := self._printed(scan, call):
                    text = Either(tuple(each.text for each in printed))
                    use = use_of(text, scan.functions[call.owner], call.owner, call.looped)
                    if use is not Use.VALUES:
                        found.append(Forward(scan, call, use))
            new_names = set()
            for forward in found:
                function = forward.scan.functions[forward.call.owner]
                self._forwards[id(function)].append(forward)
                seen.add(id(forward.call))
                new_names.add(function.name)
            self._wrapper_names |= new_names
            if not found:
                return

    def _printed(self, scan: Scan, call: Call) -> list[Printed]:
        return list(islice(self._follow(scan, call, None, ()), limits.MAX_FORWARDS))

    def _follow(
        self, scan: Scan, call: Call, given: Sequence[Value] | None, through: tuple[int, ...]
    ) -> Iterator[Printed]:
        """What a call prints; `given` are the arguments of the wrapper that it is in."""
        for path in call.targets:
            api, forwards = self._callee(scan, call, path, through)
            if api is None and not forwards:
                continue
            args = self._constants.resolve(scan, call.holder, call.args)
            if given is not None:
                args = substitute(args, call.owner, given)
            printed: list[Printed] = []
            for forward in forwards:
                inner = self._follow(forward.scan, forward.call, args, (*through, id(call)))
                if forward.use is Use.LABEL:
                    self._labels[id(forward.call)].extend(each.text for each in inner)
                else:
                    printed.extend(islice(inner, limits.MAX_FORWARDS - len(printed)))
            if printed:
                level = _agreed_level(printed) or level_of(path, _leading(args))
                yield from (each._replace(level=level) for each in printed)
            elif api and not forwards and (read := read_call(api, path, args)):
                yield read._replace(logger=self._logger_name(scan, call, path))

    def _callee(
        self, scan: Scan, call: Call, path: str, through: tuple[int, ...]
    ) -> tuple[Api | None, list[Forward]]:
        language = load(scan.language)
        for wrapper in self._named:
            if wrapper.fits(path):
                return Api("", dialect=language.dialect, message=wrapper.message, level=wrapper.level), []
        receiver, _, name = path.rpartition(".")
        is_logger = bool(receiver) and (
            receiver in self._proven[id(scan)] or bool(self._logger_of(scan, call, receiver))
        )
        api = find_api(language, path, call.args, is_logger)
        if name not in self._wrapper_names or len(through) >= limits.MAX_INDIRECTION:
            return api, []
        functions = self._functions.find(scan, call.holder, path)
        if not functions and api is None and names.is_logging_function(name):
            functions = self._functions.anywhere(scan, name)[: limits.MAX_NAMESAKES]
        elif api is not None and receiver and names.last_name(receiver) in ("log", "logger", "logging"):
            # A variable of this name is far likelier than the project's own module of this name.
            functions = [found for found in functions if names.last_name(receiver) in scan.imports]
        forwards = [
            forward
            for found in _overloads(functions, len(call.args))
            for forward in self._forwards.get(id(found.item), ())
            if forward.call is not call and id(forward.call) not in through
        ]
        return api, forwards[: limits.MAX_FORWARDS if len(through) < 2 else 2]

    def _logger_of(self, scan: Scan, call: Call, receiver: str) -> list[Value]:
        """What was assigned to the field or global that a chain of calls starts from."""
        for step in receiver.split(".")[:3]:
            if found := self._loggers.in_file(scan, call.holder, step):
                return [each.item.value.logger for each in found if isinstance(each.item.value, Ref)]
        return []

    def _logger_name(self, scan: Scan, call: Call, path: str) -> Value:
        name = call.logger or either(self._logger_of(scan, call, path.rpartition(".")[0]))
        return self._constants.resolve(scan, call.holder, [name])[0]


def _used_as_loggers(scan: Scan) -> set[str]:
    """Receivers of `info` or `debug`, whose `error` is then a logging call too."""
    paths = (path.rpartition(".") for call in scan.calls for path in call.targets)
    plain = (Level.DEBUG, Level.INFO, Level.WARN)
    return {receiver for receiver, _, name in paths if names.level_of_method(name) in plain}


def _overloads(functions: list[Found[Function]], count: int) -> list[Found[Function]]:
    return [found for found in functions if len(found.item.parameters) == count] or functions


def _leading(args: Sequence[Value]) -> Sequence[Value]:
    """The arguments ahead of the message."""
    texts = (
        i for i, value in enumerate(args) if isinstance(value, str) and value.lower() not in names.LEVELS
    )
    return args[: next(texts, len(args))]


def _agreed_level(printed: Sequence[Printed]) -> Level:
    levels = {each.level for each in printed}
    return levels.pop() if len(levels) == 1 else Level.UNKNOWN
