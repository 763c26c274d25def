"""Bringing the files on disk and git's index up to a commit without losing a hand edit.

A file is never overwritten. It is moved aside and its successor is linked into the gap. An edit
that reaches the old file, even later through an open handle, is found there and merged back.
"""

from __future__ import annotations

import os
import shutil
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pygit2.enums import FileMode

from ecc_git.core import files, git
from ecc_git.records.merge import merge
from ecc_git.store import objects
from ecc_git.store.objects import File
from ecc_git.store.repository import Repository
from ecc_git.text.digest import digest

if TYPE_CHECKING:
    from ecc_git.core.locations import StrPath

_WATCH_SECONDS = 60
_FEW = 64


def read_working(store: Repository, path: str, most: int = -1) -> File | None:
    target = os.path.join(store.root, path)
    try:
        mode = os.lstat(target).st_mode
        if stat.S_ISLNK(mode):
            return File(os.fsencode(os.readlink(target)), FileMode.LINK)
        if stat.S_ISDIR(mode):
            return None
        with open(target, "rb") as file:
            data = file.read(most)
    except (FileNotFoundError, NotADirectoryError):
        return None
    executable = os.name == "posix" and mode & stat.S_IXUSR
    return File(data, FileMode.BLOB_EXECUTABLE if executable else FileMode.BLOB)


def staged_blobs(store: Repository, paths: list[str]) -> dict[str, str]:
    limit = paths if len(paths) <= _FEW else []
    rows = git.split(git.run(store.root, "--literal-pathspecs", "ls-files", "-sz", "--", *limit))
    return {row.partition("\t")[2]: row.split()[1] for row in rows}


def prepare(store: Repository, changes: Mapping[str, File | None]) -> None:
    """Write the new files beforehand, so that a full disk shows while nothing has changed yet."""
    drafts = store.local("drafts")
    files.remove_tree(drafts)
    drafts.mkdir()
    earlier = time.time() - 2
    for path, file in changes.items():
        if file:
            mode = 0o777 if file.mode == FileMode.BLOB_EXECUTABLE else 0o666
            files.write_new(_draft(drafts, path), file.data, mode, sync=len(changes) <= _FEW)
            if len(changes) > _FEW:  # Every `git status` rereads a file from the same second as the index.
                os.utime(_draft(drafts, path), (earlier, earlier))


def place(store: Repository, old_commit: str, new_commit: str, paths: list[str]) -> None:
    """Put the prepared files in place. Safe to repeat after a kill at any point."""
    old, new = objects.tree_of(store.repo, old_commit), objects.tree_of(store.repo, new_commit)
    drafts, asides = store.local("drafts"), store.local("aside", f"{old_commit}-{new_commit}")
    for path in paths:
        target, draft = os.path.join(store.root, path), _draft(drafts, path)
        has_draft = os.path.exists(draft)
        if not has_draft and objects.blob_at(new, path) is not None:
            continue  # an earlier attempt has placed it
        if objects.lookup(old, path) is not None and not (aside := asides / path).exists():
            aside.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                os.rename(target, aside)
        folder = os.path.dirname(target)
        if has_draft:
            if not os.path.isdir(folder):
                os.makedirs(folder, exist_ok=True)
            with suppress(FileExistsError):
                link_new(draft, target)
        else:
            with suppress(OSError):  # stops at the first folder that is not empty
                os.removedirs(folder)


def _draft(drafts: Path, path: str) -> str:
    return os.path.join(drafts, digest(path, length=32))


def link_new(source: StrPath, target: StrPath) -> None:
    """Link or copy `source` to `target` so that it appears whole. Raise FileExistsError if it exists."""
    try:
        os.link(source, target)
    except FileExistsError:
        raise
    except OSError:  # a file system without hard links
        with open(target, "xb") as file:
            file.write(Path(source).read_bytes())
        shutil.copymode(source, target)


def update_git_index(store: Repository, paths: list[str]) -> None:
    """Stage these paths. We hold index.lock, so git works on a copy that then replaces the index."""
    index, copy = store.root / ".git" / "index", store.local("drafts", f"index-{time.time_ns()}")
    copy.parent.mkdir(exist_ok=True)
    with suppress(FileNotFoundError):
        shutil.copy2(index, copy)  # with its time, by which git tells what it must read again
    tree, env = objects.tree_of(store.repo, store.head), git.environment(GIT_INDEX_FILE=str(copy))
    edited = {path for path in paths if not objects.holds(tree, path, read_working(store, path))}
    # Staging from disk records each file's size and time, which spares every later `status` reading it.
    clean = git.join([path for path in paths if path not in edited])
    git.run(
        store.root, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=clean, env=env
    )
    if edited:
        entries = ((path, objects.lookup(tree, path)) for path in edited)
        rows = [f"0 {'0' * 40}\t{p}" if e is None else f"{e.filemode:o} {e.id}\t{p}" for p, e in entries]
        git.run(store.root, "update-index", "-z", "--index-info", stdin=git.join(rows), env=env)
    if copy.exists():
        os.replace(copy, index)


def rebuild_git_index(store: Repository) -> None:
    """Make git's index anew from HEAD. Edits on disk stay, but are no longer staged."""
    copy = store.local(f"git-index-{time.time_ns()}")
    env = git.environment(GIT_INDEX_FILE=str(copy))
    try:
        git.run(store.root, "read-tree", "HEAD", env=env)
        git.run(store.root, "update-index", "-q", "--refresh", env=env)
        os.replace(copy, store.root / ".git" / "index")
    finally:
        files.remove(copy)


def rescue_edits(store: Repository) -> None:
    """Restore what a person wrote into a file while we were replacing it."""
    for name in files.names_in(store.local("aside")):
        folder, old_commit = store.local("aside", name), name.partition("-")[0]
        expired = time.time() - folder.stat().st_mtime > _WATCH_SECONDS
        old = objects.tree_of(store.repo, old_commit) if old_commit in store.repo else None
        for aside in [path for path in folder.rglob("*") if path.is_file()]:
            path, data = aside.relative_to(folder).as_posix(), aside.read_bytes()
            if objects.holds(old, path, File(data, FileMode.BLOB)):
                continue
            if (expected := objects.read(old, path)) and _is_edit(expected.data, data):
                _restore_edit(store, path, expected.data, data)
                aside.unlink()
        if expired:
            files.remove_tree(folder)


def _is_edit(before: bytes, after: bytes) -> bool:
    """Tell a person's edit from an unchanged file, and from one that a power cut zeroed or cut short."""
    is_zeroed = after.endswith(b"\0") and not before.endswith(b"\0")
    is_cut_short = before.startswith(after) and not after.endswith(b"\n")
    return after != before and not is_zeroed and not is_cut_short


def _restore_edit(store: Repository, path: str, base: bytes, edited: bytes) -> None:
    target = store.root / path
    current = files.read_bytes(target)
    merged = merge(base, base if current is None else current, edited)
    if not merged.clean:  # `status` names this file as uncommitted
        target = target.with_name(f"{target.name}.edited-{digest(edited.hex(), length=6)}")
    files.replace(target, merged.data if merged.clean else edited)
