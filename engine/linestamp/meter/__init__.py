"""Counters, their Prometheus export and their history."""
