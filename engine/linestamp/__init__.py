"""Names every log line after the logging statement that printed it."""

# Every command imports this package, and few need the matcher.
lazy from linestamp.api import Explanation, LinestampError, Stamp, Stamper, Statement

__all__ = ["Explanation", "LinestampError", "Stamp", "Stamper", "Statement"]
