"""Updating the index with the files that changed since the commit that it holds."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from itertools import chain

from pygit2 import Tree

from ecc_git.core import files
from ecc_git.core.locks import Lock
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault
from ecc_git.records.validate import Inspection, inspect
from ecc_git.store import objects, team_files
from ecc_git.store.index import guard_table, reader, tables, writer
from ecc_git.store.index.reader import Index
from ecc_git.store.objects import File
from ecc_git.store.repository import Repository, check_format

# Files that a transaction has just validated, so that they are not parsed twice.
Inspected = Mapping[str, tuple[File, Inspection]]


def refresh(store: Repository, inspected: Inspected | None = None) -> Index:
    manifest = manifest_at_head(store)
    if store.head:
        try:
            with Lock(store.local("index.lock"), wait=600):
                index = _update(store, _open(store), manifest, inspected or {})
                guard_table.write(index, store.local("guards.json"))
                return index
        except (OSError, sqlite3.OperationalError):
            pass  # a read-only or full disk: the store can still be read, slowly
    return _update(store, tables.in_memory(), manifest, {})


def manifest_at_head(store: Repository) -> dict[str, object]:
    """Return the shared settings. Refuse a repository that is no store, before anything is written there."""
    if not store.exists or (store.repo.head_is_unborn and not store.head):
        return {}
    file = objects.read(objects.tree_of(store.repo, store.head), MANIFEST)
    try:
        manifest = read_manifest(file.data) if file else {}
    except Fault:
        return {}  # `status` names it, like any other invalid file
    check_format(store.root, manifest.get("format"))
    return manifest


def _open(store: Repository) -> sqlite3.Connection:
    path = store.local(reader.FILE)
    if path.exists():
        db = tables.connect(path)
        head = reader.read_meta(db).get("head")
        if head and head in store.repo:
            return db
        db.close()
    for name in (path, f"{path}-journal"):
        files.remove(name)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, files.PRIVATE))
    db = tables.connect(path)
    tables.create(db)
    return db


def _update(
    store: Repository, db: sqlite3.Connection, manifest: dict[str, object], inspected: Inspected
) -> Index:
    head, held = store.reread_head(), reader.read_meta(db).get("head")
    old, new = (objects.tree_of(store.repo, commit) if commit else None for commit in (held, head))
    meta = {"head": head or "", "manifest": json.dumps(manifest), "teams": team_files.state(store)}
    inherited = team_files.changes(store, reader.read_meta(db).get("teams", "{}"), meta["teams"])
    writer.update(db, store.kinds, chain(changes(store, old, new, inspected), inherited), meta)
    return Index(db)


def changes(
    store: Repository, old: Tree | None, new: Tree | None, inspected: Inspected
) -> Iterator[tuple[str, Inspection | None]]:
    for path in store.progress(list(objects.changed_paths(old, new)), "Indexing"):
        if path in inspected and objects.holds(new, path, inspected[path][0]):
            yield path, inspected[path][1]
        else:
            file = objects.read(new, path)
            yield path, inspect(store.kinds, path, *file) if file else None
