"""The SQLite index. It is derived from HEAD, and deleting it loses nothing."""
