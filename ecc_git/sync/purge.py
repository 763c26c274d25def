"""Taking a secret out of a store and its whole history."""

import os
from dataclasses import dataclass, field

from pygit2 import Tree

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.validate import inspect
from ecc_git.store import objects
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.sync import epochs, origin, switching
from ecc_git.sync.finding import Found, find, holds
from ecc_git.sync.leak import SHORTEST, Leak, marker_for
from ecc_git.sync.rewriter import rewrite
from ecc_git.sync.sync import Confirm
from ecc_git.text.phrases import counted

_MOST_NAMED = 20


@dataclass
class Purged:
    found: Found
    marker: str
    leak: Leak = field(repr=False)


def purge(workspace: Workspace, secret: bytes, confirm: Confirm) -> Purged:
    store, leak = workspace.store, Leak()
    if not store.head:
        raise EccError("no-store", f"There is no store at {store.root}.", "Name one with --store.")
    store.create()
    marker = marker_for(len(epochs.of_store(store)) + 1)
    leak.add(secret, marker)
    _refuse_unfit(store, secret, leak, marker)
    with Lock(store.local("sync.lock")):
        switching.finish_interrupted(store)
        result = Purged(find(workspace, leak), marker.decode(), leak)
        if not result.found.in_store:
            return result
        confirm(_question(result.found))
        with switching.exclusively(store, leak):
            targets, branch = rewrite(store, leak, switching.tips(store)), switching.own_branch(store)
            if targets[branch] != store.head:
                targets[branch] = _raise_epoch(store, leak, targets[branch])
            switching.move_over(store, leak, targets)
    return result


def awaits_push(store: Store, url: str) -> bool:
    """Whether this store was purged since it last agreed with the remote."""
    ours = epochs.of_store(store) if store.head else ()
    return bool(ours) and epochs.at(store.repo, origin.agreed(store, url).commit) != ours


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
    lineage = (*epochs.of_store(store), os.urandom(4).hex())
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
