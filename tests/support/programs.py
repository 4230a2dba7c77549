"""Real programs for tests to run."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

LINESTAMP = str(Path(sys.executable).with_name("linestamp"))
INSTALLED_BY_CI = {"minio", "prometheus", "promtool", "zstd", "jq", "javac", "kustomize"}


def need(program):
    """The program's path. Without it the test is skipped, except where CI should have installed it."""
    if path := shutil.which(program):
        return path
    if os.environ.get("CI") and program in INSTALLED_BY_CI:
        pytest.fail(f"{program} is not on PATH")
    pytest.skip(f"{program} is not on PATH")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def linestamp(*arguments, stdin=b"", cwd=None, env=None, check=True):
    """Run the installed command. Its output comes back as text."""
    done = subprocess.run(
        [LINESTAMP, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env={**os.environ, "COLUMNS": "160", **(env or {})},
        timeout=240,
    )
    done.stdout, done.stderr = (data.decode(errors="surrogateescape") for data in (done.stdout, done.stderr))
    assert "Traceback (most recent" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done
