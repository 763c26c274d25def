"""Updating the index with the files that changed since it was built, the person's own and the teams'."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import pygit2
from pygit2 import Tree
from pygit2.enums import RepositoryOpenFlag

from ecc_git.core import files
from ecc_git.core.locks import Lock
from ecc_git.core.settings import UNREADABLE
from ecc_git.records.document import Document
from ecc_git.records.kind import Entry, Kind
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault
from ecc_git.records.validate import Inspection, inspect
from ecc_git.store import objects, teams
from ecc_git.store.index import reader, tables, writer
from ecc_git.store.index.reader import Index, team_path, team_scope
from ecc_git.store.objects import File
from ecc_git.store.repository import Repository, check_format
from ecc_git.store.tool_table import write_tool_table

# Files that a transaction has just validated, so that they are not parsed twice.
Inspected = Mapping[str, tuple[File, Inspection]]
Change = tuple[str, Inspection | None]  # a path, and its file unless that is gone
Subscription = tuple[str, list[str]]  # a team's commit, and its muted ids


def _team_changes(store: Repository, name: str, old: Subscription, new: Subscription) -> Iterator[Change]:
    (old_commit, old_muted), (new_commit, new_muted) = old, new
    repo = pygit2.Repository(teams.clone_of(store, name), RepositoryOpenFlag.NO_SEARCH)
    old_tree, new_tree = objects.tree_of(repo, old_commit), objects.tree_of(repo, new_commit)
    paths = set(objects.changed_paths(old_tree, new_tree))
    if toggled := {*old_muted} ^ {*new_muted}:
        every_path = objects.changed_paths(None, new_tree)
        paths |= {path for path in every_path if path.rpartition("/")[2][:-3] in toggled}
    for path in sorted(paths):
        file, place = objects.read(new_tree, path), store.kinds.locate(path)
        if file and place and place.id not in new_muted:
            yield team_path(name, path), _stamped(name, inspect(store.kinds, path, *file))
        else:
            yield team_path(name, path), None


def _changes_of_teams(store: Repository, index: Index) -> tuple[list[Change], dict[str, Subscription]]:
    """Return the changes of all teams, and what the index then holds of each.

    A team whose clone is lost or damaged leaves the index, until `team update` fetches it again.
    """
    wanted = {name: (team.commit, list(team.muted)) for name, team in teams.all_teams(store).items()}
    held = {name: (commit, muted) for name, (commit, muted) in index.teams.items()}
    found: list[Change] = []
    for name in held | wanted:
        if name in wanted and held.get(name) != wanted[name]:
            try:
                found += list(_team_changes(store, name, held.get(name, ("", [])), wanted[name]))
            except (KeyError, ValueError, OSError, pygit2.GitError):
                del wanted[name]
        if name not in wanted:
            found += [(path, None) for path in index.paths_of_team(name)]
    return found, wanted


def _stamped(team: str, inspection: Inspection) -> Inspection:
    place, document, problems = inspection
    renamed = [problem._replace(path=team_path(team, problem.path)) for problem in problems]
    if place is None or not place.kind.inherited:
        return Inspection(None, None, renamed)
    place = place._replace(kind=_stamped_kind(place.kind, team), scope=team_scope(team, place.scope))
    return Inspection(place, document, renamed)


def _stamped_kind(kind: Kind, team: str) -> Kind:
    def describe(document: Document) -> Entry:
        entry = kind.describe(document)
        data = {key: value for key, value in entry.data.items() if key not in ("promoted_from", "guard")}
        return replace(entry, origin="team", data=data | {"team": team, "decays": False})

    return replace(kind, describe=describe)


def refresh(store: Repository, inspected: Inspected | None = None) -> Index:
    manifest = manifest_at_head(store)
    if store.head:
        # On a read-only or full disk the store can still be read, slowly, through an index in memory.
        with suppress(OSError, sqlite3.OperationalError), Lock(store.local("index.lock"), wait=600):
            try:
                index = _update(store, _open(store), manifest, inspected or {})
            except sqlite3.DatabaseError as error:
                if not tables.is_damage(error):
                    raise
                tables.discard(store.local(reader.FILE))
                index = _update(store, _open(store), manifest, inspected or {})
            reader.seal(store.local(reader.FILE))
            write_tool_table(index, store.local("guards.json"))
            return index
    return _update(store, tables.in_memory(), manifest, {})


def manifest_at_head(store: Repository) -> dict[str, object]:
    """Return the shared settings. Refuse a repository that is no store, before anything is written there."""
    if not store.exists or (store.repo.head_is_unborn and not store.head):
        return {}
    file = objects.read(objects.tree_of(store.repo, store.head), MANIFEST)
    try:
        manifest = read_manifest(file.data) if file else {}
    except Fault as fault:
        return {UNREADABLE: f"{store.root / MANIFEST}:{fault.line}: the committed file cannot be read"}
    check_format(store.root, manifest.get("format"))
    return manifest


def _open(store: Repository) -> sqlite3.Connection:
    path = store.local(reader.FILE)
    if path.exists():
        was_sealed, db = reader.is_sealed(path), tables.connect(path)
        head = reader.read_meta(db).get("head")
        if head and head in store.repo and (was_sealed or tables.is_intact(db)):
            return db
        db.close()
    tables.discard(path)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, files.PRIVATE))
    db = tables.connect(path)
    tables.create(db)
    return db


def _update(
    store: Repository, db: sqlite3.Connection, manifest: dict[str, object], inspected: Inspected
) -> Index:
    head, held = store.reread_head(), reader.read_meta(db)
    old, new = (objects.tree_of(store.repo, one) if one else None for one in (held.get("head"), head))
    inherited, subscribed = _changes_of_teams(store, Index(db))
    meta = {"head": head or "", "manifest": json.dumps(manifest), "teams": json.dumps(subscribed)}
    writer.update(db, store.kinds, chain(changes(store, old, new, inspected), inherited), meta)
    return Index(db)


def changes(store: Repository, old: Tree | None, new: Tree | None, inspected: Inspected) -> Iterator[Change]:
    for path in store.progress(list(objects.changed_paths(old, new)), "Indexing"):
        if path in inspected and objects.holds(new, path, inspected[path][0]):
            yield path, inspected[path][1]
        else:
            file = objects.read(new, path)
            yield path, inspect(store.kinds, path, *file) if file else None
