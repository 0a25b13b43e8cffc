"""The weight table, its file format, scoring, the store and the bundled models."""
