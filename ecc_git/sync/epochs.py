"""Tracking which purges a history has been through.

A purge rewrites history and raises the epoch in the store's manifest. Each rewritten commit gets a `Was:`
trailer, by which other clones match it to the commit that it replaces.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pygit2 import Commit, Repository
from pygit2.enums import SortMode

from ecc_git.core import git, utf8
from ecc_git.core.errors import EccError
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault
from ecc_git.store import objects
from ecc_git.store.objects import File
from ecc_git.store.store import Store
from ecc_git.sync.unpushed_purge import REF as UNPUSHED
from ecc_git.text.digest import digest

SUBJECT = "TX(store): purge a secret"
_WAS = re.compile(r"^Was: ([0-9a-f]{16})$", re.MULTILINE)
_ENDS_IN_TRAILERS = re.compile(rb"\n\n(?:[\w-]+: .*\n)+\Z")
_MAX_EPOCH = 10_000

# The id of each purge, oldest first. The length is the epoch, and the ids tell two machines' purges apart.
Lineage = tuple[str, ...]


def of_store(store: Store) -> Lineage:
    return at(store.repo, store.head)


def at(repo: Repository, commit: str | None) -> Lineage:
    return lineage_in(objects.read(objects.tree_of(repo, commit), MANIFEST))


def lineage_in(file: File | None) -> Lineage:
    with suppress(Fault):
        manifest = read_manifest(file.data if file else b"")
        epoch, ids = manifest.get("epoch"), re.findall(r"\w+", str(manifest.get("purges", "")))
        if isinstance(epoch, int) and 0 < epoch <= _MAX_EPOCH:
            return tuple(ids + ["unknown"] * epoch)[:epoch]
    return ()


def follows(later: Lineage, earlier: Lineage) -> bool:
    return len(later) > len(earlier) and later[: len(earlier)] == earlier


def with_lineage(manifest: File, lineage: Lineage) -> File:
    """Return the manifest with this lineage.

    The new lines go above `format`. Below it, a merge could move them into a table that was added later.
    """
    rest = re.sub(r"(?m)^(?:epoch|purges) *=.*\n?", "", utf8.decode(manifest.data))
    lines = f'epoch = {len(lineage)}\npurges = "{" ".join(lineage)}"\n'
    start = found.start() if (found := re.search(r"(?m)^format *=", rest)) else 0
    return manifest._replace(data=(rest[:start] + lines + rest[start:]).encode())


def commit_lineage(repo: Repository, parent: str, lineage: Lineage) -> str:
    """Write the commit that gives a history this lineage. No ref moves."""
    before = objects.tree_of(repo, parent)
    manifest = with_lineage(objects.read(before, MANIFEST) or File(b""), lineage)
    tree = objects.write_tree(repo, before, {MANIFEST: manifest})
    return objects.write_commit(repo, tree, [parent], f"{SUBJECT}, epoch {len(lineage)}\n")


def unpushed_purge(repo: Repository) -> str | None:
    """Return the commit of this machine's latest purge, unless the remote is known to have it."""
    ref = repo.references.get(UNPUSHED)
    return None if ref is None else str(ref.target)


def note_remote_has(store: Store, commit: str | None) -> None:
    """Stop holding the unpushed purge, if the remote's commit has been through it."""
    purged = unpushed_purge(store.repo)
    if purged and len(at(store.repo, commit)) >= len(at(store.repo, purged)):
        git.run(store.root, "update-ref", "-d", UNPUSHED)


def alias(commit: str) -> str:
    """Hash a commit id, because a forge goes on serving a purged commit to anyone who knows its real id."""
    return digest(commit, length=16)


def aliases(commit: Commit) -> list[str]:
    return [alias(str(commit.id)), *_WAS.findall(utf8.decode(commit.raw_message))]


def walk(repo: Repository, tips: Iterable[str], since: str | None = None) -> Iterator[Commit]:
    """Iterate over the commits that `tips` reach and `since` does not, parents first."""
    walker = repo.walk(None, SortMode.TOPOLOGICAL | SortMode.REVERSE)
    for tip in tips:
        walker.push(objects.commit_at(repo, tip).id)
    if since:
        walker.hide(since)
    return iter(walker)


def revived_commits(repo: Repository, tips: Iterable[str]) -> set[str]:
    """Return the pre-purge commits that are present beside their replacements, and their descendants."""
    commits, found = list(walk(repo, tips)), set[str]()
    replaced = {name for commit in commits for name in aliases(commit)[1:]}
    for commit in commits:
        if alias(str(commit.id)) in replaced or not found.isdisjoint(map(str, commit.parent_ids)):
            found.add(str(commit.id))
    return found


def are_mixed(repo: Repository, commits: Iterable[str | None], since: str | None = None) -> bool:
    """Return whether these commits together reach both a purged history and the history that it replaced.

    The whole history is read only if a commit of an older epoch has arrived after `since`.
    """
    tips = [commit for commit in commits if commit]
    latest = max((at(repo, tip) for tip in tips), key=len, default=())
    if not latest:
        return False
    manifests = {objects.read(commit.tree, MANIFEST) for commit in walk(repo, tips, since)}
    return any(lineage_in(manifest) != latest for manifest in manifests) and bool(revived_commits(repo, tips))


def refuse_crossing(root: Path, revisions: list[str], hint: str) -> None:
    """Refuse to merge or rebase HEAD with `revisions` if that would undo a purge. Git hooks call this."""
    names = (f"{revision}^{{commit}}" for revision in ("HEAD", UNPUSHED, *revisions))
    if are_mixed(Repository(root), [git.ask(root, "rev-parse", "-q", "--verify", name) for name in names]):
        raise EccError("mixed-epochs", "This would bring back a secret that was purged from one side.", hint)


def add_was_trailer(message: bytes, original: str) -> bytes:
    message = message.rstrip(b"\n") + b"\n"
    gap = b"" if _ENDS_IN_TRAILERS.search(message) else b"\n"
    return message + gap + f"Was: {alias(original)}\n".encode()
