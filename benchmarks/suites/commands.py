"""Every other command as a whole process, on 100,000 lines and on ten times that.

The lines are the corpus's, and the library is the large one. The tools read what `replay --state` kept of
them, with everything but errors offloaded. A figure is CPU seconds on the large input; its detail has the
small one's. Time may grow tenfold between them, and no more.
"""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from benchmarks import corpus
from benchmarks.harness import Figure, Inputs
from benchmarks.suites.replay import timed
from tests.support.programs import LINESTAMP

_SMALL, _GROWTH = 100_000, 10
_KEPT = "--state state --from 2000-01-01"
_COMMANDS = {
    "replay --state": "replay app.log --rules offload.toml --state state",
    "replay --report": "replay app.log --report report.html",
    "replay --json": "replay app.log --json",
    "replay --out, all compacted": "replay app.log --rules compact.toml --out compacted.jsonl",
    "expand": "expand compacted.jsonl",
    "rules check": "rules check offload.toml",
    "rules migrate": "rules migrate app.log --rules offload.toml",
    "explain": "explain 'Received connection request /10.0.0.7:2888'",
    "symbols show": "symbols show LIBRARY connection",
    "symbols diff": "symbols diff LIBRARY LIBRARY",
    "query": f"query {_KEPT} --pattern-hash HASH",
    "series": f"series {_KEPT} --pattern-hash HASH --bucket-size 30d",
    "top": f"top {_KEPT}",
    "trend": f"trend HASH {_KEPT}",
    "lookup": f"lookup HASH {_KEPT}",
    "savings": f"savings {_KEPT}",
    "mitigate": f"mitigate HASH {_KEPT}",
    "plan": f"plan 99% {_KEPT}",
    "deps": "deps HASH --state state",
}


def _costs(library: Path, lines: list[bytes]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("app.log").write_bytes(b"\n".join(lines))
        Path("linestamp.toml").write_text(f"library = {json.dumps(str(library))}")
        for action in ("offload", "compact"):
            Path(f"{action}.toml").write_text(f'[[rule]]\npattern = "*"\naction = "{action}"\n')
        top = json.loads(subprocess.check_output([LINESTAMP, "replay", "app.log", "--json", "--limit", "1"]))
        words = {"HASH": top["data"]["patterns"][0]["pattern_hash"], "LIBRARY": library}
        return {
            name: timed([words.get(word, word) for word in shlex.split(line)], os.sched_getaffinity(0), 1)[1]
            for name, line in _COMMANDS.items()
        }


def run(inputs: Inputs) -> Iterator[Figure]:
    library, lines = corpus.library_path(inputs), corpus.mixed_lines(inputs, _SMALL * _GROWTH)
    small, large = _costs(library, lines[:_SMALL]), _costs(library, lines)
    for name, cost in large.items():
        yield Figure(name, cost, "s", detail=f"{small[name]:.2f} s on a tenth")
