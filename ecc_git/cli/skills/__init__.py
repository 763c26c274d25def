"""Keeping skills, and the learned edits of skills."""
