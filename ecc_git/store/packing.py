"""Keeping objects in packs, since thousands of loose ones are slow to write and to read."""

import hashlib
import struct
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pygit2.enums import ObjectType

from ecc_git.core import files, git, processes

_WORTH_A_PACK = 100  # git's own limit, for what it fetches
_DUE_AT = 8  # loose objects in one of git's 256 folders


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
