"""Names every log line after the logging statement that printed it."""
