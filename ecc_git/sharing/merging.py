"""Merging another clone's commit into a transaction. Either order gives the same tree."""

from typing import NamedTuple

from pygit2 import Tree

from ecc_git import files
from ecc_git.locations import GLOBAL, scope_folder
from ecc_git.records.conflict import render_conflict
from ecc_git.records.kind import Place
from ecc_git.records.merge import merge
from ecc_git.records.problems import Problem
from ecc_git.store import objects
from ecc_git.store.objects import File
from ecc_git.store.transaction import Transaction
from ecc_git.text.digest import digest

SET_ASIDE = "set-aside"


class Outcome(NamedTuple):
    conflicts: list[str]
    set_aside: list[Problem]


def merge_trees(
    transaction: Transaction, base: Tree | None, theirs: Tree, *, deletions: bool = True
) -> Outcome:
    merger = _Merger(transaction, base, theirs)
    paths = list(objects.changed_paths(base, theirs))
    units: set[tuple[str, ...]] = set()
    for path in transaction.store.progress(paths, "Merging"):
        if deletions or objects.read(theirs, path):
            if unit := merger.kinds.unit_of(path):
                units.add(unit)
            else:
                merger.take(path)
    for unit in sorted(units):
        merger.take_unit(unit)
    for path, was, edited, remover in merger.edits_of_the_removed:
        merger.follow(path, was, edited, remover)
    return merger.outcome


class _Merger:
    def __init__(self, transaction: Transaction, base: Tree | None, theirs: Tree) -> None:
        self.transaction = transaction
        self.kinds = transaction.store.kinds
        self.base = base
        self.theirs = theirs
        self.outcome = Outcome([], [])
        self.edits_of_the_removed: list[tuple[str, File, File, Tree | None]] = []

    def take(self, path: str) -> None:
        was, ours, theirs = (
            objects.read(self.base, path),
            self.transaction.file(path),
            objects.read(self.theirs, path),
        )
        if ours == theirs or (theirs and not self.is_valid(path, theirs)):
            return
        if was and ours != was and not (ours and theirs):  # a removal holds
            self.transaction.delete(path)
            self.edits_of_the_removed.append(
                (path, was, ours or theirs or was, self.theirs if ours else self.transaction.tree)
            )
        elif theirs and ours and ours != was:
            self.combine(path, was, ours, theirs)
        elif theirs and not was and (twin := self.twin_of(path)):
            ours = self.transaction.file(twin) or theirs
            self.transaction.delete(twin)
            self.combine(min(path, twin), None, ours, theirs)
        else:
            self.transaction.put(path, theirs)

    def take_unit(self, paths: tuple[str, ...]) -> None:
        """Files that only make sense together all come from one side."""
        was = [objects.read(self.base, path) for path in paths]
        ours = [self.transaction.file(path) for path in paths]
        theirs = [objects.read(self.theirs, path) for path in paths]
        arriving = zip(paths, theirs, strict=True)
        if ours == theirs or not all(self.is_valid(path, file) for path, file in arriving if file):
            return
        kept = theirs
        if ours != was:
            kept, other = sorted((ours, theirs), key=_precedence)
            self.keep_unit_for_review({p: file.data for p, file in zip(paths, other, strict=True) if file})
        for path, file in zip(paths, kept, strict=True):
            self.transaction.put(path, file)

    def keep_unit_for_review(self, versions: dict[str, bytes]) -> None:
        """The records' names start alike, which makes them one question."""
        self.outcome.conflicts.append(next(iter(versions)))
        texts = [render_conflict(path, data.decode(errors="replace")) for path, data in versions.items()]
        start = f"{self.conflicts_folder(next(iter(versions)))}/{digest(*texts)}"
        records = {f"{start}-{number}.md": text for number, text in enumerate(texts, 1)}
        if not any(self.transaction.inspect(p, File(text.encode())).problems for p, text in records.items()):
            for record, text in records.items():
                self.transaction.write(record, text)

    def conflicts_folder(self, path: str) -> str:
        place = self.kinds.locate(path)
        return f"{scope_folder(place.scope if place else GLOBAL)}/conflicts"

    def is_valid(self, path: str, file: File) -> bool:
        problems = self.transaction.inspect(path, file).problems
        if problems:
            self.outcome.set_aside.append(problems[0])
            files.replace(self.transaction.store.local(SET_ASIDE, digest(path)), file.data, files.PRIVATE)
        return not problems

    def twin_of(self, path: str) -> str | None:
        """Our record of the same id, in a shard or in other letter case."""
        place = self.kinds.locate(path)
        rows = self.transaction.store.index.named(place.id) if place else []
        same = (row.path for row in rows if place and (row.kind, row.scope) == (place.kind.name, place.scope))
        return next((other for other in same if other != path and not objects.read(self.base, other)), None)

    def combine(self, path: str, was: File | None, ours: File, theirs: File) -> None:
        place = self.kinds.locate(path)
        rules = place.kind.merge_rules if place else {}
        mode = (
            theirs.mode
            if was and ours.mode == was.mode
            else ours.mode
            if was
            else max(ours.mode, theirs.mode)
        )
        pairs = ((ours, theirs), (theirs, ours))
        versions = {
            merge(was.data if was else b"", a.data, b.data, rules, favour_ours=True).data for a, b in pairs
        }
        if any(self.transaction.inspect(path, File(data, mode)).problems for data in versions):
            versions = {ours.data, theirs.data}
        # Never by the clocks of two machines; by the bytes, so that both pick the same.
        kept, *others = sorted(
            versions, key=lambda data: (bool(self.transaction.inspect(path, File(data)).problems), data)
        )
        self.transaction.put(path, File(kept, mode))
        for other in others:
            self.keep_for_review(path, other)

    def follow(self, path: str, was: File, edited: File, remover: Tree | None) -> None:
        """One side edited what the other removed. If it was promoted or moved, the edit goes with it."""
        place = self.kinds.locate(path)
        added = (
            other for other in objects.changed_paths(self.base, remover) if not objects.read(self.base, other)
        )
        moved = next(
            (other for other in added if place and _is_same_record(place, self.kinds.locate(other))), None
        )
        current = self.transaction.file(moved) if moved else None
        if moved and current:
            self.combine(moved, was, current, edited)
        elif place and place.kind.name == "project":
            self.transaction.put(path, edited)
        else:
            self.keep_for_review(path, edited.data)

    def keep_for_review(self, path: str, data: bytes) -> None:
        self.outcome.conflicts.append(path)
        text = render_conflict(path, data.decode(errors="replace"))
        record = f"{self.conflicts_folder(path)}/{digest(text)}.md"
        is_text = data.decode(errors="replace").encode() == data
        if (
            is_text and not self.transaction.inspect(record, File(text.encode())).problems
        ):  # else history keeps it
            self.transaction.write(record, text)


def _precedence(unit: list[File | None]) -> tuple[bool, int, list[bytes]]:
    """A removal holds; else the side that holds more. By the bytes, so that both machines pick the same."""
    contents = [file.data if file else b"" for file in unit]
    return any(contents), -sum(map(len, contents)), contents


def _is_same_record(first: Place, second: Place | None) -> bool:
    return second is not None and (first.kind, first.id) == (second.kind, second.id)
