"""Raw messages to posts: one module for each shape of message, and what they share."""
