"""Byte-level building blocks that work without the GIL: msgpack, JSON, hashes, dates."""
