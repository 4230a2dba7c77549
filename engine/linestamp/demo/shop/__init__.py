"""A small web shop that exists to print logs."""
