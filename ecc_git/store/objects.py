"""Reading and writing blobs, trees and commits through pygit2, and keeping them in packs."""

import errno
import hashlib
import os
import struct
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2 import Blob, Commit, Oid, Repository, Signature, Tree
from pygit2.enums import FileMode, ObjectType, RepositoryOpenFlag

from ecc_git.core import clock, files, git, processes, utf8
from ecc_git.core.errors import EccError

_CACHED_TREE_BYTES = 16 << 20
_WORTH_A_PACK = 100  # git's own limit, for what it fetches
_DUE_AT = 8  # loose objects in one of git's 256 folders


class File(NamedTuple):
    data: bytes
    mode: int = FileMode.BLOB

    @property
    def text(self) -> str:
        """The content, with invalid bytes replaced. The validators allow no such byte in a record."""
        return self.data.decode(errors="replace")


def open_repository(root: Path) -> Repository:
    # By default libgit2 caches no tree over 4 kB, and reads a large folder again for each file in it.
    pygit2.settings.cache_object_limit(ObjectType.TREE, _CACHED_TREE_BYTES)
    try:
        repo = Repository(root, RepositoryOpenFlag.NO_SEARCH)
    except pygit2.GitError as error:
        hint = "A store needs SHA-1 objects and plain ref files. Name another folder with --store."
        raise EccError("not-a-store", f"The store at {root} cannot be opened: {error}", hint) from None
    if not (root / ".git").is_dir():
        hint = "Give --store the repository's main folder."
        raise EccError("not-a-store", f"{root} is a bare repository or a linked worktree.", hint)
    return repo


def commit_at(repo: Repository, commit: str | Oid) -> Commit:
    return repo[commit].peel(Commit)


def tree_of(repo: Repository, commit: str | Oid | None) -> Tree | None:
    return commit_at(repo, commit).tree if commit else None


def lookup(tree: Tree | None, path: str) -> pygit2.Object | None:
    try:
        return tree[path] if tree is not None else None
    except KeyError:
        return None


def blob_at(tree: Tree | None, path: str) -> Blob | None:
    entry = lookup(tree, path)
    return entry if isinstance(entry, Blob) else None


def as_file(entry: pygit2.Object | None) -> File | None:
    return File(entry.data, entry.filemode or FileMode.BLOB) if isinstance(entry, Blob) else None


def read(tree: Tree | None, path: str) -> File | None:
    return as_file(lookup(tree, path))


def holds(tree: Tree | None, path: str, file: File | None) -> bool:
    """Return whether the tree holds exactly this file. Hashing it is quicker than reading the tree's."""
    entry = blob_at(tree, path)
    if entry is None or file is None:
        return entry is None and file is None
    return (entry.filemode or FileMode.BLOB) == file.mode and entry.id == pygit2.hash(file.data)


def changed_paths(old: Tree | None, new: Tree | None, folder: str = "") -> Iterator[str]:
    """Yield the paths that differ. Unlike libgit2's diff, this skips equal subtrees without reading them."""
    before, after = _entries(old), _entries(new)
    for name in sorted(before.keys() | after.keys()):
        was, now = before.get(name), after.get(name)
        if was is not None and now is not None and (was.id, was.filemode) == (now.id, now.filemode):
            continue
        if isinstance(was, Blob) or isinstance(now, Blob):
            yield folder + name
        subtrees = [entry if isinstance(entry, Tree) else None for entry in (was, now)]
        yield from changed_paths(subtrees[0], subtrees[1], f"{folder}{name}/")


def files_under(tree: Tree | None, folder: str) -> list[str]:
    subtree = lookup(tree, folder)
    return list(changed_paths(None, subtree if isinstance(subtree, Tree) else None, f"{folder}/"))


def _entries(tree: Tree | None) -> dict[str, pygit2.Object]:
    return {} if tree is None else {utf8.decode(entry.raw_name or b""): entry for entry in tree}


def write_tree(repo: Repository, base: Tree | None, changes: Mapping[str, File | None]) -> Oid:
    builder = repo.TreeBuilder() if base is None else repo.TreeBuilder(base)
    folders: dict[str, dict[str, File | None]] = defaultdict(dict)
    for path, file in changes.items():
        name, _, rest = path.partition("/")
        if rest:
            folders[name][rest] = file
        elif file:
            builder.insert(name, _despite_gc(partial(repo.create_blob, file.data)), file.mode)
        elif builder.get(name) is not None:
            builder.remove(name)
    for name, inner in folders.items():
        current = lookup(base, name)
        subtree = write_tree(repo, current if isinstance(current, Tree) else None, inner)
        if len(repo[subtree].peel(Tree)):
            builder.insert(name, subtree, FileMode.TREE)
        elif isinstance(builder.get(name), Tree):
            builder.remove(name)
    return _despite_gc(builder.write)


def _despite_gc(write: Callable[[], Oid]) -> Oid:
    """Retry a write, since `git gc` may remove the empty folder that libgit2 just made for the object."""
    for _ in range(3):
        try:
            return write()
        except (OSError, pygit2.GitError) as error:
            if os.strerror(errno.ENOENT) not in str(error):
                raise
    return write()


def write_commit(repo: Repository, tree: Oid, parents: Sequence[str], message: str) -> str:
    """Write a commit object and return its id. No branch moves."""
    person = signature(repo)
    ids = [Oid(hex=parent) for parent in parents]
    return str(_despite_gc(lambda: repo.create_commit(None, person, person, message, tree, ids)))


def signature(repo: Repository) -> Signature:
    moment = int(clock.now())
    offset = time.localtime(moment).tm_gmtoff // 60
    name, email = (
        os.environ.get(f"GIT_AUTHOR_{key.upper()}") or (setting in repo.config and repo.config[setting]) or ""
        for key, setting in (("name", "user.name"), ("email", "user.email"))
    )
    try:
        return Signature(name, email, moment, offset)
    except (ValueError, pygit2.GitError):  # no identity is configured
        return Signature("ecc-git", "ecc-git@localhost", moment, offset)


def contains(repo: Repository, head: str | None, commit: str) -> bool:
    return head is not None and commit in repo and (head == commit or repo.descendant_of(head, commit))


def pack_blobs(root: Path, blobs: Collection[bytes]) -> None:
    """Store many blobs at once. libgit2 then finds them there, and writes no file for each."""
    if len(blobs) < _WORTH_A_PACK:
        return
    pack = b"".join([b"PACK", struct.pack(">II", 2, len(blobs)), *map(_entry, blobs)])
    pack += hashlib.sha1(pack, usedforsecurity=False).digest()
    with suppress(git.GitFailed):  # they are then written loose, and a full disk shows there
        git.run(root, "index-pack", "--stdin", stdin=pack)


def _entry(blob: bytes) -> bytes:
    """Encode a blob as gitformat-pack says: its type, its size in 4 and then 7 bits a byte, its content."""
    header, rest = bytearray([ObjectType.BLOB << 4 | len(blob) & 0x0F]), len(blob) >> 4
    while rest:
        header[-1] |= 0x80
        header.append(rest & 0x7F)
        rest >>= 7
    return bytes(header) + zlib.compress(blob, 1)


def repack_when_due(root: Path) -> None:
    sample = files.names_in(root / ".git" / "objects" / "17")  # the folder that git itself counts
    if len(sample) > _DUE_AT:
        # Without refs and reflogs, gc takes no lock that a save or a person could meet.
        options = [f"gc.auto={256 * _DUE_AT}", "gc.packRefs=false", "gc.autoDetach=false"]
        options += ["gc.reflogExpire=never", "gc.reflogExpireUnreachable=never"]
        settings = [word for option in options for word in ("-c", option)]
        processes.detach(["git", "-C", str(root), *settings, "gc", "--auto", "-q"], git.environment())
