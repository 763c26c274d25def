"""The studied code as it was at one revision. The studied repository is only ever read.

A clean tree is named by its commit. Anything else is named `uncommitted:<hash>`, and for each file that
differs from the commit this machine keeps a short hash of every line. That is enough to check a citation and
to follow it, and no text is kept: such a file may well be a `.env`.
"""

import hashlib
import json
import os
import re
from functools import cached_property
from pathlib import Path

from ecc_git.core import files, git, locations
from ecc_git.core.errors import EccError

UNCOMMITTED = "uncommitted:"
FIXED = rf"(?:{UNCOMMITTED})?[0-9a-fA-F]{{7,64}}"
_LARGEST_KEPT = 2 * 2**20
_HASH_BYTES = 4
_MOST_FILES = 20_000
_DEPENDENCIES = {"node_modules", "__pycache__", "venv", "site-packages"}


def is_fixed(revision: str) -> bool:
    """Return whether a revision is a hash, which unlike a branch or a tag always names the same code."""
    return bool(re.fullmatch(FIXED, revision))


def short(revision: str) -> str:
    return revision if revision.startswith(UNCOMMITTED) else revision[:12]


def pin(root: Path) -> str:
    """Return a revision for the project as it is now, saving the line hashes of uncommitted files."""
    if not root.is_dir():
        raise EccError("not-found", f"{root} is not a folder.", "Run this inside the project to study.")
    commit = git.ask(root, "rev-parse", "-q", "--verify", "HEAD^{commit}")
    differing = {
        name: _save_line_hashes(root / name) for name in (_differing(root) if commit else _present(root))
    }
    if commit and not differing:
        return commit
    manifest = json.dumps({"commit": commit, "files": differing}, sort_keys=True).encode()
    digest = hashlib.sha256(manifest).hexdigest()[:12]
    files.replace(_state(f"{digest}.json"), manifest, files.PRIVATE, sync=False)
    return UNCOMMITTED + digest


def fixed_or_pinned(revision: str, root: Path) -> str:
    """Return a ledger's revision, or a new pin if it has none, as an imported ledger may."""
    return revision if is_fixed(revision) else pin(root)


class Code:
    """The files of a project as they are now."""

    pinned = False

    def __init__(self, root: Path) -> None:
        self.root = root
        self._lines: dict[str, list[bytes] | None] = {}

    @cached_property
    def names(self) -> set[str]:
        return {name for name in _present(self.root) if os.path.isfile(self.root / name)}

    def lines(self, name: str) -> list[bytes] | None:
        """Return a hash of each line of a file, or None if there is no such file."""
        if name not in self._lines:
            self._lines[name] = None if name.startswith("/") or ".." in name.split("/") else self._read(name)
        return self._lines[name]

    def _read(self, name: str) -> list[bytes] | None:
        try:
            return _line_hashes((self.root / name).read_bytes()) if (self.root / name).is_file() else None
        except (OSError, ValueError):
            return None


class _Pinned(Code):
    pinned = True

    def __init__(self, root: Path, commit: str | None, differing: dict[str, str | None]) -> None:
        super().__init__(root)
        self.commit = commit
        self.differing = differing

    @cached_property
    def _tree(self) -> dict[str, tuple[str, str]]:
        """Map each path in the commit to its mode and object id."""
        listed = git.split(git.run(self.root, "ls-tree", "-rz", self.commit)) if self.commit else []
        entries = (entry.split("\t", 1) for entry in listed)
        return {name: (facts.split()[0], facts.split()[2]) for facts, name in entries}

    @cached_property
    def names(self) -> set[str]:
        return {name for name in (*self._tree, *self.differing) if self.differing.get(name, "") is not None}

    def _read(self, name: str) -> list[bytes] | None:
        if name in self.differing:
            if (kept := self.differing[name]) is None:
                return None
            return _saved_line_hashes(kept) if kept.isalnum() else super()._read(name)
        mode, blob = self._tree.get(name, ("", ""))
        if mode.startswith("100"):
            return _line_hashes(git.run(self.root, "cat-file", "blob", blob))
        for parent in Path(name).parents:
            mode_above, commit = self._tree.get(parent.as_posix(), ("", ""))
            if mode_above == "160000":
                return at(self.root / parent, commit)._read(Path(name).relative_to(parent).as_posix())
        # No revision holds an ignored file or what a link points to, so those are read as they are now.
        if mode or (os.path.isfile(self.root / name) and self._is_ignored(name)):
            return super()._read(name)
        return None

    def _is_ignored(self, name: str) -> bool:
        if self.commit:
            return git.ask(self.root, "check-ignore", "--", name) is not None
        return any(map(_is_skipped, name.split("/")[:-1]))


def at(root: Path, revision: str) -> Code:
    """Return the code at a revision. If this machine lacks it, return the working tree, not `pinned`."""
    commit: str | None = revision
    differing = {}
    if not is_fixed(revision):
        return Code(root)
    if revision.startswith(UNCOMMITTED):
        manifest = files.read_state(_state(f"{revision.removeprefix(UNCOMMITTED)}.json"))
        if not manifest:
            return Code(root)
        commit, differing = manifest["commit"], manifest["files"]
    if commit and not git.ask(root, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}"):
        return Code(root)
    return _Pinned(root, commit, differing)


def _differing(root: Path) -> list[str]:
    # `git diff` may rewrite the index to refresh it. `git status` does not, with optional locks off.
    prefix = git.ask(root, "rev-parse", "--show-prefix") or ""
    flags = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    return [entry[3:].removeprefix(prefix) for entry in git.split(git.run(root, "status", *flags, "--", "."))]


def _present(root: Path) -> list[str]:
    try:
        if listed := git.split(git.run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")):
            return listed
    except git.GitFailed:
        pass
    found: list[str] = []
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if not _is_skipped(name)]
        found += [Path(folder, name).relative_to(root).as_posix() for name in names]
        if len(found) > _MOST_FILES:
            message = f"{root} is no git repository and holds more than {_MOST_FILES:,} files."
            raise EccError(
                "too-large", message, "Study from the project's own folder, or run `git init` there."
            )
    return found


def _is_skipped(folder: str) -> bool:
    return folder.startswith(".") or folder in _DEPENDENCIES


def _save_line_hashes(path: Path) -> str | None:
    """Save the line hashes and return their key, a reason if it has none, or None if absent."""
    try:
        if not path.is_file():
            return None
        if path.is_symlink() or path.stat().st_size > _LARGEST_KEPT:
            return f"{path.stat().st_size} bytes"
        data = path.read_bytes()
    except OSError:
        return "not readable"
    digest = hashlib.sha256(data).hexdigest()
    if not os.path.exists(_state(f"{digest}.lines")):
        files.replace(_state(f"{digest}.lines"), b"".join(_line_hashes(data)), files.PRIVATE, sync=False)
    return digest


def _saved_line_hashes(digest: str) -> list[bytes] | None:
    data = files.read_bytes(_state(f"{digest}.lines"))
    return None if data is None else [data[n : n + _HASH_BYTES] for n in range(0, len(data), _HASH_BYTES)]


def _line_hashes(data: bytes) -> list[bytes]:
    return [hashlib.blake2s(line, digest_size=_HASH_BYTES).digest() for line in data.splitlines()]


def _state(name: str) -> str:
    return os.path.join(locations.xdg_folder("XDG_STATE_HOME", ".local", "state"), "ecc-git", "studied", name)
