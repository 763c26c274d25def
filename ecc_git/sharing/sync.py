"""Fetch, merge and push. Nothing here forces a push or deletes on a remote's word alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pygit2 import Repository, Tree

from ecc_git import git
from ecc_git.errors import EccError
from ecc_git.index.reader import TEAM
from ecc_git.locks import Lock
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault, Problem
from ecc_git.sharing import epochs, origin, switching
from ecc_git.sharing.leak import Leak
from ecc_git.sharing.merging import merge_trees
from ecc_git.sharing.origin import Known
from ecc_git.sharing.remote import Overtaken, Remote, Tip
from ecc_git.sharing.replay import Replay
from ecc_git.sharing.scratch import scratch_repository, take_objects
from ecc_git.store import objects, setup
from ecc_git.store.store import Store, check_format
from ecc_git.store.transaction import Transaction, begin

INCOMING = "refs/ecc/incoming"
ATTEMPTS = 8
_FORGE_STARTERS = {"README.md", "LICENSE", ".gitignore", ".gitattributes"}

Confirm = Callable[[str], None]  # raises unless the person agrees


@dataclass
class Synced:
    remote: str
    received: list[str] = field(default_factory=list)  # paths
    pushed: bool = False
    conflicts: list[str] = field(default_factory=list)
    set_aside: list[Problem] = field(default_factory=list)
    replayed: int = 0  # commits carried over a purge
    redacted: list[str] = field(default_factory=list)  # paths in those where the scan found a secret

    def note(self, replay: Replay) -> None:
        self.replayed += replay.count
        self.redacted = sorted({*self.redacted, *replay.redacted})


def sync(store: Store, url: str, confirm: Confirm, *, rejoin: bool = False) -> Synced:
    store.create()
    remote = Remote(store.root, url)
    result = Synced(remote.shown)
    with Lock(store.local("sync.lock")):
        for attempts_left in reversed(range(ATTEMPTS)):
            branch, theirs = _pull(store, remote, result, confirm, rejoin)
            head = store.head
            if head == theirs:
                break
            if not origin.known(store, url).may_push:
                confirm(first_push_question(store, remote))
                origin.remember(store, url, branch, Known(theirs, True))
            _refuse_secrets(store)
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


def lineage(store: Store) -> epochs.Lineage:
    return epochs.lineage_of(objects.tree_of(store.repo, store.head))


def tip(store: Store, remote: Remote) -> Tip:
    if store.repo.head_is_detached:  # as in the middle of a rebase, whose half must not be pushed
        hint = f"Finish what git is doing there, or run `git -C {store.root} switch -`."
        raise EccError("detached-head", "The store's HEAD is detached.", hint)
    return remote.tip(preferred=switching.own_branch(store).removeprefix("refs/heads/"))


def fetch_aside(folder: Path, remote: Remote, branch: str) -> tuple[Repository, str]:
    """Into a scratch repository, since it may be a history that was purged here."""
    theirs = Remote(folder, remote.url).fetch(branch, INCOMING)
    repo = Repository(folder)
    manifest_of(objects.commit_at(repo, theirs).tree, remote)
    return repo, theirs


def _pull(
    store: Store, remote: Remote, result: Synced, confirm: Confirm, rejoin: bool
) -> tuple[str, str | None]:
    known = origin.known(store, remote.url)
    branch, theirs = tip(store, remote)
    if theirs is None:
        if known.commit and not rejoin:
            raise _rewritten(remote, "is empty now")
        return branch, None
    purged = False
    if not objects.contains(store.repo, store.head, theirs):
        theirs = _fetch(store, remote, branch, rejoin)
        purged = bool(store.head) and lineage(store) != epochs.lineage_of(objects.tree_of(store.repo, theirs))
    if purged:
        _follow_purge(store, remote, theirs, result, confirm)
    agreed = known.commit if known.commit and known.commit in store.repo else None  # a purge drops it
    rewritten = not purged and agreed is not None and not objects.contains(store.repo, theirs, agreed)
    if rewritten and not rejoin:
        raise _rewritten(remote, "no longer holds commits that it had: its history was rewritten")
    merge(store, theirs, result, deletions=not rewritten)
    origin.remember(store, remote.url, branch, Known(theirs, known.may_push))
    return branch, theirs


def _fetch(store: Store, remote: Remote, branch: str, rejoin: bool) -> str:
    """Lets in only a history that has been through our purges, or with `rejoin` through others."""
    ours = lineage(store)
    if not ours:
        theirs = remote.fetch(branch, INCOMING)
        manifest_of(objects.commit_at(store.repo, theirs).tree, remote)
        return theirs
    with scratch_repository(store) as folder:
        repo, theirs = fetch_aside(folder, remote, branch)
        found = epochs.lineage_of(objects.tree_of(repo, theirs))
        if epochs.follows(ours, found):
            message = f"This store was purged, and {remote.shown} still has the history from before."
            hint = "`ecc-git purge --push` takes in what is new there, and replaces it."
            raise EccError("older-epoch", message, hint)
        if found != ours and not epochs.follows(found, ours) and not rejoin:
            raise rival_purges(remote)
        take_objects(store, folder, [theirs])
    git.run(store.root, "update-ref", INCOMING, theirs)
    return theirs


def _follow_purge(store: Store, remote: Remote, theirs: str, result: Synced, confirm: Confirm) -> None:
    """Only the merge that comes next raises our epoch, so after a kill all of this is done again."""
    confirm(
        f"A secret was purged from {remote.shown}. Following it replays this machine's unpushed commits"
        " onto the new history, and erases the old one here."
    )
    leak = Leak()
    with switching.exclusively(store, leak):
        tips, replay = switching.tips(store), Replay(store, store.repo, theirs, leak)
        carried = replay.carry(tips.values())
        switching.scrub_local(store, leak)  # while the old history can still tell what to look for
        switching.switch(store, leak, {ref: carried[target] for ref, target in tips.items()})
        switching.erase(store, leak)
    result.note(replay)


def merge(store: Store, theirs: str, result: Synced, deletions: bool = True) -> None:
    if objects.contains(store.repo, store.head, theirs):
        return
    with begin(store) as transaction:
        ours, repo = transaction.base, store.repo
        base = repo.merge_base(ours, theirs) if ours else None
        their_tree = objects.commit_at(repo, theirs).tree
        if objects.read(their_tree, MANIFEST):
            latest = max(epochs.lineage_of(their_tree), lineage(store), key=len)
            _keep_epoch(transaction, latest)  # or stores that started apart would conflict over it
            outcome = merge_trees(transaction, objects.tree_of(repo, base), their_tree, deletions=deletions)
            _keep_epoch(transaction, latest)
            result.conflicts += outcome.conflicts
            result.set_aside += outcome.set_aside
        if not transaction.file(MANIFEST):
            setup.add_skeleton(transaction)
        result.received = list(dict.fromkeys([*result.received, *transaction.pending()]))
        behind = ours is None or str(base) == ours
        if behind and objects.write_tree(repo, transaction.tree, transaction.pending()) == their_tree.id:
            transaction.fast_forward(theirs)
        else:
            aside = "".join(f"\nSet aside: {problem.path!r}" for problem in result.set_aside[:50])
            parents = [theirs] if behind else [str(ours), theirs]
            transaction.commit_onto(parents, f"TX(sync): merge {theirs[:7]}\n{aside}".rstrip() + "\n")


def _keep_epoch(transaction: Transaction, latest: epochs.Lineage) -> None:
    manifest = transaction.file(MANIFEST)
    if manifest and epochs.lineage_in(manifest) != latest:
        transaction.put(MANIFEST, epochs.with_lineage(manifest, latest))


def rival_purges(remote: Remote) -> EccError:
    hint = (
        "`ecc-git sync --rejoin` moves this machine's records onto the remote's history."
        " That brings back what was purged only here, so then run `ecc-git purge --push` with it again."
    )
    return EccError("rival-purges", f"This store and {remote.shown} were each purged on their own.", hint)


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


def _refuse_secrets(store: Store) -> None:
    """One that got in with `--no-verify` must not leave this machine."""
    for path, line, message in store.index.problems():
        if "looks like a secret" in message and not path.startswith(TEAM):
            hint = "Nothing was pushed. `ecc-git purge` removes a real one from history."
            raise EccError("invalid", f"{path}:{line}: {message}", hint)


def _rewritten(remote: Remote, what: str) -> EccError:
    hint = (
        "Nothing was deleted here. If the remote is the right one, `ecc-git sync --rejoin` fills it up again."
    )
    return EccError("remote-rewritten", f"{remote.shown} {what}.", hint)


def first_push_question(store: Store, remote: Remote) -> str:
    names = ", ".join(sorted(row.text for row in store.index.of_kind("project"))) or "none yet"
    return (
        f"This is the first push to {remote.shown}. It sends the global knowledge"
        f" and that of these projects: {names}."
        " Your quoted words and daily notes travel with them, and so does their history."
        " Keep that remote private."
    )
