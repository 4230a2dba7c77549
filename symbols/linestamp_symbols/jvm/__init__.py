"""Finds the logging calls in JVM class files."""
