"""The decoders, the matcher and the library loader under AddressSanitizer and UBSan.

Makes a sanitized build of a copy of the source, which takes some minutes the first time, and runs each target
of `benchmarks.fuzzing` in it. Needs gcc. Runs only with `--full`.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Inputs, Unavailable, need_program

_ROOT = Path(__file__).parents[2]
_ROUNDS = {"frames": 30_000, "lines": 15_000, "libraries": 3_000, "stored": 3_000}


def sanitized_copy(folder: Path) -> dict[str, str]:
    """Returns the variables that run Python on it."""
    for name in ("engine", "symbols"):
        ignored = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.copytree(_ROOT / name, folder / name, ignore=ignored, dirs_exist_ok=True)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy2(_ROOT / name, folder)
    build = [
        sys.executable,
        "-W",
        "ignore",
        "-c",
        "import setuptools; setuptools.setup()",
        "-q",
        "build_ext",
        "-i",
    ]
    variables = os.environ | {"LINESTAMP_SANITIZE": "1"}
    subprocess.run(build, cwd=folder, env=variables, stdout=subprocess.DEVNULL, check=True)
    runtime = subprocess.check_output([need_program("gcc"), "-print-file-name=libasan.so"], text=True)
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, (folder / "engine", folder / "symbols", _ROOT))),
        "PYTHONMALLOC": "malloc",
        "LD_PRELOAD": runtime.strip(),
        "ASAN_OPTIONS": "detect_leaks=0",
    }


def run(inputs: Inputs) -> Iterator[Figure]:
    if not inputs.full:
        raise Unavailable("needs --full")
    variables = sanitized_copy(inputs.work / "sanitized")
    for target, rounds in _ROUNDS.items():
        command = [sys.executable, "-m", "benchmarks.fuzzing", target, str(rounds), "1"]
        done = subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True)
        detail = (
            "see the report above" if done.returncode else f"{rounds:,} inputs, {int(done.stdout):,} taken"
        )
        yield Figure(f"faults in {target}", int(done.returncode != 0), at_most=0, detail=detail)
