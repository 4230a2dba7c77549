"""Real programs that say which call printed each line: truth that nobody labelled."""
