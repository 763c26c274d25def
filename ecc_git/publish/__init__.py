"""Writing a project's approved lessons into the files that hosts load by themselves."""
