"""Studying a codebase."""
