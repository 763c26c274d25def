"""Facts, daily notes, tasks and past sessions."""
