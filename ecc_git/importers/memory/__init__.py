"""Import of facts, notes and tasks from other memory tools, and export of facts."""
