"""Which statement of one release is which statement of the next."""
