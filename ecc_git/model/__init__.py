"""Calling the model that the person has chosen."""
