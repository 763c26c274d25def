"""Skills, commands and agents in the store, and learned edits of files outside it."""
