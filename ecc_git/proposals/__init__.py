"""Proposals: scoring, routing, waiting for review, applying and undoing."""
