"""Finding a leaked secret, and removing it from the store and its whole history."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from pygit2 import Repository
from pygit2.enums import ObjectType

from ecc_git.core import files, git, utf8
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.kinds.skills.edit import Edit, placements
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.validate import inspect
from ecc_git.store import objects, teams
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.sync import checkout, cutover, epochs, revival, unpushed_purge, unsent
from ecc_git.sync.leak import SHORTEST, Leak, marker_for
from ecc_git.sync.remote import Origin
from ecc_git.sync.revival import Confirm
from ecc_git.sync.rewrite import rewrite
from ecc_git.text.phrases import counted

_MOST_NAMED = 20
_REPLACED = re.compile(r"^(\.git/ecc/aside)/.*")  # temporary copies are listed as one folder


@dataclass
class Locations:
    """The places that hold a secret. The secret is scrubbed from every name here."""

    files: list[str]  # in any commit, by content or by name
    messages: int  # of commits and tags
    unreachable: int  # objects
    local: list[str]  # refs and state files under .git
    outside: list[str]  # files outside the store that a learned edit wrote; a purge leaves them
    teams: list[str]  # a purge leaves the teams' stores too

    @property
    def in_store(self) -> bool:
        return bool(self.files or self.messages or self.unreachable or self.local)


@dataclass
class Purged:
    found: Locations
    marker: str
    leak: Leak = field(repr=False)


def purge(workspace: Workspace, secret: bytes | None, url: str | None, confirm: Confirm) -> Purged:
    """Purge a secret. With None, purge all that the scan finds in the commits that `url` lacks."""
    store, leak = workspace.store, Leak()
    own_branch = checkout.require_own_branch(store) if store.exists else ""
    if not store.head:
        raise EccError("no-store", f"There is no store at {store.root}.", "Name one with --store.")
    store.create()
    checkout.refuse_shallow(store)
    with Lock(store.local("sync.lock")):
        cutover.finish_interrupted(store)
        last_synced = Origin(store, url).state.commit if url else None
        revival.drop_revived(store, last_synced, confirm)
        marker = marker_for(len(epochs.of_store(store)) + 1)
        if secret is None:
            _add_unpushed(store, leak, None if url and awaits_push(store, url) else last_synced, marker)
        else:
            leak.add(secret, marker)
            _refuse_short(secret, leak, marker)
        _refuse_unsafe_purge(store, leak)
        result = Purged(locate(workspace, leak), marker.decode(), leak)
        if not result.found.in_store:
            return result
        confirm(_question(result.found))
        with cutover.exclusively(store, leak):
            targets, branch = rewrite(store, leak, cutover.tips(store)), cutover.own_branch(store)
            if targets[branch] != store.head:
                targets[branch] = targets[unpushed_purge.REF] = _raise_epoch(store, leak, targets[branch])
            checkout.remember_own_branch(store, own_branch)
            cutover.switch_history(store, leak, targets)
    return result


def awaits_push(store: Store, url: str) -> bool:
    """Return whether the store was purged after its last sync with the remote."""
    ours = epochs.of_store(store) if store.head else ()
    return bool(ours) and epochs.at(store.repo, Origin(store, url).state.commit) != ours


def _add_unpushed(store: Store, leak: Leak, last_synced: str | None, marker: bytes) -> None:
    for found in unsent.secrets_in(store.repo, str(store.head), last_synced):
        # A short secret is matched with the text before it, so that harmless text is not replaced.
        before = found.match.before if len(utf8.decode(found.match.secret)) < SHORTEST else b""
        leak.add(before + found.match.secret, before + marker)


def _refuse_short(secret: bytes, leak: Leak, marker: bytes) -> None:
    if len(utf8.decode(secret)) < SHORTEST or leak.is_in(marker):
        message = f"A secret needs at least {SHORTEST} characters, or harmless text would be replaced too."
        raise EccError("short-secret", message, "Give it with the text that stands before or after it.")


def _refuse_unsafe_purge(store: Store, leak: Leak) -> None:
    if leak.is_in(os.fsencode(f"{store.root.absolute()}\n{cutover.own_branch(store)}")):
        message = "That text is in the name of the store's folder or branch."
        raise EccError("bad-secret", message, "Rename that first, or give more of the secret.")
    cutover.refuse_unsaved(store, leak)
    ignored = git.split(git.run(store.root, "ls-files", "-z", "--others"))
    if holding := [name for name in ignored if _holds(leak, store.root / name, store.root)]:
        names = leak.scrub_name(", ".join(holding[:_MOST_NAMED]))
        message = f"Files that git ignores hold the secret: {names}."
        raise EccError("uncommitted-edit", message, "Delete them or edit the secret out, then retry.")


def _raise_epoch(store: Store, leak: Leak, rewritten: str) -> str:
    """Commit the next epoch onto the rewritten history, unless the rewrite broke or overwrote a file."""
    repo = store.repo
    before, after = objects.tree_of(repo, store.head), objects.tree_of(repo, rewritten)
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
    if objects.read(after, MANIFEST) is None:
        raise _damage(MANIFEST)
    return epochs.commit_lineage(repo, rewritten, (*epochs.of_store(store), os.urandom(4).hex()))


def _damage(path: str) -> EccError:
    hint = "Nothing was changed. Check the secret; if it is right, edit it out of that file, save and retry."
    return EccError("would-damage", f"Replacing that text would break {path}.", hint)


def _question(found: Locations) -> str:
    places = [*found.files, *found.local]
    lines = places[:_MOST_NAMED] + [f"{len(places) - _MOST_NAMED} more files"] * (len(places) > _MOST_NAMED)
    counts = ((found.messages, "commit message"), (found.unreachable, "unreachable object"))
    lines += [counted(count, what) for count, what in counts if count]
    listed = "".join(f"\n  {line}" for line in lines)
    return f"The secret is in:{listed}\nPurging rewrites the store's history, and cannot be undone."


def locate(workspace: Workspace, leak: Leak) -> Locations:
    """Find every place that holds the secret. Truncated ids that hold part of it are added to `leak`."""
    store, tips = workspace.store, cutover.tips(workspace.store)
    revisions = "".join(f"{tip}\n" for tip in tips.values()).encode()
    listing = ["log", "--stdin", "--format=", "--name-only", "-z", "-m", "--root", "--no-renames"]
    paths = set(git.split(git.run(store.root, *listing, "--no-show-signature", stdin=revisions)))
    leak.add_cut_ids(part for path in paths for part in path.split("/"))
    rows = os.fsdecode(git.run(store.root, "rev-list", "--objects", "--stdin", stdin=revisions)).split("\n")
    reachable = {row[:40]: row[41:] for row in rows}
    holders = _objects_holding(store.repo, leak)
    kinds = {name: kind for name, kind in holders.items() if name in reachable}
    named = {path for path in paths if leak.is_in(os.fsencode(path))}
    named |= {reachable[name] for name, kind in kinds.items() if kind == ObjectType.BLOB}
    holding = (path for path in cutover.local_files(store) if _holds(leak, path, store.root))
    local = {_REPLACED.sub(r"\1", path.relative_to(store.root).as_posix()) for path in holding}
    refs = [f".git/{ref}" for ref in tips if leak.is_in(os.fsencode(ref))]
    clones = {name: teams.clone_of(store, name) for name in teams.all_teams(store)}
    return Locations(
        files=sorted(set(map(leak.scrub_name, named))),
        messages=sum(kind in (ObjectType.COMMIT, ObjectType.TAG) for kind in kinds.values()),
        unreachable=len(holders) - len(kinds),
        local=sorted(map(leak.scrub_name, [*refs, *local])),
        outside=_outside_files(workspace, leak),
        teams=[name for name, at in clones.items() if at.is_dir() and _objects_holding(Repository(at), leak)],
    )


def _holds(leak: Leak, path: Path, root: Path) -> bool:
    data = files.read_bytes(path) if path.is_file() else None
    return leak.is_in(os.fsencode(path.relative_to(root))) or leak.is_in(data or b"")


def _objects_holding(repo: Repository, leak: Leak) -> dict[str, int]:
    read = ((name, *repo.odb.read(name)) for name in repo.odb)
    return {str(name): kind for name, kind, data in read if leak.is_in(data)}


def _outside_files(workspace: Workspace, leak: Leak) -> list[str]:
    store = workspace.store
    edited = {Path(placement.file) for placement in placements(store)}
    edited |= {file for row in store.index.of_kind("edit") if (file := Edit.from_row(row).file(workspace))}
    away = (file for file in edited if not file.resolve().is_relative_to(store.root.resolve()))
    return sorted(leak.scrub_name(str(file)) for file in away if _holds(leak, file, file.parent))
