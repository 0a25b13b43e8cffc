"""Recipes for the files that ship with the package. They are not installed with it."""
