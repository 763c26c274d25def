"""Changing files outside the store in step with a commit of the store.

The plan is written down before that commit and carried out after it, so the next command can finish it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ecc_git.core import files, git
from ecc_git.core.locks import Lock, is_held
from ecc_git.kinds.skills.edit import note_placement, read_text
from ecc_git.kinds.skills.patch import Patch
from ecc_git.records.merge import merge
from ecc_git.store.messages import compose
from ecc_git.store.store import Store

PLAN = "outside.json"
_YOURS = "since it has uncommitted changes of yours"


class Outside:
    def __init__(self, store: Store, commit: bool = True) -> None:
        self.store = store
        self.commit = commit
        self.texts: dict[str, tuple[str, str]] = {}  # by file: as it is, and as it shall be
        self.placed: list[tuple[str, str, Patch | None]] = []
        self.notes: list[str] = []

    def read(self, file: Path) -> str | None:
        return self.texts[str(file)][1] if str(file) in self.texts else read_text(file)

    def write(self, file: Path, text: str, record: str, patch: Patch | None) -> None:
        before = self.texts[str(file)][0] if str(file) in self.texts else read_text(file) or ""
        self.texts[str(file)] = before, text
        self.placed.append((record, str(file), patch))

    def write_down(self, subject: str) -> None:
        """Call it just before the store's commit."""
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
            files.write_state(self.store.local(PLAN), plan, sync=True)

    def _obstacle(self, file: Path) -> str | None:
        """None if the file can be committed; empty if there is nothing to say about not doing so."""
        real = file.resolve()
        state = git.ask(
            real.parent, "--literal-pathspecs", "status", "--porcelain", "--ignored", "-uall", "--", real.name
        )
        if state is None or state.startswith("!!"):
            return ""
        if not self.commit:
            return "as you asked"
        return _YOURS if state else None


@contextmanager
def changing(store: Store, commit: bool = True) -> Iterator[Outside]:
    """Take it before the store's transaction."""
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
    plan, notes = files.read_state(store.local(PLAN)), []
    if plan and all(
        (store.index.at(record) is not None) == there for record, there in plan["records"].items()
    ):
        for file, (before, after, obstacle) in plan["texts"].items():
            notes += _change(Path(file), before, after, obstacle, plan) if before != after else []
        for record, file, patch in plan["placed"]:
            note_placement(store, record, Path(file), patch and Patch(*patch))
    files.remove(store.local(PLAN))
    return notes


def _change(file: Path, before: str, after: str, obstacle: str | None, plan: dict[str, Any]) -> list[str]:
    current = read_text(file) or ""
    base, ours, theirs = (text.encode(errors="surrogateescape") for text in (before, current, after))
    merged = merge(base, ours, theirs)
    if not merged.clean:
        return [f"{file} changed meanwhile, and was left alone. `ecc-git skill reapply` settles it."]
    try:
        files.replace(file, merged.data)
    except OSError as error:
        return [f"{file} cannot be written: {error.strerror}. `ecc-git skill reapply` tries again."]
    if obstacle is None:
        obstacle = _commit(file.resolve(), plan["subject"]) if current in (before, after) else _YOURS
    return [f"{file} is changed but not committed in its repository, {obstacle}."] if obstacle else []


def _commit(file: Path, subject: str) -> str:
    """Through the git program, so that the repository's hooks and signing run. What else is staged stays."""
    try:
        if git.ask(file.parent, "--literal-pathspecs", "status", "--porcelain", "--", file.name):
            git.run(file.parent, "commit", "-q", "-m", subject, "--only", "--", f":(literal){file.name}")
    except git.GitFailed as error:
        return f"since git refused: {error.output[-500:].rstrip('.') or 'a hook failed'}"
    return ""
