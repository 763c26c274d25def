"""Importing instincts from files, folders and URLs, and exporting them for ECC."""
