"""Which purges a history has been through, and how a rewritten commit names the one that it replaces."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pygit2 import Commit, Repository
from pygit2.enums import SortMode

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault
from ecc_git.store import objects
from ecc_git.store.objects import File
from ecc_git.store.store import Store
from ecc_git.text.digest import digest

SUBJECT = "TX(store): purge a secret"
_WAS = re.compile(r"^Was: ([0-9a-f]{16})$", re.MULTILINE)
_ENDS_IN_TRAILERS = re.compile(rb"\n\n(?:[\w-]+: .*\n)+\Z")
_MOST = 10_000

# One id a purge, oldest first. Its length is the epoch; the ids tell apart two machines' purges.
Lineage = tuple[str, ...]


def of_store(store: Store) -> Lineage:
    return at(store.repo, store.head)


def at(repo: Repository, commit: str | None) -> Lineage:
    return lineage_in(objects.read(objects.tree_of(repo, commit), MANIFEST))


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


def walk(repo: Repository, tips: Iterable[str], since: str | None = None) -> Iterator[Commit]:
    """Parents first."""
    walker = repo.walk(None, SortMode.TOPOLOGICAL | SortMode.REVERSE)
    for tip in tips:
        walker.push(objects.commit_at(repo, tip).id)
    if since:
        walker.hide(since)
    return iter(walker)


def revived(repo: Repository, tips: Iterable[str]) -> set[str]:
    """Commits that stand in these histories beside the ones that replaced them, and all built on those."""
    commits, found = list(walk(repo, tips)), set[str]()
    replaced = {name for commit in commits for name in aliases(commit)[1:]}
    for commit in commits:
        if alias(str(commit.id)) in replaced or not found.isdisjoint(map(str, commit.parent_ids)):
            found.add(str(commit.id))
    return found


def are_mixed(repo: Repository, commits: Iterable[str | None], since: str | None = None) -> bool:
    """Whether they hold any such. All of history is read only if an older epoch has come in `since`."""
    tips = [commit for commit in commits if commit]
    latest = max((at(repo, tip) for tip in tips), key=len, default=())
    if not latest:
        return False
    manifests = {objects.read(commit.tree, MANIFEST) for commit in walk(repo, tips, since)}
    return any(lineage_in(manifest) != latest for manifest in manifests) and bool(revived(repo, tips))


def refuse_crossing(root: Path, revisions: list[str], hint: str) -> None:
    """For git's hooks, before HEAD is joined with these."""
    names = (f"{revision}^{{commit}}" for revision in ("HEAD", *revisions))
    if are_mixed(Repository(root), [git.ask(root, "rev-parse", "-q", "--verify", name) for name in names]):
        raise EccError("mixed-epochs", "This would bring back a secret that was purged from one side.", hint)


def naming_original(message: bytes, original: str) -> bytes:
    message = message.rstrip(b"\n") + b"\n"
    gap = b"" if _ENDS_IN_TRAILERS.search(message) else b"\n"
    return message + gap + f"Was: {alias(original)}\n".encode()
