"""Find the message in an event, and name it."""
