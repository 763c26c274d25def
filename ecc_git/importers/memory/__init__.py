"""Facts, notes and tasks, from and for other memory tools."""
