"""Names every log line after the logging statement that printed it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from linestamp.api import Explanation, LinestampError, Stamp, Stamper, Statement

__all__ = ["Explanation", "LinestampError", "Stamp", "Stamper", "Statement"]

if not TYPE_CHECKING:
    # Loaded on first use: every command imports this package, and few need the matcher.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from linestamp import api

        return getattr(api, name)
