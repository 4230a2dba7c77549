"""Tells whether a call's receiver is a logger, and what that logger is named."""

from collections.abc import Sequence

from linestamp_symbols.model import Level
from linestamp_symbols.source import limits, names
from linestamp_symbols.source.constants import Constants
from linestamp_symbols.source.directory import SELF, Directory, Found
from linestamp_symbols.source.facts import Call, Definition, Scan
from linestamp_symbols.source.values import Ref, Value, either

_ONLY_LOGGERS_HAVE = (Level.DEBUG, Level.INFO, Level.WARN)


class Loggers:
    def __init__(self, scans: Sequence[Scan], constants: Constants) -> None:
        self._constants = constants
        self._directory = Directory((scan, logger) for scan in scans for logger in scan.loggers)
        self._used = {id(scan): _used_as_loggers(scan) for scan in scans}
        self._by_holder: dict[tuple[str, str], list[Found[Definition]]] = {}
        for scan in scans:
            for logger in scan.loggers:
                self._by_holder.setdefault((logger.holder, logger.name), []).append(Found(scan, logger))
        self._bases = {holder: (scan, base) for scan in scans for holder, base in scan.bases.items()}

    def is_one(self, scan: Scan, call: Call, receiver: str) -> bool:
        if not receiver:
            return False
        holder, _, field = receiver.partition(".")  # a base class may have made it
        return (
            receiver in self._used[id(scan)]
            or names.is_logger(receiver)
            or bool(self._own(scan, call, receiver))
            or (holder in SELF and bool(self._directory.anywhere(scan, field)))
        )

    def name(self, scan: Scan, call: Call, path: str) -> Value:
        """Anything but text where it is not known."""
        if call.logger:
            return self._constants.resolve(scan, call.holder, [call.logger])[0]
        receiver = path.rpartition(".")[0]
        found = self._own(scan, call, receiver) or self._borrowed(
            scan, call.holder, receiver.partition(".")[0]
        )
        return either(
            self._constants.resolve(home, logger.holder, [logger.value.logger])[0]
            for home, logger in found[: limits.MAX_NAMESAKES]
            if isinstance(logger.value, Ref)
        )

    def _own(self, scan: Scan, call: Call, receiver: str) -> list[Found[Definition]]:
        """The field or global in this file that a chain of calls starts from."""
        steps = receiver.split(".")
        name = steps[1] if steps[0] in SELF and len(steps) > 1 else steps[0]
        return self._directory.in_file(scan, call.holder, name)

    def _borrowed(self, scan: Scan, holder: str, name: str) -> list[Found[Definition]]:
        """A logger that is inherited, or imported. Several with different names give no name."""
        if name in scan.imports:
            package = scan.module.partition(".")[0]
            beside = scan.module.rpartition(".")[0]
            holders = {
                f"{start}{path}"
                for path in scan.imports.values()
                for start in ("", f"{beside}.", f"{package}.")
            }
            return [found for each in sorted(holders) for found in self._by_holder.get((each, name), ())]
        for _ in range(limits.MAX_INDIRECTION):
            if holder not in self._bases:
                break
            home, base = self._bases[holder]
            holder = home.imports.get(base) or f"{holder.rpartition('.')[0]}.{base}".lstrip(".")
            if found := self._by_holder.get((holder, name)):
                return found
        return []


def _used_as_loggers(scan: Scan) -> set[str]:
    """Receivers of `info` or `debug`, whose `error` is then a logging call too."""
    paths = (path.rpartition(".") for call in scan.calls for path in call.targets)
    return {receiver for receiver, _, name in paths if names.level_of_method(name) in _ONLY_LOGGERS_HAVE}
