"""Switching a store over to a rewritten history, and erasing what is left of the old history.

Each step leaves a working store and can be repeated.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.store import journal, objects, uncommitted, worktree
from ecc_git.store.index import reader
from ecc_git.store.store import Store
from ecc_git.store.transaction import begin
from ecc_git.sync.leak import Leak
from ecc_git.sync.rewrite import SCRATCH

_STASH = "refs/stash"
_STASHED = "refs/ecc/stashed/"  # a made-up prefix for stash entries, which have no refs
_LEFTOVER_FILES = (
    *("ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "REBASE_HEAD", "COMMIT_EDITMSG", "MERGE_MSG"),
    "objects/info/commit-graph",
)
_LEFTOVER_FOLDERS = (
    *("filter-repo", "lost-found", "rr-cache", "objects/info/commit-graphs"),
    *("ecc/aside", "ecc/drafts", "ecc/scratch"),
)
_ERASING = "erasing"  # a marker file that exists from the switch until the old history is gone
_GC_WAIT_SECONDS = 600


@contextmanager
def exclusively(store: Store, leak: Leak) -> Iterator[None]:
    """Lock every other writer out of the store, and refuse if it has uncommitted edits."""
    with Lock(store.local("proposals.lock")), begin(store):
        refuse_unsaved(store, leak)
        yield


def refuse_unsaved(store: Store, leak: Leak) -> None:
    if edited := uncommitted.start_listing(store)():
        message = f"The store has uncommitted edits: {leak.scrub_name(', '.join(edited[:10]))}."
        hint = f"Keep them with `ecc-git save` or `git -C {store.root} stash -u`, then retry."
        raise EccError("uncommitted-edit", message, hint)
    if files.names_in(store.root / ".git" / "worktrees"):
        hint = f"Remove them (`git -C {store.root} worktree list`), then retry."
        raise EccError("linked-worktree", "The store has linked worktrees, which keep the old history.", hint)


def own_branch(store: Store) -> str:
    return str(store.repo.references["HEAD"].target)


def tips(store: Store) -> dict[str, str]:
    """Return the target of every ref and of every stash entry."""
    references = store.repo.references.objects
    direct = {ref.name: str(ref.target) for ref in references if not isinstance(ref.target, str)}
    stashed = [entry[1].decode() for entry in _stash(store)] + [direct.pop(_STASH, "")]
    return direct | {_STASHED + commit: commit for commit in stashed if commit}


def switch_history(store: Store, leak: Leak, targets: dict[str, str]) -> None:
    """Move each ref of `tips` to its new target, then erase the old history.

    Once the branch has moved, an interrupted run can be finished without the secret.
    """
    _scrub_local(store, leak)
    files.replace(store.local(_ERASING), b"")
    branch, old = own_branch(store), str(store.head)
    _move_refs(store, leak, {ref: target for ref, target in targets.items() if ref != branch})
    if targets[branch] != old:  # the current branch moves last, with its working tree
        before, after = objects.tree_of(store.repo, old), objects.tree_of(store.repo, targets[branch])
        changes = {path: objects.read(after, path) for path in objects.changed_paths(before, after)}
        worktree.prepare(store, changes)
        if hasattr(os, "sync"):
            os.sync()  # the old objects are about to go
        deletions_first = sorted(changes, key=lambda path: changes[path] is not None)
        journal.publish(store, journal.Journal(branch, old, targets[branch], deletions_first, []))
    erase(store, leak)


def finish_interrupted(store: Store) -> None:
    """Finish erasing the old history after a killed purge. The caller must hold sync.lock."""
    if store.local(_ERASING).exists():
        with exclusively(store, Leak()):
            git_dir = store.root / ".git"  # a git that was killed with us has left its locks
            for lock in (*git_dir.glob("refs/**/*.lock"), *git_dir.glob("packed-refs.*")):
                files.remove(lock)
            erase(store, Leak())


def erase(store: Store, leak: Leak) -> None:
    """Delete unreachable objects, reflogs and caches, and rebuild the index."""
    git_dir = store.root / ".git"
    worktree.rescue_edits(store)
    _renew_git_index(store)
    for name in _LEFTOVER_FOLDERS:
        files.remove_tree(git_dir / name)
    logs = [log for log in (git_dir / "logs").rglob("*") if log.is_file() and log != _stash_log(store)]
    for path in (*logs, *(git_dir / name for name in _LEFTOVER_FILES), *git_dir.glob("objects/pack/*.keep")):
        files.remove(path)
    _scrub_local(store, leak)  # hooks may have logged meanwhile
    _collect_garbage(store)
    del store.repo  # it remembers objects that are gone
    with Lock(store.local("index.lock"), wait=600):
        for path in store.local().glob("*.sqlite*"):  # the index, and vectors made of the old text
            files.remove(path)
    files.remove(store.local("dashboard.html"))  # in which the text may stand escaped or cut
    store.refresh_index()
    files.remove(store.local(_ERASING))


def local_files(store: Store) -> Iterator[Path]:
    """Yield every file under .git except objects, refs and the clones of other repositories."""
    git_dir = store.root / ".git"
    skipped = {git_dir / "objects", git_dir / "refs", store.local("teams"), store.local(SCRATCH)}
    for folder, inner, names in os.walk(git_dir):
        inner[:] = [name for name in inner if Path(folder, name) not in skipped]
        paths = (Path(folder, name) for name in names)
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _scrub_local(store: Store, leak: Leak) -> None:
    git_dir = store.root / ".git"
    for path in list(local_files(store)):
        name = path.relative_to(git_dir).as_posix()
        if name in ("index", "packed-refs") or name.startswith((f"ecc/{reader.FILE}", "ecc/aside/")):
            continue  # made anew, or deleted
        data = files.read_bytes(path) or b""
        if leak.is_in(data):
            files.replace(path, _scrub_log(leak, data) if path.suffix == ".jsonl" else leak.scrub(data))
        if (renamed := leak.scrub_name(name)) != name:
            os.renames(path, git_dir / renamed)


def _scrub_log(leak: Leak, data: bytes) -> bytes:
    """Scrub a log and pad its lines to their old length, because readers remember byte offsets."""
    return b"\n".join(leak.scrub(line).ljust(len(line)) for line in data.split(b"\n"))


def _stash_log(store: Store) -> Path:
    return store.root / ".git" / "logs" / _STASH


def _stash(store: Store) -> list[list[bytes]]:
    """Return the stash's reflog, oldest first, as (previous commit, commit, rest of the line)."""
    return [line.split(b" ", 2) for line in (files.read_bytes(_stash_log(store)) or b"").splitlines()]


def _move_refs(store: Store, leak: Leak, targets: dict[str, str]) -> None:
    commands, entries = [], _stash(store)
    for ref, target in targets.items():
        if not ref.startswith(_STASHED):
            name = leak.scrub_name(ref)
            commands += [f"update {name} {target}\n", *[f"delete {ref}\n"] * (name != ref)]
    if top := store.repo.references.get(_STASH):
        commands.append(f"update {_STASH} {targets[f'{_STASHED}{top.target}']}\n")
    git.run(store.root, "update-ref", "--stdin", stdin="".join(commands).encode())
    log, previous = b"", b"0" * 40
    for _, commit, rest in entries:
        new = targets[_STASHED + commit.decode()].encode()
        log, previous = log + b" ".join([previous, new, leak.scrub(rest)]) + b"\n", new
    if log:
        files.replace(_stash_log(store), log)


def _renew_git_index(store: Store) -> None:
    """Rebuild git's index, whose caches name old trees. We hold index.lock, so git writes to a copy."""
    copy = store.local("drafts", "index").absolute()
    files.remove_tree(copy.parent)
    copy.parent.mkdir()
    env = git.environment(GIT_INDEX_FILE=str(copy))
    git.run(store.root, "read-tree", "HEAD", env=env)
    git.run(store.root, "update-index", "-q", "--refresh", env=env)
    os.replace(copy, store.root / ".git" / "index")


def _collect_garbage(store: Store) -> None:
    """Run `git gc` without packing refs or writing a graph, so that a kill leaves no lock behind."""
    options = ["gc.reflogExpire=never", "gc.reflogExpireUnreachable=never", "gc.bigPackThreshold=0"]
    options += ["gc.packRefs=false", "gc.writeCommitGraph=false"]
    settings = [word for option in options for word in ("-c", option)]
    deadline, env = time.monotonic() + _GC_WAIT_SECONDS, git.environment(LC_ALL="C")
    while True:
        try:
            git.run(store.root, *settings, "gc", "-q", "--prune=now", env=env)
            return
        except git.GitFailed as error:  # a save may have started one in the background
            if "already running" not in error.output or time.monotonic() > deadline:
                raise
            time.sleep(0.2)
