"""The switches that turn recording off, both ours and ECC's."""

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath, ecc_roots, local
from ecc_git.sessions.pausing import SKIP_VARIABLE, ending, is_skipped_folder
from ecc_git.sessions.project import Project

INTERNAL = "ECC_GIT_INTERNAL"  # set for our own calls of a model


def closed_gate(store: StrPath, project: Project, payload: JsonObject) -> tuple[str, str] | None:
    """Return the name of the switch that turns recording off here and how to undo it, or None."""
    if command := ending(store, project):
        return "`ecc-git pause`", f"Run {command}."
    folders = [
        os.fspath(store),
        local(store),
        ecc_roots()[0],
        os.path.dirname(os.environ.get("CLV2_CONFIG", "")),
    ]
    for folder in filter(None, folders):
        if os.path.exists(marker := os.path.join(folder, "disabled")):
            return f"the marker {marker}", "Delete that file."
    if os.environ.get("ECC_SKIP_OBSERVE", "").lower() in ("1", "true", "yes"):
        return _variable("ECC_SKIP_OBSERVE")
    if os.environ.get("ECC_HOOK_PROFILE") == "minimal":
        return _variable("ECC_HOOK_PROFILE")
    if is_skipped_folder(str(payload.get("cwd") or project.worktree)):
        return _variable(SKIP_VARIABLE)
    return None


def _variable(name: str) -> tuple[str, str]:
    return name, f"Change {name} in the environment that starts the host."
