"""What git is about to commit, in the store or in any other repository."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files, git
from ecc_git.records.problems import Problem
from ecc_git.store import leftovers


class Staged(NamedTuple):
    path: str
    mode: int
    is_new: bool
    data: bytes | None  # None for a deletion


def _ask(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run git on the index that is being committed. `commit -a` and `commit PATH` use a temporary one."""
    index = os.environ.get("GIT_INDEX_FILE")
    git_dir = git.ask(root, "rev-parse", "--absolute-git-dir") if index else None
    ours = index and git_dir and Path(index).resolve().parent == Path(git_dir).resolve()
    env = git.environment(**({"GIT_INDEX_FILE": os.path.abspath(index)} if index and ours else {}))
    return git.run(root, *arguments, stdin=stdin, env=env)


def staged_changes(root: Path) -> list[Staged]:
    fields = git.split(_ask(root, "diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev"))
    rows = [(header.split(), path) for header, path in zip(fields[::2], fields[1::2], strict=True)]
    rows = [(header, path) for header, path in rows if header[1] != "160000" and header[4] != "U"]
    blobs = _blobs(root, [header[3] for header, _ in rows if header[4] != "D"])
    return [
        Staged(path, int(header[1], 8), header[4] == "A", None if header[4] == "D" else next(blobs))
        for header, path in rows
    ]


def staged_paths(root: Path) -> list[str]:
    return git.split(_ask(root, "ls-files", "-z"))


def _blobs(root: Path, names: list[str]) -> Iterator[bytes]:
    output, position = git.run(root, "cat-file", "--batch", stdin="\n".join([*names, ""]).encode()), 0
    for _ in names:
        start = output.index(b"\n", position) + 1
        end = start + int(output[position:start].split()[2])
        yield output[start:end]
        position = end + 1


def stale_index(root: Path, changes: list[Staged]) -> Iterator[Problem]:
    """Report a git index that would undo a save, as when the save landed while `git commit` started."""
    if leftovers.journal_path(root).exists():
        yield Problem(".git/index", 1, "a save is not finished; run `ecc-git status`, then commit again")
    unlike_disk = [change.path for change in changes if files.read_bytes(root / change.path) != change.data]
    for path in unlike_disk:
        at_head = git.ask(root, "rev-parse", "-q", "--verify", f"HEAD:{path}")
        if at_head == git.ask(root, "hash-object", "--no-filters", "--", path):
            what = "git's index is stale: it would change a file that is the same on disk and at HEAD"
            yield Problem(path, 1, f"{what}; run `git restore --staged -- {path}`")
