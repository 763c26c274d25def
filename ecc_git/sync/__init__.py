"""Syncing a store between machines, sharing records with teams and purging secrets, all over git remotes."""
