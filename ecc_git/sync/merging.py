"""Merging another clone's commit into the store's branch."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pygit2 import Tree

from ecc_git.core import git
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Problem
from ecc_git.store import objects, setup
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction, begin
from ecc_git.sync import epochs
from ecc_git.sync.tree_merge import Outcome, merge_trees
from ecc_git.text.phrases import one_line

_SET_ASIDE = re.compile(r"^Set-aside: (.+?):(\d+): (.*)$", re.MULTILINE)


@dataclass
class SetAside:
    path: str
    line: int
    message: str
    commit: str  # which holds the text


class Merged(NamedTuple):
    received: list[str]
    conflicts: list[str]
    set_aside: list[SetAside]


def merge(store: Store, theirs: str, *, deletions: bool = True) -> Merged:
    if objects.contains(store.repo, store.head, theirs):
        return Merged([], [], [])
    with begin(store) as transaction:
        ours, repo = transaction.base, store.repo
        their_tree, outcome = objects.commit_at(repo, theirs).tree, Outcome([], [])
        behind = ours is None or objects.contains(repo, theirs, ours)
        if objects.read(their_tree, MANIFEST):
            base = transaction.tree if behind else _common_tree(store, theirs, str(ours))
            latest = max(epochs.at(repo, theirs), epochs.of_store(store), key=len)
            _keep_epoch(transaction, latest)  # or stores that started apart would conflict over it
            outcome = merge_trees(transaction, base, their_tree, deletions=deletions)
            _keep_epoch(transaction, latest)
        if not transaction.file(MANIFEST):
            setup.add_skeleton(transaction)
        received, set_aside = transaction.pending(), list(_set_aside_elsewhere(transaction, theirs))
        for problem in outcome.set_aside:
            is_theirs = objects.read(their_tree, problem.path) not in (None, transaction.file(problem.path))
            set_aside.append(SetAside(*problem, theirs if is_theirs else str(ours)))
        # By files and not by tree id, or a submodule would make each machine commit on every sync.
        if behind and not any(objects.changed_paths(_written(transaction), their_tree)):
            transaction.fast_forward(theirs)
        else:
            transaction.commit_onto([theirs] if behind else [str(ours), theirs], _message(theirs, outcome))
    return Merged(list(received), outcome.conflicts, set_aside)


def _common_tree(store: Store, one: str, *others: str) -> Tree | None:
    """Clones that merged each other crosswise have several common ancestors, which are merged first."""
    repo, draft = store.repo, Transaction(store)
    bases = (git.ask(store.root, "merge-base", "--all", one, *others) or "").split()
    draft.tree = objects.tree_of(repo, bases[0] if bases else None)
    for number, base in enumerate(bases[1:], 1):
        merge_trees(draft, _common_tree(store, base, *bases[:number]), objects.commit_at(repo, base).tree)
    return _written(draft) if bases else None


def _written(transaction: Transaction) -> Tree:
    repo = transaction.store.repo
    return repo[objects.write_tree(repo, transaction.tree, transaction.pending())].peel(Tree)


def _keep_epoch(transaction: Transaction, latest: epochs.Lineage) -> None:
    manifest = transaction.file(MANIFEST)
    if manifest and epochs.lineage_in(manifest) != latest:
        transaction.put(MANIFEST, epochs.with_lineage(manifest, latest))


def _message(theirs: str, outcome: Outcome) -> str:
    trailers = "".join(map(_trailer, outcome.set_aside))
    return f"TX(sync): merge {theirs[:7]}\n\n{trailers}".rstrip() + "\n"


def _trailer(problem: Problem) -> str:
    return one_line(f"Set-aside: {problem.path}:{problem.line}: {problem.message}") + "\n"


def _set_aside_elsewhere(transaction: Transaction, theirs: str) -> Iterator[SetAside]:
    """Our own files that another machine's merge set aside, and that now go from here too."""
    if not (ours := transaction.base):
        return
    for commit in epochs.walk(transaction.store.repo, [theirs], since=ours):
        for path, line, message in _SET_ASIDE.findall(commit.raw_message.decode(errors="replace")):
            mine = objects.read(transaction.tree, path)
            was_there = any(objects.read(parent.tree, path) == mine for parent in commit.parents)
            if was_there and mine not in (None, objects.read(commit.tree, path), transaction.file(path)):
                yield SetAside(path, int(line), message, ours)
