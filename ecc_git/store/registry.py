"""The projects of a store: listing, tying, merging and deleting them."""

from typing import NamedTuple

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.records.kind import LESSON
from ecc_git.sessions import checkouts, observations
from ecc_git.sessions.project import Project
from ecc_git.store import objects
from ecc_git.store.projects import describe, project_path
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace


class Listed(NamedTuple):
    id: str
    name: str
    remotes: list[str]
    roots: list[str]
    linked: list[str]
    records: dict[str, int]  # by kind
    observations: int
    last_seen: float | None


def listing(store: Store) -> list[Listed]:
    """Return every project that has records or sessions, the most recently used first."""
    index = store.index
    records = index.counts_by_scope()
    seen = {project.id: project.name for project in observations.projects(store.root)}
    found = []
    for name in sorted({*records, *seen} - {GLOBAL}):
        row = index.find("project", name, [name])
        logs = observations.log_files(store.root, name)
        times = [entry["time"] for path in logs for entry, _ in observations.read_from(path)]
        project = Listed(
            name,
            row.text if row else seen.get(name, name),
            row.data["remotes"] if row else [],
            checkouts.roots_of(store.root, name),
            index.scopes([name])[1:-1],
            {kind: count for kind, count in records.get(name, {}).items() if kind != "project"},
            len(times),
            max(times, default=None),
        )
        found.append(project)
    return sorted(found, key=lambda project: -(project.last_seen or 0))


def pick(store: Store, name: str) -> Listed:
    """Return the project with this id or name, or whose id starts with it."""
    known = listing(store)
    exact = [p for p in known if p.id == name]
    matches = exact or [p for p in known if name and (p.name == name or p.id.startswith(name))]
    if len(matches) > 1:
        hint = "Name one: " + ", ".join(p.id for p in matches)
        raise EccError("ambiguous", f"Several projects match {name}.", hint)
    if not matches:
        raise EccError("not-found", f"No project matches {name}.", "`ecc-git projects` lists them.")
    return matches[0]


def link(workspace: Workspace, other: Listed) -> str | None:
    """Link two projects, so that each reads the other's knowledge."""
    workspace.scope_for("project")
    if other.id == workspace.project.id:
        raise EccError("same-project", "A project cannot be linked with itself.", "Name the other one.")
    if other.id in workspace.index.scopes([workspace.project.id]):
        return None
    with workspace.transaction(workspace.project.id) as transaction:
        describe(transaction, workspace.project, [other.id])
        return transaction.commit(f"{LESSON}: link {workspace.project.name} with {other.name}")


def tie_for_merge(transaction: Transaction, source: Listed, into: Listed) -> None:
    """Record the merged project's ids as former ids, so that a checkout with an old id sees everything."""
    former_ids = [name for name in (source.id, *source.linked) if name != into.id]
    describe(transaction, Project(into.id, into.name), former_ids)
    transaction.delete(project_path(source.id))


def delete(store: Store, projects: list[Listed]) -> str | None:
    """Delete projects. History keeps their records, but their local logs are gone for good."""
    with store.transaction() as transaction:
        for project in projects:
            for path in objects.files_under(transaction.tree, scope_folder(project.id)):
                transaction.delete(path)
        prefix = store.kinds.prefix_for(transaction.changes)
        commit = transaction.commit(f"{prefix}: delete the project {', '.join(p.name for p in projects)}")
    for project in projects:
        for folder in ("observations", "messages"):
            files.remove_tree(store.local(folder, project.id))
        for folder in ("days", "failures", "sightings", "skill-uses", "notices"):
            store.local(folder, f"{project.id}.json").unlink(missing_ok=True)
    return commit


def unused(store: Store) -> list[Listed]:
    """Return the projects that have no records, no sessions and no link to another project."""
    paths = objects.files_under(objects.tree_of(store.repo, store.head), "projects") if store.head else []
    with_files = {path.split("/")[1] for path in paths if not path.endswith("/project.md")}
    return [p for p in listing(store) if not (p.id in with_files or p.observations or p.linked)]
