"""Noticing a damaged git index and lost git objects, as after a power cut or a partial copy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecc_git.core import files, git
from ecc_git.core.errors import EccError

_SIGNS = r"^'?[0-9a-f]{40}\b|object not found|parse loose object|hash mismatch|invalid pack file"
HINT = (
    "Its files are still there. Move the folder aside, run `ecc-git init` (with --from, if it has a remote),"
    " copy global/ and projects/ back, and `ecc-git save`."
)


@contextmanager
def reported() -> Iterator[None]:
    """Turn pygit2's errors about lost objects into ours. It has no error class for them."""
    try:
        yield
    except Exception as error:
        is_pygit2s = isinstance(error, KeyError) or type(error).__name__ == "GitError"
        if is_pygit2s and re.search(_SIGNS, str(error)):
            message = f"The store is damaged: a git object is missing or unreadable ({error})."
            raise EccError("damaged-store", message, HINT) from error
        raise


def git_index_is_intact(root: Path) -> bool:
    """Check the SHA-1 at the end of .git/index. With index.skipHash, git writes zeros in its place."""
    from hashlib import sha1

    data = files.read_bytes(root / ".git" / "index") or b""
    content, checksum = memoryview(data)[:-20], data[-20:]
    if not data.startswith(b"DIRC"):
        return False
    if not any(checksum):
        return any(content[-12:])  # an index that was zeroed has nothing before the checksum either
    return sha1(content, usedforsecurity=False).digest() == checksum


def first_found(root: Path) -> str | None:
    """Read every object that history needs, and return git's first complaint or None."""
    try:
        git.run(root, "fsck", "--no-dangling", "--no-reflogs", "--no-progress")
    except git.GitFailed as failure:
        return failure.output.partition("\n")[0]
    return None
