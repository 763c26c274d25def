"""Finding lessons in what a person typed."""
