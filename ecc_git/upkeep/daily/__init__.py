"""The note of each day, from its sessions."""
