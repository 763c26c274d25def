"""The reading request: a project's prompts go to a reader (a model or an agent), and lessons come back."""
