"""Tasks, and what they teach."""
