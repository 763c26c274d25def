"""Instincts: one trigger, one action, and a confidence that evidence moves."""
