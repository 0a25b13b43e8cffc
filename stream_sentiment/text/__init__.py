"""Text to feature ids. Training and serving call the same code."""
