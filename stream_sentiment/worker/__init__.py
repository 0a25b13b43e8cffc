"""The main job: posts in, results out."""
