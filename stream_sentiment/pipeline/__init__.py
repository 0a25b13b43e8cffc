"""Messages to results, skips and dead letters, with tags and distributions."""
