"""Files as people have them: the one reader behind `train`, `evaluate`, `classify` and `feed`."""
