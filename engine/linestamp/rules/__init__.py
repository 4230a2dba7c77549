"""The rule file, the decisions that it implies, and compaction."""
