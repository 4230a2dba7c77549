"""`linestamp demo`: the whole loop, on a small real service."""
