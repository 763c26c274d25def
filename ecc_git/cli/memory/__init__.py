"""Commands for facts, daily notes, tasks and past sessions."""
