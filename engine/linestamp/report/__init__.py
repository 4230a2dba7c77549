"""The HTML page that `replay --report` writes."""
