"""Histories that SpecStory exports as Markdown. This is a transcript format, and nothing is installed."""
