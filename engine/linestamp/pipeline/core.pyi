from linestamp.match.matcher import Matcher
from linestamp.meter.counters import Counters
from linestamp.pipeline.batch import Batch
from linestamp.rules.model import RuleSet
from linestamp.rules.templates import Templates
from linestamp.settings import Settings

class Identified:
    @property
    def events(self) -> int: ...

class Stream:
    """Carries heads and the last time across the batches of one ordered source."""

class Pipeline:
    matcher: Matcher
    rules: RuleSet
    counters: Counters
    templates: Templates
    def __init__(
        self,
        settings: Settings,
        matcher: Matcher,
        rules: RuleSet | None = None,
        *,
        counters: Counters | None = None,
        live: bool = True,
        forward: bool = True,
        keep_metadata: bool = False,
    ) -> None: ...
    def identify(self, tag: bytes, entries: bytes | bytearray | memoryview) -> Identified: ...
    def decide(
        self, identified: Identified, stream: Stream | None = None, salt: bytes | None = None
    ) -> Batch: ...
    def process(
        self,
        tag: bytes,
        entries: bytes | bytearray | memoryview,
        stream: Stream | None = None,
        salt: bytes | None = None,
    ) -> Batch: ...
