"""Finding the rules of instruction files that are ignored, stale, repeated, opposed or never loaded."""
