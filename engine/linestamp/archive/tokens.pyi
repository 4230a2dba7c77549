TOKENIZER_VERSION: int

def needle_tokens(needle: bytes, *, starts: bool, ends: bool) -> list[int]:
    """Tokens of every value that holds the needle. `starts` and `ends`: no word runs on past that end."""

def label_token(source: int, label: bytes) -> int: ...
def probes_of(token: int) -> int: ...
