"""Merging another clone's commit into the store. Both machines get the same tree, whichever merges first."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from pygit2 import Tree

from ecc_git.core import git, utf8
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.records.bookkeeping import render_conflict
from ecc_git.records.document import parse
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.merge import merge
from ecc_git.records.problems import Fault, Problem
from ecc_git.store import objects, setup
from ecc_git.store.objects import File
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction, begin
from ecc_git.sync import epochs
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

_SET_ASIDE = re.compile(r"^Set-aside: (.+?):(\d+): (.*)$", re.MULTILINE)


@dataclass
class SetAside:
    """A file that a merge left out, and the reason."""

    path: str
    line: int
    message: str
    commit: str  # the commit that still holds the file's text


class Merged(NamedTuple):
    received: list[str]
    conflicts: list[str]
    set_aside: list[SetAside]


def merge_commit(store: Store, theirs: str, *, deletions: bool = True) -> Merged:
    if objects.contains(store.repo, store.head, theirs):
        return Merged([], [], [])
    with begin(store) as transaction:
        ours, repo = transaction.base, store.repo
        their_tree = objects.commit_at(repo, theirs).tree
        behind = ours is None or objects.contains(repo, theirs, ours)
        base = transaction.tree if behind else _common_tree(store, theirs, str(ours))
        merger = _Merger(transaction, base, their_tree)
        if objects.read(their_tree, MANIFEST):
            latest = max(epochs.at(repo, theirs), epochs.of_store(store), key=len)
            _set_lineage(transaction, latest)  # or stores that started apart would conflict over it
            merger.run(deletions)
            _set_lineage(transaction, latest)
        if not transaction.file(MANIFEST):
            setup.add_skeleton(transaction)
        received, set_aside = transaction.pending(), list(_set_aside_elsewhere(transaction, theirs))
        for problem in merger.problems:
            is_theirs = objects.read(their_tree, problem.path) not in (None, transaction.file(problem.path))
            set_aside.append(SetAside(*problem, theirs if is_theirs else str(ours)))
        # By files and not by tree id, or a submodule would make each machine commit on every sync.
        if behind and not any(objects.changed_paths(_pending_tree(transaction), their_tree)):
            transaction.fast_forward(theirs)
        else:
            trailers = [one_line(f"Set-aside: {path}:{line}: {why}") for path, line, why in merger.problems]
            message = "\n".join([f"TX(sync): merge {theirs[:7]}\n", *trailers]).rstrip() + "\n"
            transaction.commit_onto([theirs] if behind else [str(ours), theirs], message)
    return Merged(list(received), merger.conflicts, set_aside)


def _common_tree(store: Store, one: str, *others: str) -> Tree | None:
    """Return the merge base's tree. After criss-cross merges there are several bases, which are merged."""
    repo, draft = store.repo, Transaction(store)
    bases = (git.ask(store.root, "merge-base", "--all", one, *others) or "").split()
    draft.tree = objects.tree_of(repo, bases[0] if bases else None)
    for number, base in enumerate(bases[1:], 1):
        _Merger(draft, _common_tree(store, base, *bases[:number]), objects.commit_at(repo, base).tree).run()
    return _pending_tree(draft) if bases else None


def _pending_tree(transaction: Transaction) -> Tree:
    repo = transaction.store.repo
    return repo[objects.write_tree(repo, transaction.tree, transaction.pending())].peel(Tree)


def _set_lineage(transaction: Transaction, latest: epochs.Lineage) -> None:
    manifest = transaction.file(MANIFEST)
    if manifest and epochs.lineage_in(manifest) != latest:
        transaction.put(MANIFEST, epochs.with_lineage(manifest, latest))


def _set_aside_elsewhere(transaction: Transaction, theirs: str) -> Iterator[SetAside]:
    """Yield the local files that another machine's merge set aside, and that this merge removes too."""
    if not (ours := transaction.base):
        return
    for commit in epochs.walk(transaction.store.repo, [theirs], since=ours):
        for path, line, message in _SET_ASIDE.findall(utf8.decode(commit.raw_message)):
            mine = objects.read(transaction.tree, path)
            was_there = any(objects.read(parent.tree, path) == mine for parent in commit.parents)
            if was_there and mine not in (None, objects.read(commit.tree, path), transaction.file(path)):
                yield SetAside(path, int(line), message, ours)


class _Merger:
    """Applies the changes from `base` to `theirs` to a transaction."""

    def __init__(self, transaction: Transaction, base: Tree | None, theirs: Tree) -> None:
        self.transaction = transaction
        self.kinds = transaction.store.kinds
        self.base = base
        self.theirs = theirs
        self.conflicts: list[str] = []
        self.problems: list[Problem] = []  # of the files that were set aside
        self.edits_of_removed: list[tuple[str, File, File, Tree | None]] = []

    def run(self, deletions: bool = True) -> None:
        units: set[tuple[str, ...]] = set()
        paths = list(objects.changed_paths(self.base, self.theirs))
        for path in self.transaction.store.progress(paths, "Merging"):
            if deletions or objects.read(self.theirs, path):
                if unit := self.kinds.unit_of(path):
                    units.add(unit)
                else:
                    self.take(path)
        for unit in sorted(units):
            self.take_unit(unit)
        for path, was, edited, remover in self.edits_of_removed:
            self.follow_move(path, was, edited, remover)
        self.prefer_folders()
        self.drop_name_clashes()

    def take(self, path: str) -> None:
        was, theirs = objects.read(self.base, path), objects.read(self.theirs, path)
        ours = self.transaction.file(path)
        if ours == theirs or (theirs and not self.is_valid(path, theirs)):
            return
        if was and ours != was and not (ours and theirs):  # one side removed the file, and the removal wins
            self.transaction.delete(path)
            remover = self.theirs if ours else self.transaction.tree
            self.edits_of_removed.append((path, was, ours or theirs or was, remover))
        elif theirs and ours and ours != was:
            self.combine(path, was, ours, theirs)
        elif theirs and not was and (twin := self.twin_of(path)):
            ours = self.transaction.file(twin) or theirs
            self.transaction.delete(twin)
            kept = min(path, twin)
            self.combine(kept, None, self.named_as(kept, ours), self.named_as(kept, theirs))
        else:
            self.transaction.put(path, theirs)

    def take_unit(self, paths: tuple[str, ...]) -> None:
        """Merge files that only make sense together, by taking all of them from one side."""
        was = [objects.read(self.base, path) for path in paths]
        ours = [self.transaction.file(path) for path in paths]
        theirs = [objects.read(self.theirs, path) for path in paths]
        if ours == theirs:
            return
        arriving = {p: file for p, old, file in zip(paths, was, theirs, strict=True) if file and file != old}
        valid = [path for path, file in arriving.items() if self.is_valid(path, file)]
        if len(valid) < len(arriving):
            self.set_aside(valid, "it changed together with an invalid file")
            return
        kept = theirs
        if ours != was:
            kept, other = sorted((ours, theirs), key=_precedence)
            self.keep_for_review({p: file.data for p, file in zip(paths, other, strict=True) if file})
        for path, file in zip(paths, kept, strict=True):
            self.transaction.put(path, file)

    def is_valid(self, path: str, file: File) -> bool:
        problems = self.transaction.inspect(path, file).problems
        if problems:
            self.problems.append(problems[0])
        return not problems

    def twin_of(self, path: str) -> str | None:
        """Return the path of a new local record with the same id, in another shard or letter case."""
        place = self.kinds.locate(path)
        rows = self.transaction.store.index.named(place.id) if place else []
        same = (row.path for row in rows if place and (row.kind, row.scope) == (place.kind.name, place.scope))
        return next((p for p in same if self.transaction.file(p) and not objects.read(self.base, p)), None)

    def named_as(self, path: str, file: File) -> File:
        """Return the file with its `id` field in the letter case of `path`."""
        place = self.kinds.locate(path)
        with suppress(Fault, UnicodeDecodeError):
            if place and "id" in (document := parse(file.data.decode())).fields:
                return file._replace(data=document.with_fields({"id": place.id}).text.encode())
        return file

    def combine(self, path: str, was: File | None, ours: File, theirs: File) -> None:
        place = self.kinds.locate(path)
        rules = place.kind.merge_rules if place else {}
        mode = max({ours.mode, theirs.mode} - {was.mode if was else 0}, default=ours.mode)
        pairs = ((ours, theirs), (theirs, ours))
        versions = {
            merge(was.data if was else b"", a.data, b.data, rules, favour_ours=True).data for a, b in pairs
        }
        if any(self.transaction.inspect(path, File(data, mode)).problems for data in versions):
            versions = {ours.data, theirs.data}
        # The bytes break a tie, so that both machines pick the same version whatever their clocks say.
        valid = {data for data in versions if not self.transaction.inspect(path, File(data)).problems}
        kept, *others = sorted(versions, key=lambda data: (data not in valid, not _is_text(data), data))
        self.transaction.put(path, File(kept, mode))
        for other in others:
            self.keep_for_review({path: other})

    def follow_move(self, path: str, was: File, edited: File, remover: Tree | None) -> None:
        """Handle an edit to a file that the other side removed. If the record moved, the edit follows it."""
        place = self.kinds.locate(path)
        added = (new for new in objects.changed_paths(self.base, remover) if not objects.read(self.base, new))
        found = ((new, at) for new in added if (at := self.kinds.locate(new)))
        moved = next((new for new, at in found if place and (at.kind, at.id) == (place.kind, place.id)), None)
        if moved and (current := self.transaction.file(moved)):
            self.combine(moved, was, current, edited)
        elif place and place.kind.name == "project":
            self.transaction.put(path, edited)
        else:
            self.keep_for_review({path: edited.data})

    def prefer_folders(self) -> None:
        """Set a file aside where the other side made a folder of the same name."""
        transaction = self.transaction
        written = [path for path, file in transaction.changes.items() if file]
        below = (inner for path in written for inner in objects.files_under(transaction.tree, path))
        present = [*written, *filter(transaction.file, below)]
        folders = {str(folder) for path in present for folder in PurePosixPath(path).parents[:-1]}
        for path in sorted(filter(transaction.file, folders)):
            transaction.delete(path)
            self.set_aside([path], "the other side made a folder of this name")

    def drop_name_clashes(self) -> None:
        """Set aside new files whose names differ only in case, which plain git allows."""
        transaction = self.transaction
        for problem in transaction.taken_names(sorted(filter(transaction.file, transaction.changes))):
            transaction.delete(problem.path)
            self.problems.append(problem)

    def keep_for_review(self, versions: dict[str, bytes]) -> None:
        """Save the losing versions as conflict records. A shared name prefix makes them one question."""
        first = next(iter(versions))
        place = self.kinds.locate(first)
        texts = [render_conflict(p, utf8.decode(data)) for p, data in versions.items()]
        start = f"{scope_folder(place.scope if place else GLOBAL)}/conflicts/{digest(*texts)}"
        ends = [f"-{number}" for number in range(1, len(texts) + 1)] if self.kinds.unit_of(first) else [""]
        records = {f"{start}{end}.md": File(text.encode()) for end, text in zip(ends, texts, strict=True)}
        is_valid = not any(self.transaction.inspect(*record).problems for record in records.items())
        if is_valid and all(map(_is_text, versions.values())):
            self.conflicts.append(first)
            for path, file in records.items():
                self.transaction.put(path, file)
        else:
            self.set_aside(versions, "both sides changed it, and a review cannot show this version")

    def set_aside(self, paths: Iterable[str], reason: str) -> None:
        self.problems.extend(Problem(path, 1, reason) for path in paths)


def _is_text(data: bytes) -> bool:
    return utf8.encode(utf8.decode_exactly(data)) == data


def _precedence(unit: list[File | None]) -> tuple[bool, int, list[bytes]]:
    """Sort a removal first, then the side with more content. The bytes break a tie on both machines alike."""
    contents = [file.data if file else b"" for file in unit]
    return any(contents), -sum(map(len, contents)), contents
