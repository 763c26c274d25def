"""The one write path: validate, then make exactly one commit or change nothing."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pygit2
from pygit2 import Tree

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.records.document import Document, parse
from ecc_git.records.problems import Invalid, Problem
from ecc_git.records.validate import MAX_FILE_BYTES, Inspection, clashes, inspect
from ecc_git.store import journal, objects, worktree
from ecc_git.store.indexed import IndexedStore
from ecc_git.store.messages import Trailer, compose
from ecc_git.store.objects import File
from ecc_git.store.refresh import Inspected, refresh
from ecc_git.text.digest import digest

FOLDER_LIMIT = 1000
_BULK = 64


@contextmanager
def begin(store: IndexedStore) -> Iterator[Transaction]:
    with journal.writing(store):
        if obstacle := store.obstacle():
            raise obstacle
        yield Transaction(store)


class Transaction:
    """The changes to the files at HEAD that the next commit will make."""

    def __init__(self, store: IndexedStore) -> None:
        self.store = store
        self.base = store.head
        self.tree = objects.tree_of(store.repo, self.base)
        self.changes: dict[str, File | None] = {}
        self._adopted: set[str] = set()
        self._unchecked: set[str] = set()
        self._added: Counter[str] = Counter()  # by folder
        self._inspected: dict[tuple[str, File], Inspection] = {}

    def file(self, path: str) -> File | None:
        return self.changes[path] if path in self.changes else objects.read(self.tree, path)

    def holds(self, folder: str) -> bool:
        return objects.lookup(self.tree, folder) is not None

    def document(self, path: str) -> Document:
        file = self.file(path)
        if file is None:
            raise EccError("not-found", f"{path} is no longer in the store.", "See `ecc-git log`.")
        if self.store.index.at(path) is None and (found := inspect(self.store.kinds, path, *file).problems):
            raise Invalid(found, "Fix the file by hand, then `ecc-git save`.")
        return parse(file.data.decode())

    def put(self, path: str, file: File | None, *, checked: bool = True) -> None:
        self._added[path.rpartition("/")[0]] += self.file(path) is None
        self.changes[path] = file
        (self._unchecked.discard if checked else self._unchecked.add)(path)

    def write(self, path: str, text: str) -> None:
        current = self.file(path)
        data = utf8.encode(text)
        self.put(path, current._replace(data=data) if current else File(data))

    def delete(self, path: str) -> None:
        self.put(path, None)

    def adopt(self, path: str) -> None:
        """Commit a file as a person left it."""
        # One byte past the limit is enough for the validators to refuse it.
        self.put(path, worktree.read_working(self.store, path, MAX_FILE_BYTES + 1))
        self._adopted.add(path)

    def path_for(self, folder: str, name: str) -> str:
        """Return where a file of this name is, or should go. A folder of a thousand files grows shards."""
        flat, sharded = f"{folder}/{name}", f"{folder}/{digest(name, length=2)}/{name}"
        if existing := next((path for path in (flat, sharded) if self.file(path)), None):
            return existing
        current = objects.lookup(self.tree, folder)
        size = self._added[folder] + (len(current) if isinstance(current, Tree) else 0)
        return flat if size < FOLDER_LIMIT else sharded

    def pending(self) -> dict[str, File | None]:
        """Return the changes that differ from HEAD. None stands for a deletion."""
        return {path: file for path, file in self.changes.items() if not objects.holds(self.tree, path, file)}

    def inspect(self, path: str, file: File) -> Inspection:
        """Validate one file, and remember the result so that the commit need not validate it again."""
        if (found := self._inspected.get((path, file))) is None:
            found = self._inspected[path, file] = inspect(self.store.kinds, path, *file)
        return found

    def validate(self) -> Inspected:
        written = [
            (path, file) for path, file in self.pending().items() if file and path not in self._unchecked
        ]
        inspected = {
            path: (file, self.inspect(path, file)) for path, file in self.store.progress(written, "Checking")
        }
        problems = [problem for _, inspection in inspected.values() for problem in inspection.problems]
        problems += self.taken_names(inspected)
        if problems:
            raise Invalid(problems)
        return inspected

    def taken_names(self, paths: Iterable[str]) -> list[Problem]:
        """Report each new file whose name some file system would confuse with an existing name."""
        added = [path for path in paths if objects.blob_at(self.tree, path) is None]
        index, places = self.store.index, filter(None, map(self.store.kinds.locate, added))
        taken = (row.path for row in index.named_any(place.id for place in places))
        return list(clashes(self.store.kinds, added, filter(self.file, taken)))

    def commit(self, subject: str, trailers: Iterable[Trailer] = (), body: str = "") -> str | None:
        """Return the new commit, or None when there was nothing to change."""
        changes = self.pending()
        if not changes:
            return None
        places = filter(None, map(self.store.kinds.locate, changes))
        records = [place.id for place in places if place.kind.searchable]
        return self.commit_onto([self.base] if self.base else [], compose(subject, body, records, trailers))

    def commit_onto(self, parents: Sequence[str], message: str) -> str:
        changes, inspected = self._ready()
        pygit2.settings.enable_fsync_gitdir(len(changes) <= _BULK)
        objects.pack_blobs(self.store.root, {file.data for file in changes.values() if file})
        tree = objects.write_tree(self.store.repo, self.tree, changes)
        commit = objects.write_commit(self.store.repo, tree, parents, message)
        self._publish(commit, changes, inspected)
        return commit

    def fast_forward(self, commit: str) -> None:
        """Move the branch to an existing commit. The pending changes must lead to that commit's tree."""
        self._publish(commit, *self._ready())

    def _ready(self) -> tuple[dict[str, File | None], Inspected]:
        inspected, changes = self.validate(), self.pending()
        self._refuse_hand_edits(changes)
        return changes, inspected

    def _publish(self, commit: str, changes: dict[str, File | None], inspected: Inspected) -> None:
        placed = {path: file for path, file in changes.items() if path not in self._adopted}
        worktree.prepare(self.store, placed)
        if len(changes) > _BULK and hasattr(os, "sync"):
            os.sync()  # once, in place of thousands of fsyncs
        pygit2.settings.enable_fsync_gitdir(True)
        ref = str(self.store.repo.references["HEAD"].target)
        deletions_first = sorted(placed, key=lambda path: placed[path] is not None)
        adopted = sorted(changes.keys() - placed.keys())
        journal.publish(self.store, journal.Journal(ref, self.base or "", commit, deletions_first, adopted))
        self.base, self.tree, self.changes = commit, objects.tree_of(self.store.repo, commit), {}
        refresh(self.store, inspected)
        objects.repack_when_due(self.store.root)

    def _refuse_hand_edits(self, changes: dict[str, File | None]) -> None:
        paths = [path for path in changes if path not in self._adopted]
        committed = {path: objects.blob_at(self.tree, path) for path in paths}
        tracked = [path for path in paths if committed[path] is not None]
        staged = worktree.staged_blobs(self.store, tracked) if tracked else {}
        for path, entry in committed.items():
            on_disk, at_head = worktree.read_working(self.store, path), objects.as_file(entry)
            edited = (on_disk and on_disk.data) != (at_head and at_head.data)
            if edited or (entry is not None and staged.get(path) != str(entry.id)):
                raise EccError(
                    "uncommitted-edit",
                    f"{path} has an uncommitted edit, which this would overwrite.",
                    f"Keep it with `ecc-git save`, or drop it with git in {self.store.root}; then retry.",
                )
        for folder in {path.rpartition("/")[0] for path in paths}:
            self._check_writable(self.store.root / folder)

    def _check_writable(self, wanted: Path) -> None:
        folder = next(folder for folder in (wanted, *wanted.parents) if folder.exists())
        if not os.access(folder, os.W_OK):
            raise PermissionError(f"{folder} is read-only")
