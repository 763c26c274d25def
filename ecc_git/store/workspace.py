"""A store as one project sees it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.sessions.checkouts import known_ids
from ecc_git.sessions.project import Project
from ecc_git.store.index.reader import Index, Row
from ecc_git.store.store import Store

if TYPE_CHECKING:
    from ecc_git.store.transaction import Transaction


class Workspace:
    def __init__(self, store: Store, project: Project) -> None:
        self.store = store
        self.project = project

    @property
    def index(self) -> Index:
        return self.store.index

    @cached_property
    def project_ids(self) -> list[str]:
        return known_ids(self.store.root, self.project)

    @property
    def scopes(self) -> list[str]:
        return self.index.scopes(self.project_ids)

    @property
    def reach(self) -> list[str]:
        """Every scope that applies here: the person's own scopes, then the teams' read-only scopes."""
        return self.index.with_teams(self.scopes)

    def inherited(self, record_id: str) -> Row | None:
        """Return a team's record with this id that applies here."""
        rows = (row for row in self.index.named(record_id, teams_too=True) if row.team)
        return next((row for row in rows if row.scope in self.reach), None)

    def scope_for(self, choice: str | None) -> str:
        """Return the scope that `--scope project|global` writes to."""
        if choice == "project" and self.project.id == GLOBAL:
            hint = "Run it inside a git repository, or use --scope global."
            raise EccError("no-project", "This folder is not in a project.", hint)
        return GLOBAL if choice == GLOBAL else self.project.id

    def scopes_for(self, choice: str | None) -> list[str]:
        """Return the scopes that `--scope` reads."""
        if choice in (None, "all"):
            return self.scopes
        if self.scope_for(choice) == GLOBAL:
            return [GLOBAL]
        return self.scopes[: self.scopes.index(GLOBAL)]

    @contextmanager
    def transaction(self, scope: str) -> Iterator[Transaction]:
        """Begin a save that may add records to `scope`, and describe the project if it is new."""
        from ecc_git.store.projects import register

        with self.store.transaction() as transaction:
            if scope != GLOBAL:
                register(transaction, self.project)
            yield transaction

    @contextmanager
    def rehearsing(self) -> Iterator[Workspace]:
        """Yield an empty temporary store, since a dry run must not create the real store."""
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            empty = Store(Path(scratch, "store"), lambda: self.store.kinds)
            empty.create()
            yield Workspace(empty, self.project)

    def find(self, record_id: str, kind: str | None = None, choice: str | None = None) -> Row:
        """Return the record that this project sees under an id, or else the only one with that id."""
        scopes = self.scopes_for(choice)
        rows = [row for row in self.named(record_id) if kind in (None, row.kind)]
        if near := [row for row in rows if row.scope in scopes]:
            return min(near, key=lambda row: (scopes.index(row.scope), row.kind != "instinct"))
        if team_row := self.inherited(record_id):
            hint = f"Mute it with `ecc-git team mute {record_id}`, or add your own under the same id."
            raise EccError("read-only", f"{record_id} belongs to the team {team_row.team}.", hint)
        if len(rows) == 1 and choice is None:
            return rows[0]
        if rows:
            hint = "Run it in that project, or with another --scope: " + ", ".join(row.path for row in rows)
            raise EccError("not-found", f"{record_id} is in another scope.", hint)
        hint = "`ecc-git search WORDS` finds one, and `ecc-git log ID` tells whether it was removed."
        if kind and record_id and (longer := self.index.starting_with(record_id, kind, limit=3)):
            hint = f"Give the whole id, such as {' or '.join(dict.fromkeys(row.id for row in longer))}."
        raise EccError("not-found", f"No {kind or 'record'} has the id {record_id}.", hint)

    def named(self, record_id: str) -> list[Row]:
        """Return the records with this id, invalid ones too, so that they can be shown and removed."""
        rows = self.index.named(record_id)
        invalid = (path for path, _, _ in self.index.problems() if record_id in path and ":" not in path)
        for path in dict.fromkeys(invalid):
            if (place := self.store.kinds.locate(path)) and place.id == record_id:
                kind, scope, _ = place
                rows.append(Row(path, kind.name, scope, record_id, "", "", "", "", 0, None, 0, "{}"))
        return rows

    def scope_name(self, scope: str) -> str:
        if scope == self.project.id:
            return self.project.name
        described = self.index.find("project", scope, [scope])
        return described.text if described else scope
