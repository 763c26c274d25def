"""Planning the changes to a host's files, all before the first is made, in a way that can be undone."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.setup.json_text import JsonText, Key
from ecc_git.hosts.setup.programs import read_hook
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

    def note(self, text: str) -> None:
        self.notes.append(text)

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


class Hook(NamedTuple):
    """One hook command in a settings file."""

    file: Path
    event: str
    command: str
    keys: tuple[Key, ...]  # the path to its entry in the file's JSON


def hooks_in(file: Path, settings: JsonObject) -> list[Hook]:
    return [
        Hook(file, event, handler["command"], ("hooks", event, number, "hooks", position))
        for event, groups in table(settings, "hooks").items()
        for number, group in enumerate(_items(groups))
        for position, handler in enumerate(_items(table(group).get("hooks")))
        if isinstance(table(handler).get("command"), str)
    ]


def table(settings: object, *keys: str) -> JsonObject:
    """Return the object at a path of keys, or {} if the settings hold anything else there."""
    for key in keys:
        settings = as_object(settings).get(key)
    return as_object(settings)


@contextmanager
def settings_text(path: Path) -> Iterator[str]:
    """Give the text of a settings file, and turn a failure to parse or edit it into a refusal."""
    try:
        yield (files.read_bytes(path) or b"").decode()
    except (ValueError, RecursionError) as error:
        hint = "Fix that file, then retry. Nothing was changed."
        raise EccError("bad-host-settings", f"Cannot use {path}: {error}.", hint) from None


class Editor(NamedTuple):
    """Adds edits of settings files to a plan, and notes in the receipt how to undo them byte for byte."""

    plan: Plan
    receipt: Receipt
    allows_comments: bool = False

    def set_hooks(
        self, path: Path, handlers: dict[str, JsonObject], header: JsonObject | None = None
    ) -> None:
        """Leave exactly one entry of ours for each event in `handlers`, and none for any other event.

        A file without settings gets the `header` first, and loses it when nothing else is left.
        """
        with self.editing(path) as document:
            for key, value in header.items() if header and handlers and not document.data else ():
                document.put(key, value=value)
            ours = [hook for hook in hooks_in(path, document.data) if read_hook(hook.command)]
            first = {hook.event: hook for hook in reversed(ours) if hook.event in handlers}
            for event, handler in handlers.items():
                if event in first:
                    document.put(*first[event].keys, "command", value=handler["command"])
                elif isinstance(groups := table(document.data, "hooks").get(event, []), list):
                    self.put(document, ("hooks", event, len(groups)), {"hooks": [handler]})
                else:
                    raise ValueError(f"`hooks.{event}` is not a list")
            for hook in reversed(ours):
                if hook != first.get(hook.event):
                    is_alone_in_group = len(document.get(*hook.keys[:-1])) == 1
                    self.remove(document, hook.keys[:-2] if is_alone_in_group else hook.keys)
            for key in header if header and ours and document.data == header else ():
                document.remove(key)

    def put(self, document: JsonText, keys: tuple[Key, ...], value: object) -> None:
        for depth in range(1, len(keys)):
            if document.get(*keys[:depth]) in ({}, []):
                self.receipt.empty[_dotted(keys[:depth])] = True
        document.put(*keys, value=value)

    def remove(self, document: JsonText, keys: tuple[Key, ...]) -> None:
        """Remove a value, and the containers that `put` made for it."""
        document.remove(*keys)
        parent = keys[:-1]
        if parent and not document.get(*parent) and _dotted(parent) not in self.receipt.empty:
            self.remove(document, parent)

    @contextmanager
    def editing(self, path: Path) -> Iterator[JsonText]:
        with settings_text(path) as text:
            document = JsonText(text, self.allows_comments)
            before = document.text
            yield document
        if document.text != before:
            if path.exists() and before != text:
                self.receipt.blank[self.receipt.name(path)] = text
            self.save(path, document.text, is_empty=not document.data)

    def save(self, path: Path, text: str, is_empty: bool) -> None:
        """Plan to write a file. A file that is left without settings returns to what `install` found."""
        if is_empty and self.receipt.has_made(path) and not path.is_symlink():
            self.plan.set(path, None)
            return
        if is_empty:
            text = str(self.receipt.blank.get(self.receipt.name(path), text))
        self.plan.set(path, text.encode(), files.PRIVATE)  # the host may later put keys in a new file


def _items(value: object) -> list[JsonObject]:
    return value if isinstance(value, list) else []


def _dotted(keys: tuple[Key, ...]) -> str:
    return ".".join(map(str, keys))
