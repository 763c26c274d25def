"""Which purges a history has been through, and how a rewritten commit names the one that it replaces."""

import re
from contextlib import suppress

from pygit2 import Commit, Tree

from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault
from ecc_git.store import objects
from ecc_git.store.objects import File
from ecc_git.text.digest import digest

SUBJECT = "TX(store): purge a secret"
_WAS = re.compile(r"^Was: ([0-9a-f]{16})$", re.MULTILINE)
_ENDS_IN_TRAILERS = re.compile(rb"\n\n(?:[\w-]+: .*\n)+\Z")
_MOST = 10_000

# One id a purge, oldest first. Its length is the epoch; the ids tell apart two machines' purges.
Lineage = tuple[str, ...]


def lineage_of(tree: Tree | None) -> Lineage:
    return lineage_in(objects.read(tree, MANIFEST))


def lineage_in(file: File | None) -> Lineage:
    with suppress(Fault):
        manifest = read_manifest(file.data if file else b"")
        epoch, ids = manifest.get("epoch"), re.findall(r"\w+", str(manifest.get("purges", "")))
        if isinstance(epoch, int) and 0 < epoch <= _MOST:
            return tuple(ids + ["unknown"] * epoch)[:epoch]
    return ()


def follows(later: Lineage, earlier: Lineage) -> bool:
    return len(later) > len(earlier) and later[: len(earlier)] == earlier


def with_lineage(manifest: File, lineage: Lineage) -> File:
    """The lines go above `format`: below it they would merge with a new table, and fall into it."""
    rest = re.sub(rb"(?m)^(?:epoch|purges) *=.*\n?", b"", manifest.data.removeprefix(b"\xef\xbb\xbf"))
    lines = f'epoch = {len(lineage)}\npurges = "{" ".join(lineage)}"\n'.encode()
    found = re.search(rb"(?m)^format *=", rest)
    start = found.start() if found else 0
    return manifest._replace(data=rest[:start] + lines + rest[start:])


def alias(commit: str) -> str:
    """Not the id itself, by which a forge would go on serving the old commit to anyone."""
    return digest(commit, length=16)


def aliases(commit: Commit) -> list[str]:
    return [alias(str(commit.id)), *_WAS.findall(commit.raw_message.decode(errors="replace"))]


def naming_original(message: bytes, original: str) -> bytes:
    message = message.rstrip(b"\n") + b"\n"
    gap = b"" if _ENDS_IN_TRAILERS.search(message) else b"\n"
    return message + gap + f"Was: {alias(original)}\n".encode()
