"""Options in, text out. Commands import what they run only when they are run."""
