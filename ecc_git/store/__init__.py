"""The git repository: one write path, history and revert."""
