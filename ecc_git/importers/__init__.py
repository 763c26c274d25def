"""Bringing knowledge in from other tools and files, and writing it out for them."""
