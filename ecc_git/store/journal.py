"""The write protocol: lock, journal, compare-and-swap, and recovery from a kill at any point."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import pygit2

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.store import damage, leftovers, objects, worktree
from ecc_git.store.repository import Repository

_PATIENCE = 10  # seconds to wait for plain git


class Journal(NamedTuple):
    """What the next command needs to know to finish or discard a save that was killed."""

    ref: str
    old: str
    new: str
    placed: list[str]  # paths whose file we replace
    adopted: list[str]  # paths whose file a person wrote


@contextmanager
def writing(store: Repository) -> Iterator[None]:
    """Keep out other writers and plain git, and start from a recovered store."""
    if damaged := damage.config_error(store.root):  # git would fail only after the commit
        raise damaged
    with disk_errors(store), Lock(leftovers.lock_path(store.root)) as lock:
        os.write(lock.fd, leftovers.LOCK_MARK)
        _take_index_lock(store)
        try:
            store.reread_head()
            _recover(store)
            yield
        finally:
            # With a journal left, git's index may be stale, and plain git must stay out until recovery.
            if not leftovers.journal_path(store.root).exists() and leftovers.index_lock_is_ours(store.root):
                files.remove(leftovers.index_lock_path(store.root))


@contextmanager
def disk_errors(store: Repository) -> Iterator[None]:
    try:
        with damage.reported():
            yield
    except (OSError, pygit2.GitError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        full = any(os.strerror(code) in reason for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))
        hint = "Free some disk space" if full else "Check that you may write there"
        message = f"The store at {store.root} cannot be written: {reason}."
        raise EccError("disk-full" if full else "not-writable", message, f"{hint}, then retry.") from error


def publish(store: Repository, journal: Journal) -> None:
    """Move the branch, which is the moment of the save, and then the files."""
    files.write_state(leftovers.journal_path(store.root), journal._asdict(), sync=True)
    try:
        _swap(store, journal)
    except (OSError, pygit2.GitError, EccError):
        if not objects.contains(store.repo, store.reread_head(), journal.new):
            files.remove(leftovers.journal_path(store.root))
            raise
    try:
        _finish(store, journal)
    except (OSError, EccError) as error:
        message = f"Saved as {journal.new[:7]}, but the files of the store are not up to date yet: {error}"
        hint = "Check the disk's space and permissions. The next ecc-git command finishes the save."
        raise EccError("unfinished", message, hint, commit=journal.new) from error


def _take_index_lock(store: Repository) -> None:
    path, deadline = leftovers.index_lock_path(store.root), time.monotonic() + _PATIENCE
    while not leftovers.index_lock_is_ours(store.root):
        try:
            worktree.link_new(leftovers.lock_path(store.root), path)
        except FileExistsError:
            if time.monotonic() > deadline:
                hint = f"Let it finish. If no git is running, delete {path}."
                raise EccError("busy", "A git command is at work in the store.", hint) from None
            time.sleep(0.02)


def _swap(store: Repository, journal: Journal) -> None:
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            with store.repo.transaction() as swap:
                swap.lock_ref(journal.ref)
                if (store.reread_head() or "") != journal.old:
                    raise EccError("moved", "The store got another commit meanwhile.", "Try again.")
                commit = objects.commit_at(store.repo, journal.new)
                reason = "ecc-git: " + commit.message.partition("\n")[0]
                swap.set_target(journal.ref, commit.id, message=reason)
            return
        except (OSError, ValueError, pygit2.GitError):
            # git gc locks the ref for a moment, and frees it before we can look.
            held = (store.root / ".git" / f"{journal.ref}.lock").exists()
            if time.monotonic() > deadline - (0 if held else _PATIENCE - 0.2):
                raise
            time.sleep(0.02)


def _finish(store: Repository, journal: Journal) -> None:
    store.reread_head()
    worktree.place(store, journal.old, journal.new, journal.placed)
    # Removing a draft changes the status time of the file that is linked to it, which git must see.
    files.remove_tree(store.local("drafts"))
    worktree.update_git_index(store, journal.placed + journal.adopted)
    files.remove(leftovers.journal_path(store.root))
    files.remove_tree(store.local("drafts"))
    worktree.rescue_edits(store)


def _recover(store: Repository) -> None:
    if store.head and not damage.git_index_is_intact(store.root):
        if operation := git.operation_under_way(store.root / ".git"):
            raise damage.index_error(store.root, operation)
        worktree.rebuild_git_index(store)
    if state := files.read_state(leftovers.journal_path(store.root)):
        journal = Journal(**state)
        _remove_ref_lock(store, journal)
        if objects.contains(store.repo, store.head, journal.new):
            _finish(store, journal)
    elif store.head and leftovers.journal_path(store.root).exists():
        _finish(store, _rewritten_journal(store, store.head))
    files.remove(leftovers.journal_path(store.root))
    worktree.rescue_edits(store)


def _rewritten_journal(store: Repository, head: str) -> Journal:
    """Stand in for a damaged journal: prepare the files of the last commit that are not on disk yet."""
    parent = next(map(str, objects.commit_at(store.repo, head).parent_ids), "")
    old, new = objects.tree_of(store.repo, parent), objects.tree_of(store.repo, head)
    paths = list(objects.changed_paths(old, new))
    behind = [path for path in paths if worktree.read_working(store, path) in (None, objects.read(old, path))]
    worktree.prepare(store, {path: objects.read(new, path) for path in behind})
    return Journal("", parent, head, behind, sorted({*paths} - {*behind}))


def _remove_ref_lock(store: Repository, journal: Journal) -> None:
    """Remove the branch's lock if it names our commit or stays empty. Git's is empty only for a moment."""
    lock = store.root / ".git" / f"{journal.ref}.lock"
    with suppress(FileNotFoundError):
        if not lock.read_bytes():
            time.sleep(min(1, max(0, lock.stat().st_mtime + 1 - time.time())))
        if lock.read_text().strip() in ("", journal.new):
            lock.unlink()
