"""A real Fluent Bit, where there is one on PATH."""

import json
import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.support.forward import wait_until


def section(kind, **keys):
    """A section of a classic configuration. `__` in a key stands for a dot."""
    return f"[{kind}]\n" + "".join(f"    {key.replace('__', '.')} {value}\n" for key, value in keys.items())


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


class FluentBit:
    """Runs in `folder`, so the configuration may use relative paths. `port` is one that it opens."""

    def __init__(self, folder, config, port=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "fluent-bit.conf").write_text(config)
        self.port = port

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def start(self):
        environment = {name: value for name, value in os.environ.items() if name.upper() != "HTTP_PROXY"}
        with (self.folder / "fluent-bit.out").open("ab") as log:
            command = ["fluent-bit", "-c", "fluent-bit.conf"]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, env=environment)
        if self.port:
            wait_until(lambda: self.process.poll() is not None or is_listening(self.port))
            assert self.process.poll() is None, self.log()
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def log(self):
        return (self.folder / "fluent-bit.out").read_text(errors="replace")

    def written(self):
        """The whole lines that `file_output` has written so far."""
        path = self.folder / "delivered.json"
        return path.read_bytes().rpartition(b"\n")[0] if path.exists() else b""

    def records(self):
        return [json.loads(line) for line in self.written().splitlines()]


def service(**keys):
    return section(
        "SERVICE", flush=0.2, grace=1, storage__path="buffer", scheduler__base=1, scheduler__cap=2, **keys
    )


def tail_input(**keys):
    keys = {"path": "app*.log", "tag": "raw.*", "read_from_head": "on", "db": "tail.db"} | keys
    return section("INPUT", name="tail", refresh_interval=1, storage__type="filesystem", **keys)


def forward_input(port, **keys):
    return section("INPUT", name="forward", listen="127.0.0.1", port=port, **keys)


def forward_output(url, match="raw.*", **keys):
    host, port = url.partition("://")[2].split(":")
    reliable = {"require_ack_response": "on", "retry_limit": "no_limits", "net__io_timeout": "30s"}
    return section("OUTPUT", name="forward", match=match, host=host, port=port, **reliable | keys)


def file_output(match="*"):
    keys = {"path": ".", "file": "delivered.json", "format": "plain", "retry_limit": "no_limits"}
    return section("OUTPUT", name="file", match=match, **keys)
