"""Daily notes: a short summary of each day's sessions in a project."""
