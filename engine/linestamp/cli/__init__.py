"""The `linestamp` command: thin faces over the rest."""
