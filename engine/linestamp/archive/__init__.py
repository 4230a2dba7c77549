"""The archive of withheld events: partitioned JSONL objects, their indexes, and retrieval.

Invariants:
- An object is durable before its index is written, and no key is ever overwritten.
- An index only saves reads. Without it, or with a damaged one, a query gives the same answer.
- Memory does not grow with the input when writing, nor with the matches when reading.

The format is in docs/formats/archive.md.
"""
