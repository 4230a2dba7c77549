"""The Forward and line protocols: bytes in, events out, no sockets."""
