"""A store on disk. Reading one whose index is fresh loads neither pygit2 nor YAML."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import local, read_head
from ecc_git.core.locks import is_held
from ecc_git.core.settings import FORMAT, read_settings
from ecc_git.store import damage, leftovers
from ecc_git.store.index import reader, tables
from ecc_git.store.index.reader import Index

if TYPE_CHECKING:
    from pygit2 import Repository

    from ecc_git.records.kind import Kinds
    from ecc_git.store.transaction import Transaction


# Wraps a long loop, given its items and what it does, to show how far it is.
Progress = Callable[[list[Any], str], Iterator[Any]]


class Store:
    def __init__(self, root: str | Path, load_kinds: Callable[[], Kinds]) -> None:
        self.root = Path(root)
        self.progress: Progress = lambda items, what: iter(items)
        self._load_kinds = load_kinds
        self._index: Index | None = None

    @cached_property
    def kinds(self) -> Kinds:
        return self._load_kinds()

    @cached_property
    def repo(self) -> Repository:
        from ecc_git.store.objects import open_repository

        return open_repository(self.root)

    @property
    def head(self) -> str | None:
        return read_head(self.root)

    @property
    def exists(self) -> bool:
        return (self.root / ".git").exists()

    def local(self, *parts: str) -> Path:
        return Path(local(self.root, *parts))

    @property
    def settings(self) -> dict[str, Any]:
        return read_settings(self.root, self.index.manifest)

    @property
    def index(self) -> Index:
        """The index of HEAD as it is now. Empty where there is no store yet."""
        if self._index is None:
            self.recover()
        if self._index is None or not self._index.is_at(self.head):
            self._index = self._fresh_index()
            check_format(self.root, self._index.manifest.get("format", FORMAT))
        return self._index

    def _fresh_index(self) -> Index:
        if not self.exists:
            return Index(tables.in_memory())
        if self.local(reader.FILE).is_file():
            index = Index(tables.connect(self.local(reader.FILE)))
            if index.is_at(self.head):
                return index
            index.db.close()
        from ecc_git.store.refresh import refresh

        with damage.reported():
            return refresh(self)

    def read(self, path: str) -> str:
        """A file at HEAD, or a team's at the commit in use."""
        folder, commit = self.root, "HEAD"
        if path.startswith(reader.TEAM):
            team, _, path = path.removeprefix(reader.TEAM).partition("/")
            folder, commit = self.local("teams", team), self.index.teams[team][0]
        return git.text(folder, "cat-file", "blob", f"{commit}:{path}")

    def use_index(self, index: Index) -> None:
        self._index = index

    def recover(self) -> None:
        """Finish or discard what a killed save left, unless a live one is at work."""
        unfinished = leftovers.exist(self.root) and os.access(self.local(), os.W_OK)
        if unfinished and not is_held(leftovers.lock_path(self.root)):
            from ecc_git.store.journal import writing

            with writing(self):
                pass

    def create(self) -> bool:
        """Make the store unless it is there. Returns whether it was made."""
        from ecc_git.store.setup import create

        return create(self)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Hold the store for one save. Nothing changes unless `commit` is called."""
        from ecc_git.store.transaction import begin

        self.create()
        with begin(self) as transaction:
            yield transaction


def check_format(root: Path | str, found: int | None) -> None:
    if found is None:
        raise EccError(
            "not-a-store",
            f"{root} is a git repository without a valid ecc-git.toml at HEAD.",
            "Name another folder with --store, or restore that file from history and commit it.",
        )
    if found > FORMAT:
        raise EccError(
            "newer-format",
            f"The store at {root} has format {found}, and this ecc-git reads up to {FORMAT}.",
            "Upgrade: `uv tool upgrade ecc-git` or `pipx upgrade ecc-git`.",
        )
