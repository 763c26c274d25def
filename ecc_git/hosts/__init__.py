"""The coding agents that ecc-git works with. Each has a folder here, behind the `Host` class in host.py."""
