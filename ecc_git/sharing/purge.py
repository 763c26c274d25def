"""Taking a secret out of a store and its whole history, and then out of its remote."""

import os
from dataclasses import dataclass, field

from pygit2 import Tree

from ecc_git import git
from ecc_git.errors import EccError
from ecc_git.locks import Lock
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.validate import inspect
from ecc_git.sharing import epochs, origin, switching, sync
from ecc_git.sharing.finding import Found, find, holds
from ecc_git.sharing.leak import SHORTEST, Leak, marker_for
from ecc_git.sharing.origin import Known
from ecc_git.sharing.remote import Overtaken, Remote
from ecc_git.sharing.replay import Replay
from ecc_git.sharing.rewriter import rewrite
from ecc_git.sharing.scratch import scratch_repository
from ecc_git.sharing.sync import Confirm, Synced
from ecc_git.store import objects
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_MOST_NAMED = 20


@dataclass
class Purged:
    found: Found
    marker: str
    rewritten: bool = False  # the branch's history, so that the epoch rose
    leak: Leak = field(default_factory=Leak, repr=False)


def purge(workspace: Workspace, secret: bytes, confirm: Confirm) -> Purged:
    store, leak = workspace.store, Leak()
    if not store.head:
        raise EccError("no-store", f"There is no store at {store.root}.", "Name one with --store.")
    store.create()
    marker = marker_for(len(sync.lineage(store)) + 1)
    leak.add(secret, marker)
    _refuse_unfit(store, secret, leak, marker)
    with Lock(store.local("sync.lock")):
        result = Purged(find(workspace, leak), marker.decode(), leak=leak)
        if not result.found.in_store:
            return result
        confirm(_question(result.found))
        with switching.exclusively(store, leak):
            targets, branch = rewrite(store, leak, switching.tips(store)), switching.own_branch(store)
            result.rewritten = targets[branch] != store.head
            if result.rewritten:
                targets[branch] = _raise_epoch(store, leak, targets[branch])
            switching.switch(store, leak, targets)
            switching.erase(store, leak)
    return result


def awaits_push(store: Store, url: str) -> bool:
    """Whether this store was purged since it last agreed with the remote."""
    if not store.head or not sync.lineage(store):
        return False
    agreed = origin.known(store, url).commit
    if agreed is None or agreed not in store.repo:
        return True
    return epochs.lineage_of(objects.tree_of(store.repo, agreed)) != sync.lineage(store)


def push(store: Store, url: str, confirm: Confirm, leak: Leak) -> Synced:
    """Replace the remote's branch, unless it has been through our purges already."""
    remote = Remote(store.root, url)
    result = Synced(remote.shown)
    with Lock(store.local("sync.lock")):
        for attempt in range(sync.ATTEMPTS):
            branch, theirs = sync.tip(store, remote)
            with scratch_repository(store) as folder:
                source, theirs = sync.fetch_aside(folder, remote, branch) if theirs else (store.repo, None)
                if not _is_behind(store, objects.tree_of(source, theirs), remote):
                    break
                if attempt == 0:
                    confirm(_push_question(store, remote, branch))
                if theirs:
                    replay = Replay(store, source, str(store.head), leak)
                    sync.merge(store, replay.carry([theirs])[theirs], result)
                    result.note(replay)
            head, ref = store.head, f"refs/heads/{branch}"
            try:
                remote.push(f"{head}:{ref}", "-q", f"--force-with-lease={ref}:{theirs or ''}")
            except Overtaken:
                if attempt + 1 < sync.ATTEMPTS:
                    continue
                raise
            origin.remember(store, url, branch, Known(head, True))
            result.pushed = True
            break
    return result


def _is_behind(store: Store, tree: Tree | None, remote: Remote) -> bool:
    ours, theirs = sync.lineage(store), epochs.lineage_of(tree)
    if epochs.follows(theirs, ours):
        message = f"{remote.shown} has a purge that this store lacks."
        raise EccError("newer-epoch", message, "Run `ecc-git sync` first.")
    if ours != theirs and not epochs.follows(ours, theirs):
        raise sync.rival_purges(remote)
    return ours != theirs


def _refuse_unfit(store: Store, secret: bytes, leak: Leak, marker: bytes) -> None:
    if len(secret.decode(errors="replace")) < SHORTEST or leak.is_in(marker):
        message = f"A secret needs at least {SHORTEST} characters, or harmless text would be replaced too."
        raise EccError("short-secret", message, "Give it with the text that stands before or after it.")
    if leak.is_in(os.fsencode(f"{store.root.absolute()}\n{switching.own_branch(store)}")):
        message = "That text is in the name of the store's folder or branch."
        raise EccError("bad-secret", message, "Rename that first, or give more of the secret.")
    switching.refuse_unsaved(store, leak)
    ignored = git.split(git.run(store.root, "ls-files", "-z", "--others"))
    if holding := [name for name in ignored if holds(leak, store.root / name, store.root)]:
        message = f"Files that git ignores hold it: {leak.scrub_name(', '.join(holding[:_MOST_NAMED]))}."
        raise EccError("uncommitted-edit", message, "Delete them or take it out of them, then retry.")


def _raise_epoch(store: Store, leak: Leak, rewritten: str) -> str:
    repo = store.repo
    before, after = objects.tree_of(repo, store.head), objects.tree_of(repo, rewritten)
    _refuse_damage(store, leak, before, after)
    manifest = objects.read(after, MANIFEST)
    if manifest is None:
        raise _damage(MANIFEST)
    lineage = (*sync.lineage(store), os.urandom(4).hex())
    tree = objects.write_tree(repo, after, {MANIFEST: epochs.with_lineage(manifest, lineage)})
    return objects.write_commit(repo, tree, [rewritten], f"{epochs.SUBJECT}, epoch {len(lineage)}\n")


def _refuse_damage(store: Store, leak: Leak, before: Tree | None, after: Tree | None) -> None:
    taken: set[str] = set()
    for path in objects.changed_paths(before, after):
        if was := objects.read(before, path):
            name = leak.scrub_name(path)
            now = objects.read(after, name)
            if now is None or name in taken or (name != path and objects.read(before, name)):
                raise _damage(name)
            taken.add(name)
            if inspect(store.kinds, name, *now).problems and not inspect(store.kinds, path, *was).problems:
                raise _damage(name)


def _damage(path: str) -> EccError:
    hint = "Nothing was changed. Check the secret; if it is right, edit it out of that file, save and retry."
    return EccError("would-damage", f"Replacing that text would break {path}.", hint)


def _question(found: Found) -> str:
    places = [*found.files, *found.local]
    lines = places[:_MOST_NAMED] + [f"{len(places) - _MOST_NAMED} more files"] * (len(places) > _MOST_NAMED)
    counts = ((found.messages, "commit message"), (found.unreachable, "unreachable object"))
    lines += [counted(count, what) for count, what in counts if count]
    listed = "".join(f"\n  {line}" for line in lines)
    return f"The secret is in:{listed}\nPurging rewrites the store's history, and cannot be undone."


def _push_question(store: Store, remote: Remote, branch: str) -> str:
    first = "" if origin.known(store, remote.url).may_push else f" {sync.first_push_question(store, remote)}"
    return (
        f"This replaces {branch} of {remote.shown} with the purged history."
        f" What other machines have pushed there is taken in first.{first}"
    )
