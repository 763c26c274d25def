"""The project ids that each checkout on this machine has had, so that a new remote loses no knowledge."""

from ecc_git.core.files import read_state, write_state
from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath, local
from ecc_git.sessions.project import Project


def all_checkouts(store: StrPath) -> dict[str, JsonObject]:
    """Return each known checkout by its root folder, with its `ids` (latest first) and `first_commit`."""
    return read_state(local(store, "checkouts.json"))


def known_ids(store: StrPath, project: Project) -> list[str]:
    """Return the project's id, followed by the ids that its checkout had before."""
    seen = all_checkouts(store).get(project.root)
    if not seen or (project.id not in seen["ids"] and not _same_repository(project, seen["first_commit"])):
        return [project.id]
    return list(dict.fromkeys([project.id, *seen["ids"]]))


def remember(store: StrPath, project: Project) -> None:
    """Record the current id of the project's checkout."""
    seen = all_checkouts(store).get(project.root)
    if not project.root or (seen and seen["ids"][0] == project.id and seen["first_commit"]):
        return
    from ecc_git.core import git
    from ecc_git.core.locks import Lock

    roots = git.ask(project.root, "rev-list", "--max-parents=0", "HEAD") or ""
    entry = {"ids": known_ids(store, project), "first_commit": roots.rpartition("\n")[2]}
    with Lock(local(store, "checkouts.lock"), wait=2):
        write_state(local(store, "checkouts.json"), all_checkouts(store) | {project.root: entry})


def _same_repository(project: Project, first_commit: str) -> bool:
    """Tell whether the folder still holds the same repository. Another must inherit nothing."""
    from ecc_git.core import git

    return not first_commit or git.ask(project.root, "cat-file", "-t", first_commit) is not None


def roots_of(store: StrPath, project_id: str) -> list[str]:
    """Return the root folders of the checkouts on this machine that have, or had, this id."""
    return [root for root, seen in all_checkouts(store).items() if project_id in seen["ids"]]
