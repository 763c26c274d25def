"""The changes that an install makes to a host's files. All are worked out before the first is made."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files
from ecc_git.sessions.rows import as_object


class Change(NamedTuple):
    path: Path
    old: bytes | None
    new: bytes | None
    mode: int

    @property
    def action(self) -> str:
        return "remove" if self.new is None else "create" if self.old is None else "update"


class Plan:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.notes: list[str] = []
        self.spare_folders: list[Path] = []  # removed if they end up empty

    def set(self, path: Path, new: bytes | None, mode: int = 0o666) -> None:
        old = files.read_bytes(path)
        if old != new:
            self.changes.append(Change(path, old, new, mode))

    def carry_out(self) -> None:
        """Write the changes. If a file cannot be written, restore the files that were written before it."""
        missing = [folder for c in self.changes for folder in c.path.parents if not os.path.lexists(folder)]
        done: list[Change] = []
        try:
            for change in self.changes:
                _write(change.path, change.new, change.mode)
                done.append(change)
        except BaseException:
            for change in reversed(done):
                _write(change.path, change.old, change.mode)
            _remove_if_empty(missing)
            raise
        _remove_if_empty(self.spare_folders)


class Receipt:
    """What `install` found and wrote, which `uninstall` needs. Paths are relative to the host's folder."""

    def __init__(self, path: Path) -> None:
        self._folder = path.parent
        saved = files.read_state(path)
        self.texts = as_object(saved.get("texts"))  # the digest of each command or skill file written
        self.made = as_object(saved.get("made"))  # the files and folders that did not exist before
        self.blank = as_object(saved.get("blank"))  # the former text of settings files that were blank
        self.empty = as_object(saved.get("empty"))  # the JSON containers that existed, but were empty

    def name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._folder)).as_posix()

    def note_missing(self, path: Path) -> None:
        self.made |= {self.name(p): True for p in (path, *path.parents) if not os.path.lexists(p)}

    def has_made(self, path: Path) -> bool:
        return self.name(path) in self.made

    def encode(self) -> bytes:
        state = {"texts": self.texts, "made": self.made, "blank": self.blank, "empty": self.empty}
        return json.dumps(state, indent=1, sort_keys=True).encode() + b"\n"


def _write(path: Path, data: bytes | None, mode: int) -> None:
    if data is None:
        files.remove(path)
    else:
        files.replace(path, data, mode)


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in sorted(set(folders), reverse=True):
        with suppress(OSError):
            folder.rmdir()
