"""Proposals from what recurs in the agent's work and among the stored instincts."""
