from linestamp.match.matcher import Matcher
from linestamp.meter.counters import Counters
from linestamp.pipeline.batch import Batch
from linestamp.pipeline.identified import Identified
from linestamp.pipeline.stream import Stream
from linestamp.rules.model import RuleSet
from linestamp.rules.rulebook import Rulebook
from linestamp.rules.templates import Templates
from linestamp.settings import Settings

class Pipeline:
    matcher: Matcher
    rules: RuleSet
    rulebook: Rulebook
    """`rules`, compiled. Build one in a thread and assign it to swap many rules without a pause."""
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
    ) -> None:
        """With `live` off, `until` goes by event time alone and templates are used at once."""
    def identify(self, tag: bytes, entries: bytes | bytearray | memoryview, now_ns: int = 0) -> Identified:
        """`now_ns` stands in for the clock where a line's time lacks its year. Safe on any thread."""
    def decide(
        self, identified: Identified, stream: Stream | None = None, salt: bytes | None = None
    ) -> Batch:
        """Equal entries with an equal `salt`, such as a retried chunk's id, are sampled alike."""
    def process(
        self,
        tag: bytes,
        entries: bytes | bytearray | memoryview,
        stream: Stream | None = None,
        salt: bytes | None = None,
    ) -> Batch: ...
