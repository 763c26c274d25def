"""Where a secret is. No name in the answer holds it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from pygit2 import Repository
from pygit2.enums import ObjectType

from ecc_git.core import files, git
from ecc_git.kinds.skills.edit import Edit, placements
from ecc_git.store import teams
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.sync import switching
from ecc_git.sync.leak import Leak

_REPLACED = re.compile(r"^(\.git/ecc/aside)/.*")  # passing copies, whose long names say nothing


@dataclass
class Found:
    files: list[str]  # in any commit, by content or by name
    messages: int  # of commits and tags
    unreachable: int  # objects
    local: list[str]
    outside: list[str]  # files that a learned edit put it into, which a purge leaves
    teams: list[str]  # which a purge leaves too

    @property
    def in_store(self) -> bool:
        return bool(self.files or self.messages or self.unreachable or self.local)


def find(workspace: Workspace, leak: Leak) -> Found:
    """Also teaches `leak` the ids that hold a part of the secret."""
    store, tips = workspace.store, switching.tips(workspace.store)
    revisions = "".join(f"{tip}\n" for tip in tips.values()).encode()
    listing = ["log", "--stdin", "--format=", "--name-only", "-z", "-m", "--root", "--no-renames"]
    paths = set(git.split(git.run(store.root, *listing, "--no-show-signature", stdin=revisions)))
    leak.add_cut_ids(part for path in paths for part in path.split("/"))
    rows = os.fsdecode(git.run(store.root, "rev-list", "--objects", "--stdin", stdin=revisions)).split("\n")
    reachable = {row[:40]: row[41:] for row in rows}
    holders = _holders(store.repo, leak)
    kinds = {name: kind for name, kind in holders.items() if name in reachable}
    named = {path for path in paths if leak.is_in(os.fsencode(path))}
    named |= {reachable[name] for name, kind in kinds.items() if kind == ObjectType.BLOB}
    holding = (path for path in switching.local_files(store) if holds(leak, path, store.root))
    local = {_REPLACED.sub(r"\1", path.relative_to(store.root).as_posix()) for path in holding}
    refs = [f".git/{ref}" for ref in tips if leak.is_in(os.fsencode(ref))]
    return Found(
        files=sorted(set(map(leak.scrub_name, named))),
        messages=sum(kind in (ObjectType.COMMIT, ObjectType.TAG) for kind in kinds.values()),
        unreachable=len(holders) - len(kinds),
        local=sorted(map(leak.scrub_name, [*refs, *local])),
        outside=_outside(workspace, leak),
        teams=[name for name in teams.all_teams(store) if _team_holds(store, name, leak)],
    )


def holds(leak: Leak, path: Path, root: Path) -> bool:
    data = files.read_bytes(path) if path.is_file() else None
    return leak.is_in(os.fsencode(path.relative_to(root))) or leak.is_in(data or b"")


def _holders(repo: Repository, leak: Leak) -> dict[str, int]:
    read = ((name, *repo.odb.read(name)) for name in repo.odb)
    return {str(name): kind for name, kind, data in read if leak.is_in(data)}


def _team_holds(store: Store, name: str, leak: Leak) -> bool:
    clone = teams.clone_of(store, name)
    return clone.is_dir() and bool(_holders(Repository(clone), leak))


def _outside(workspace: Workspace, leak: Leak) -> list[str]:
    store = workspace.store
    edited = {Path(placement.file) for placement in placements(store)}
    edited |= {file for row in store.index.of_kind("edit") if (file := Edit.from_row(row).file(workspace))}
    away = (file for file in edited if not file.resolve().is_relative_to(store.root.resolve()))
    return sorted(leak.scrub_name(str(file)) for file in away if holds(leak, file, file.parent))
