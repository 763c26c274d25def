"""Facts and daily notes."""
