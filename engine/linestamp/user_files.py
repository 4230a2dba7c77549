"""Read the TOML files that users write, and help with their typing slips."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from linestamp.errors import LinestampError


def read_toml(path: Path, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LinestampError(f"cannot read {what} {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise LinestampError(f"{what} {path} is not UTF-8 text; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LinestampError(f"{what} {path} is not valid TOML: {error}") from error


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower(), list(choices), n=1, cutoff=cutoff)), None)
