"""Finds logging statements in source: `extract` is the way in."""
