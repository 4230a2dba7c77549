"""The search language, for rules and retrieval alike."""
