"""Bounds on reading source. Past one, text that can't be followed becomes a hole."""

MAX_FILE_BYTES = 32 * 2**20
"""Larger files are named and skipped. SQLite's amalgamation is under a third of this."""

MAX_DEPTH = 100
"""Syntax nested deeper is read afterwards, without its variables, so that the stack stays shallow."""

MAX_VARIABLES = 200
"""Variables followed at once. Each branch copies them; the oldest is forgotten first."""

MAX_WEIGHT = 250
"""Pieces in one value. It stops `s = s + s` from doubling without end."""

MAX_LITERAL = 4096
"""Characters kept of one piece of literal text."""

MAX_PATH = 160
"""Characters kept of a chain of calls: its start names the logger, and its end the method."""

MAX_WORDINGS = 32
"""Texts kept for one statement. Choices multiply, so the least telling ones become holes."""

MAX_INDIRECTION = 6
"""Constants defined by constants."""

MAX_ROUNDS = 7
"""Wrappers that call wrappers."""

MAX_FORWARDS = 16
"""Ways in which one wrapper prints its caller's text."""

MAX_WRAPPER_WORDS = 3
"""A function that adds more words than this to its caller's text has a statement of its own."""

MAX_WRAPPER_CALLS = 5
"""So has one that adds any word and makes more calls than this, unless it is named like a logger."""

MAX_NAMESAKES = 64
"""A name that more files than this define is not looked up outside its own file."""
