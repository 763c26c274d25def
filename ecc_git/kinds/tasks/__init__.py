"""Tasks, feedback on them, the patterns that recur among them, and playbooks."""
