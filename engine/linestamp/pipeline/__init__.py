"""One batch of Forward entries in; what to forward, what to withhold and the counts out."""
