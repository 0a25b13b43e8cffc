"""The ways in which a post can have been picked for labelling."""

RANDOM, UNCERTAIN, CORRECTION = SAMPLES = ("random", "uncertain", "correction")
