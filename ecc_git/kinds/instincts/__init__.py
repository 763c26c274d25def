"""Instincts: one action, an optional trigger, and a confidence that evidence moves."""
