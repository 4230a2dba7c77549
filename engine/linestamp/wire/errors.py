"""What can go wrong on a connection."""

from linestamp.errors import LinestampError


class WireError(LinestampError):
    """The peer sent something unusable. It costs that connection, and nothing in it is acked."""

    kind = "malformed"


class LimitError(WireError):
    kind = "limit"


class AuthError(WireError):
    kind = "auth"


class LoopError(WireError):
    kind = "loop"
