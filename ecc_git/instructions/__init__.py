"""A project's instruction files, such as CLAUDE.md and AGENTS.md: what each host loads, and their rules."""
