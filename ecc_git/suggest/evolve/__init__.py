"""The `evolve` command: turning many instincts into a few skills, commands and agents."""
