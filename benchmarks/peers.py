"""The matchers that ours is timed against. Each gives a job that handles some lines once."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from xxhash import xxh3_64_hexdigest

from benchmarks.harness import Inputs, Unavailable
from linestamp_symbols.model import Statement


def hyperscan_job(
    inputs: Inputs, statements: Sequence[Statement], lines: Sequence[bytes]
) -> Callable[[], object]:
    """One expression for each statement, its fragments joined by `.*`; one scan of the whole buffer, with no
    callback.

    This favours Hyperscan. It does not split lines, read headers or choose among matches, compiling is not
    timed, twins count once, and a statement with several wordings has only its first.
    """
    try:
        import hyperscan
    except ImportError:
        raise Unavailable("needs hyperscan: pip install '.[bench]'") from None
    texts = {"\0".join(each.site.wordings[0].fragments).strip().partition("\n")[0] for each in statements}
    expressions = sorted(
        b".*".join(re.escape(fragment) for fragment in text.encode().split(b"\0") if fragment)
        for text in texts
        if text.strip("\0 ")
    )
    version = xxh3_64_hexdigest(b"\n".join([hyperscan.__version__.encode(), *expressions]))
    compiled = inputs.work / f"{version}.hyperscan"
    if not compiled.exists():
        database = hyperscan.Database()
        database.compile(expressions=expressions, ids=list(range(len(expressions))))
        compiled.write_bytes(hyperscan.dumpb(database))
    database = hyperscan.loadb(compiled.read_bytes(), hyperscan.HS_MODE_BLOCK)
    database.scratch = hyperscan.Scratch(database)
    buffer = b"\n".join(lines)
    return lambda: database.scan(buffer)


def drain_miner() -> Any:
    """Drain3 with its defaults: no masking and no persistence, which would both slow it."""
    try:
        from drain3 import TemplateMiner
        from drain3.template_miner_config import TemplateMinerConfig
    except ImportError:
        raise Unavailable("needs Drain3: pip install --no-deps drain3 jsonpickle cachetools") from None
    return TemplateMiner(config=TemplateMinerConfig())


def drain_job(lines: Sequence[bytes]) -> Callable[[], object]:
    texts = [line.decode(errors="replace") for line in lines]
    return lambda: list(map(drain_miner().add_log_message, texts))
