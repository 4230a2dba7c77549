"""Finds the source and class files in folders and archives."""
