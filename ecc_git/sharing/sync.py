"""Fetch, merge and push. Nothing here forces a push or deletes on a remote's word alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pygit2 import Tree

from ecc_git import git
from ecc_git.errors import EccError
from ecc_git.locks import Lock
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault, Problem
from ecc_git.sharing import origin
from ecc_git.sharing.merging import merge_trees
from ecc_git.sharing.origin import Known
from ecc_git.sharing.remote import Overtaken, Remote
from ecc_git.store import objects, setup
from ecc_git.store.store import Store, check_format
from ecc_git.store.transaction import begin

INCOMING = "refs/ecc/incoming"
_ATTEMPTS = 8
_FORGE_STARTERS = {"README.md", "LICENSE", ".gitignore", ".gitattributes"}

Confirm = Callable[[str], None]  # raises unless the person agrees


@dataclass
class Synced:
    remote: str
    received: list[str] = field(default_factory=list)  # paths
    pushed: bool = False
    conflicts: list[str] = field(default_factory=list)
    set_aside: list[Problem] = field(default_factory=list)


def sync(store: Store, url: str, confirm: Confirm, *, rejoin: bool = False) -> Synced:
    store.create()
    remote = Remote(store.root, url)
    result = Synced(remote.shown)
    with Lock(store.local("sync.lock")):
        for attempts_left in reversed(range(_ATTEMPTS)):
            branch, theirs = _pull(store, remote, result, confirm, rejoin)
            head = store.head
            if head == theirs:
                break
            if not origin.known(store, url).may_push:
                confirm(_first_push_question(store, remote))
                origin.remember(store, url, branch, Known(theirs, True))
            try:
                remote.push(f"{head}:refs/heads/{branch}", "-q")
            except Overtaken:
                if attempts_left:
                    continue
                raise
            origin.remember(store, url, branch, Known(head, True))
            result.pushed = True
            break
    return result


def clone(store: Store, url: str, confirm: Confirm) -> Synced:
    """Set a machine up from a remote, or join its store to that one. It pushes nothing."""
    folder = next(folder for folder in (store.root, *store.root.parents) if folder.is_dir())
    if Remote(folder, url).tip().commit and not store.head:
        setup.create_empty(store)
    else:
        store.create()
    fresh, remote = not store.head, Remote(store.root, url)
    result = Synced(remote.shown)
    with Lock(store.local("sync.lock")):
        branch, theirs = _pull(store, remote, result, confirm, rejoin=False)
        origin.remember(store, url, branch, Known(theirs, fresh or origin.known(store, url).may_push))
    return result


def _pull(
    store: Store, remote: Remote, result: Synced, confirm: Confirm, rejoin: bool
) -> tuple[str, str | None]:
    known = origin.known(store, remote.url)
    branch, theirs = remote.tip(preferred=git.ask(store.root, "branch", "--show-current") or "main")
    if theirs is None:
        if known.commit and not rejoin:
            raise _rewritten(remote, "is empty now")
        return branch, None
    if not objects.contains(store.repo, store.head, theirs):
        theirs = remote.fetch(branch, INCOMING)
        manifest_of(objects.commit_at(store.repo, theirs).tree, remote)
    rewritten = bool(known.commit) and not objects.contains(store.repo, theirs, known.commit or "")
    if rewritten and not rejoin:
        raise _rewritten(remote, "no longer holds commits that it had: its history was rewritten")
    if not objects.contains(store.repo, store.head, theirs):
        _merge(store, theirs, result, deletions=not rewritten)
    origin.remember(store, remote.url, branch, Known(theirs, known.may_push))
    return branch, theirs


def _merge(store: Store, theirs: str, result: Synced, deletions: bool) -> None:
    with begin(store) as transaction:
        ours, repo = transaction.base, store.repo
        base = repo.merge_base(ours, theirs) if ours else None
        their_tree = objects.commit_at(repo, theirs).tree
        if objects.read(their_tree, MANIFEST):
            outcome = merge_trees(transaction, objects.tree_of(repo, base), their_tree, deletions=deletions)
            result.conflicts += outcome.conflicts
            result.set_aside += outcome.set_aside
        if not transaction.file(MANIFEST):
            setup.add_skeleton(transaction)
        result.received += transaction.pending()
        behind = ours is None or str(base) == ours
        if behind and objects.write_tree(repo, transaction.tree, transaction.pending()) == their_tree.id:
            transaction.fast_forward(theirs)
        else:
            aside = "".join(f"\nSet aside: {problem.path!r}" for problem in result.set_aside[:50])
            parents = [theirs] if behind else [str(ours), theirs]
            transaction.commit_onto(parents, f"TX(sync): merge {theirs[:7]}\n{aside}".rstrip() + "\n")


def manifest_of(tree: Tree, remote: Remote) -> dict[str, Any]:
    """Refuses what is no store, or of a newer format. A repository that a forge has just made passes."""
    file = objects.read(tree, MANIFEST)
    if file is None and {entry.name for entry in tree} <= _FORGE_STARTERS:
        return {}
    try:
        manifest = read_manifest(file.data if file else b"")
    except Fault:
        hint = "Give the address of a store, or of an empty repository."
        raise EccError("not-a-store", f"{remote.shown} has no valid {MANIFEST}.", hint) from None
    check_format(remote.shown, manifest["format"])
    return manifest


def _rewritten(remote: Remote, what: str) -> EccError:
    hint = (
        "Nothing was deleted here. If the remote is the right one, `ecc-git sync --rejoin` fills it up again."
    )
    return EccError("remote-rewritten", f"{remote.shown} {what}.", hint)


def _first_push_question(store: Store, remote: Remote) -> str:
    names = ", ".join(sorted(row.text for row in store.index.of_kind("project"))) or "none yet"
    return (
        f"This is the first push to {remote.shown}. It sends the global knowledge"
        f" and that of these projects: {names}."
        " Your quoted words and daily notes travel with them, and so does their history."
        " Keep that remote private."
    )
