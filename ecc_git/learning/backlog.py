"""The sessions that no background pass has finished with."""

import os

from ecc_git import files
from ecc_git.sessions import observations
from ecc_git.store.workspace import Workspace


def catch_up(workspace: Workspace) -> None:
    """Profile them, so that a command sees the latest work."""
    if names := _unfinished(workspace):
        from ecc_git.learning.profiles import profile_sessions  # slow to load, and seldom needed

        profile_sessions(workspace, names)


def _unfinished(workspace: Workspace) -> list[str]:
    store, project_id = workspace.store, workspace.project.id
    cursors = files.read_state(store.local("observer", "cursors.json"))
    names = [name for project, name, _ in cursors.get("open", []) if project["id"] == project_id]
    for path in observations.log_files(store.root, project_id):
        offset = cursors.get("logs", {}).get(cursor_key(project_id, path), 0)
        names += [entry["session"] for entry, _ in observations.read_from(path, offset)]
    return list(dict.fromkeys(names))


def cursor_key(project_id: str, path: str) -> str:
    return f"{project_id}/{os.path.basename(path)}"
