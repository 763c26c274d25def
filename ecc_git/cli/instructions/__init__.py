"""The commands that look after a project's instruction files."""
