"""The error that a user can act on."""


class SymbolsError(Exception):
    """Bad input. The message names the file and the cause, and is shown without a traceback."""
