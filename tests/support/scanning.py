"""Helpers for tests that read a scratch machine's past sessions through the library."""

import sys

from ecc_git.kinds.opening import open_workspace

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def workspace_of(world):
    return open_workspace(world.store, world.cwd)


def compress(path):
    """Replace a rollout with its compressed form, as Codex does."""
    compressed = path.with_name(f"{path.name}.zst")
    compressed.write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    return compressed
