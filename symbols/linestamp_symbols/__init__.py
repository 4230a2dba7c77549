"""Turns source code and bytecode into a library of logging statements."""
