"""Connecting the agents' hosts, and controlling what is recorded."""
