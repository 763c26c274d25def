"""From many instincts to a few skills, commands and agents."""
