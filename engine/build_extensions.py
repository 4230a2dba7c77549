"""Compile every `.pyx` under `engine/linestamp`.

`LINESTAMP_SANITIZE=1` gives the debug build: bounds checks, AddressSanitizer and UBSan.
"""

import multiprocessing
import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension
from setuptools.command.build_ext import build_ext

ENGINE = Path("engine")
SANITIZE = os.environ.get("LINESTAMP_SANITIZE") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=undefined"]
# Python is built to keep frame pointers, which would cost the hot loops a register.
COMPILE_FLAGS = ["-O1", "-g", *SANITIZERS] if SANITIZE else ["-O3", "-g0", "-fomit-frame-pointer"]
# Vectorising pairs of struct fields loads what was just stored in halves, which stalls the processor.
CODE_FLAGS = ["-fno-strict-aliasing", "-fno-tree-slp-vectorize"]


def extensions() -> list[Extension]:
    headers = sorted(ENGINE.rglob("*.h"))
    modules = [
        Extension(
            ".".join(source.relative_to(ENGINE).with_suffix("").parts),
            [str(source)],
            include_dirs=[str(ENGINE)],
            depends=[str(header) for header in headers],
            extra_compile_args=[*COMPILE_FLAGS, *CODE_FLAGS, "-w"],
            extra_link_args=SANITIZERS if SANITIZE else [],
        )
        for source in sorted(ENGINE.rglob("*.pyx"))
    ]
    directives = {
        "language_level": 3,
        "boundscheck": SANITIZE,
        "initializedcheck": SANITIZE,
        "wraparound": False,
        "cdivision": True,
        "auto_pickle": False,
        "binding": False,
        "annotation_typing": False,
    }
    folder = "build/sanitized" if SANITIZE else "build/cython"
    # A worker that is not forked would run the build again from its start.
    workers = os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0
    return cythonize(
        modules,
        build_dir=folder,
        include_path=[str(ENGINE)],
        compiler_directives=directives,
        nthreads=workers,
    )


class BuildExtensions(build_ext):
    def finalize_options(self) -> None:
        self.distribution.ext_modules = extensions()
        super().finalize_options()
        self.parallel = os.cpu_count()

    def get_source_files(self) -> list[str]:
        # The sdist carries this file, and no generated C.
        return [str(ENGINE / "build_extensions.py")]
