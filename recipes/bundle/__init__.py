"""Builds the bundled models: docs/model-card.md describes the method."""
