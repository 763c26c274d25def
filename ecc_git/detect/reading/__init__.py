"""The reading request: a project's messages go to a model or an agent, and lessons come back."""
