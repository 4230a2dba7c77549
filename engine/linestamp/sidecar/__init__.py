"""`linestamp serve`: listeners, delivery, spool, uploads, reload and health, on one event loop."""
