"""`ecc-git-hook`, which a host runs on every event. It imports the standard library only."""
