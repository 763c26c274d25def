"""Changing files outside the store in step with a commit of the store.

A plan is saved before that commit and carried out after it, so that a later command can finish it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecc_git.core import files, git, utf8
from ecc_git.core.locks import Lock, is_held
from ecc_git.kinds.skills.edit import Patch, note_placement, read_text
from ecc_git.records.merge import merge
from ecc_git.store.messages import compose
from ecc_git.store.store import Store

_PLAN = "outside.json"
_HAS_OWN_CHANGES = "since it has uncommitted changes of yours"


class Outside:
    """The pending changes to files outside the store, and notes for the person on how they went."""

    def __init__(self, store: Store, commit: bool = True) -> None:
        self.store = store
        self.commit = commit
        self.texts: dict[str, tuple[str, str]] = {}  # by file: its text before and after
        self.placed: list[tuple[str, str, Patch | None]] = []
        self.notes: list[str] = []

    def read(self, file: Path) -> str | None:
        return self.texts[str(file)][1] if str(file) in self.texts else read_text(file)

    def write(self, file: Path, text: str, record: str, patch: Patch | None) -> None:
        before = self.texts[str(file)][0] if str(file) in self.texts else read_text(file) or ""
        self.texts[str(file)] = before, text
        self.placed.append((record, str(file), patch))

    def write_down(self, subject: str) -> None:
        """Save the plan. Call this just before the store's commit."""
        for file, (before, after) in self.texts.items():
            if before != after and not os.access(os.path.dirname(os.path.realpath(file)), os.W_OK):
                raise PermissionError(f"{file} is read-only")
        plan = {
            "subject": compose(subject, "", [], []).strip(),
            "placed": self.placed,
            "records": {record: patch is not None for record, _, patch in self.placed},
            "texts": {file: [*texts, self._obstacle(Path(file))] for file, texts in self.texts.items()},
        }
        if self.placed:
            files.write_state(self.store.local(_PLAN), plan, sync=True)

    def _obstacle(self, file: Path) -> str | None:
        """Return why the file cannot be committed, or None if it can. An empty reason is not reported."""
        real = file.resolve()
        state = git.ask(
            real.parent, "--literal-pathspecs", "status", "--porcelain", "--ignored", "-uall", "--", real.name
        )
        if state is None or state.startswith("!!"):
            return ""
        if not self.commit:
            return "as you asked"
        return _HAS_OWN_CHANGES if state else None


@contextmanager
def changing(store: Store, commit: bool = True) -> Iterator[Outside]:
    """Collect changes, and carry out their plan at the end. Enter this before the store's transaction."""
    store.create()
    with Lock(store.local("outside.lock")):
        outside = Outside(store, commit)
        outside.notes += _carry_out(store)
        try:
            yield outside
        finally:
            outside.notes += _carry_out(store)


def finish_interrupted(store: Store) -> list[str]:
    if is_held(store.local("outside.lock")):
        return []
    with changing(store) as outside:
        return outside.notes


def _carry_out(store: Store) -> list[str]:
    """Carry out the saved plan if the store's commit was made, discard it, and return notes."""
    plan, notes = files.read_state(store.local(_PLAN)), []
    if plan and all(bool(store.index.at(record)) == exists for record, exists in plan["records"].items()):
        for file, (before, after, obstacle) in plan["texts"].items():
            notes += _change(Path(file), before, after, obstacle, plan["subject"]) if before != after else []
        for record, file, patch in plan["placed"]:
            note_placement(store, record, Path(file), patch and Patch(*patch))
    files.remove(store.local(_PLAN))
    return notes


def _change(file: Path, before: str, after: str, obstacle: str | None, subject: str) -> list[str]:
    current = read_text(file) or ""
    merged = merge(utf8.encode_exactly(before), utf8.encode_exactly(current), utf8.encode_exactly(after))
    if not merged.clean:
        return [f"{file} changed meanwhile, and was left alone. `ecc-git skill reapply` settles it."]
    try:
        files.replace(file, merged.data)
    except OSError as error:
        return [f"{file} cannot be written: {error.strerror}. `ecc-git skill reapply` tries again."]
    if obstacle is None:
        obstacle = _commit(file.resolve(), subject) if current in (before, after) else _HAS_OWN_CHANGES
    return [f"{file} is changed but not committed in its repository, {obstacle}."] if obstacle else []


def _commit(file: Path, subject: str) -> str:
    """Commit only this file, through git so that hooks and signing run. Return why that failed, if so."""
    if reason := git.why_no_commit(file.parent):
        return f"since {reason}"
    try:
        if git.ask(file.parent, "--literal-pathspecs", "status", "--porcelain", "--", file.name):
            git.run(file.parent, "commit", "-q", "-m", subject, "--only", "--", f":(literal){file.name}")
    except git.GitFailed as error:
        return f"since git refused: {error.output[-500:].rstrip('.') or 'a hook failed'}"
    return ""
