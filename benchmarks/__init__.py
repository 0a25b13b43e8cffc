"""Measurements of speed and accuracy. Each module that can be run says how."""
