"""The demo's steps. Each runs the command that it shows, in one scratch folder."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linestamp.demo.peers import Backend, send
from linestamp.errors import LinestampError
from linestamp.settings import VARIABLE_PREFIX
from linestamp.status import read_status, waiting
from linestamp.units import size_text

_VISITS = 4000
_PATIENCE_SECONDS = 60
_SETTINGS = """\
library = "shop.lib"
rules = "rules.toml"
state = "state"
listen = "forward://127.0.0.1:0"
metrics = "127.0.0.1:0"
upload_seconds = 0.5
price_per_gb = 0.5
"""


class Tour:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._state = folder / "state"
        # A real deployment's variables must not reach the demo's sidecar.
        self._variables = {
            key: value for key, value in os.environ.items() if not key.startswith(VARIABLE_PREFIX)
        }
        self._steps = 0

    def run(self) -> None:
        shop = Path(__file__).with_name("shop")
        shutil.copytree(shop, self._folder / "shop", ignore=shutil.ignore_patterns("__pycache__"))
        (self._folder / "linestamp.toml").write_text(_SETTINGS)
        (self._folder / "rules.toml").touch()

        self._step("Build a library from the source of a small shop")
        self._show("symbols", "build", "shop", "--out", "shop.lib")

        self._step("Start a sidecar, run the shop, and send its logs through")
        with Backend() as backend, self._sidecar(backend) as url:
            logs = self._python("-m", "shop", str(_VISITS), "seed")
            events = send(url, b"shop", logs)
            before = backend.received
            print(f"{events:,} lines went in, and the backend got {size_text(before)}.")

            self._step("See what costs most")
            costliest = self._counted(events)["patterns"][0]["pattern_hash"]
            self._show("top", "--limit", "5")

            self._step("Offload the costliest pattern. The sidecar picks the rule up with no restart")
            self._show("mitigate", costliest, "--action", "offload", "--apply")
            _wait_for("load the rule", lambda: (status := read_status(self._state)) and status.rules_version)

            self._step("Send the same logs again, and see the saving")
            send(url, b"shop", logs)
            after = backend.received - before
            print(f"This time the backend got {size_text(after)}: {1 - after / before:.0%} less. In all:")
            self._counted(2 * events)
            self._show("savings")

            self._step("Get the withheld lines back from the archive")
            _wait_for("upload", lambda: not waiting(self._state, "archive").bytes)
            self._show("query", "--from", "now-1h", "--pattern-hash", costliest, "--limit", "3")

    @contextmanager
    def _sidecar(self, backend: Backend) -> Iterator[str]:
        threading.Thread(target=backend.serve_forever, daemon=True).start()
        print(f"$ linestamp serve --forward {backend.url} &")
        command = [sys.executable, "-m", "linestamp", "serve", "--forward", backend.url]
        log = self._folder / "sidecar.log"
        with log.open("wb") as errors:
            sidecar = subprocess.Popen(command, cwd=self._folder, env=self._variables, stderr=errors)
        try:
            _wait_for("start", lambda: sidecar.poll() is not None or read_status(self._state))
            if not (status := read_status(self._state)):
                raise LinestampError(f"the demo's sidecar did not start\n{log.read_text()}")
            yield status.listen[0]
        finally:
            sidecar.terminate()
            sidecar.wait()
            backend.shutdown()

    def _step(self, title: str) -> None:
        self._steps += 1
        heading = f"{self._steps}. {title}"
        print("\n" + (f"\x1b[1m{heading}\x1b[0m" if sys.stdout.isatty() else heading), flush=True)

    def _show(self, *arguments: str) -> None:
        print("$ linestamp", shlex.join(arguments), flush=True)
        output = self._python("-m", "linestamp", *arguments).decode()
        print(output.partition("\nNext:")[0].rstrip(), flush=True)

    def _counted(self, events: int) -> Any:
        def top() -> Any:
            data = json.loads(self._python("-m", "linestamp", "top", "--json"))["data"]
            return data if data.get("total_events") == events else None

        return _wait_for("record its history", top)

    def _python(self, *arguments: str) -> bytes:
        variables = self._variables | {"COLUMNS": str(shutil.get_terminal_size((120, 24)).columns)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=self._folder, env=variables, capture_output=True
        )
        if done.returncode:
            raise LinestampError(f"a step of the demo failed\n{(done.stderr or done.stdout).decode()}")
        return done.stdout


def _wait_for[Found](what: str, look: Callable[[], Found | None]) -> Found:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (found := look()):
        if time.monotonic() > deadline:
            raise LinestampError(f"the demo's sidecar did not {what} within {_PATIENCE_SECONDS} s")
        time.sleep(0.1)
    return found
