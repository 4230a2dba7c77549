"""Errors that a user can act on."""


class LinestampError(Exception):
    """Bad input or an unusable environment. The message names the cause and is shown with no traceback."""
