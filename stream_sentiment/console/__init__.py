"""The commands that people run against a live deployment: feeds, the view, dead letters."""
