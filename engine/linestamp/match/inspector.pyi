from array import array
from typing import NamedTuple

from linestamp.match.matcher import Matcher
from linestamp.match.reader import Reader

class Reading(NamedTuple):
    pattern_hash: str
    label: str
    statement: int
    severity: int
    time_ns: int
    service: str
    template: str
    variables: tuple[str, ...]
    candidates: tuple[str, ...]
    role: int
    stream: int

class Weighed(NamedTuple):
    statement: int
    verdict: str
    evidence: tuple[str, ...]
    distinctive: bool

class Trace(NamedTuple):
    body: bytes
    starts: tuple[int, ...]
    message: int
    severity: int
    logger: str
    function: str
    file: str
    file_line: int
    weighed: list[Weighed]

class Inspector:
    def __init__(self, matcher: Matcher, reader: Reader) -> None: ...
    def read(self, event: bytes, is_record: bool, service: bytes, now_ns: int) -> Reading: ...
    def identify_lines(self, text: bytes) -> tuple[array[int], array[int]]: ...
    def trace(self, event: bytes, is_record: bool, service: bytes) -> Trace: ...

class Heads:
    def head_of(self, reading: Reading) -> Reading | None: ...
