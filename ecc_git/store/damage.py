"""Noticing a damaged git index and lost git objects, as after a power cut or a partial copy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecc_git.core import files, git
from ecc_git.core.errors import EccError

_ID = "[0-9a-f]{40}(?:[0-9a-f]{24})?"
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


def index_error(root: Path, operation: str) -> EccError:
    """An index rebuilt from HEAD would let the person finish the operation without its changes."""
    message = f"Git's index is damaged in the middle of a {operation}, which cannot be finished."
    hint = (
        f"In {root}, delete .git/index, then run `git read-tree HEAD`, `git {operation} --abort` and"
        f" `git stash -u`, which keeps what is on disk. Then begin the {operation} again."
    )
    return EccError("damaged-store", message, hint)


def config_error(root: Path) -> EccError | None:
    path = root / ".git" / "config"
    if b"\0" not in (files.read_bytes(path) or b""):
        return None
    return _damaged(
        path, f"Delete it, run `git -C {root} init` and `ecc-git init`, and name your remote again."
    )


def git_file_error(root: Path) -> EccError | None:
    """Return the error, with its repair, for a damaged HEAD, ref or config. The history is then intact."""
    folder = root / ".git"
    if not (folder / "objects").is_dir():  # before the store exists, the folder may hold local state alone
        return None
    if not re.fullmatch(rf"(ref: \S+|{_ID})\n?", files.read_text(folder / "HEAD")):
        branch = next(iter(files.names_in(folder / "logs/refs/heads")), "main")
        return _damaged(folder / "HEAD", f"Write the line `ref: refs/heads/{branch}` into it.")
    for ref in (path for path in folder.glob("refs/**/*") if path.is_file() and path.suffix != ".lock"):
        if not re.fullmatch(rf"(ref: \S+|{_ID})\n?", files.read_text(ref)):
            return _damaged(ref, _ref_repair(folder, ref.relative_to(folder).as_posix()))
    if not re.fullmatch(rf"(?:(?:#.*|\^?{_ID}(?: \S+)?)\n)*", files.read_text(folder / "packed-refs")):
        hint = "Delete it. If a branch is then missing, the last line of .git/logs/HEAD names its commit."
        return _damaged(folder / "packed-refs", hint)
    return config_error(root)


def _ref_repair(folder: Path, ref: str) -> str:
    moves = re.findall(rf"(?m)^{_ID} ({_ID}) ", files.read_text(folder / "logs" / ref))
    return f"Write the line `{moves[-1]}` into it, which is where its log ends." if moves else "Delete it."


def _damaged(path: Path, repair: str) -> EccError:
    return EccError("damaged-store", f"{path} is damaged, but no lesson is lost.", repair)


def first_found(root: Path) -> str | None:
    """Read every object that history needs, and return git's first complaint or None."""
    try:
        git.run(root, "fsck", "--no-dangling", "--no-reflogs", "--no-progress")
    except git.GitFailed as failure:
        return failure.output.partition("\n")[0]
    return None
