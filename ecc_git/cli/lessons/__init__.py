"""Finding lessons, deciding on them, undoing them and seeing whether they help."""
