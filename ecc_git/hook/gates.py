"""The switches that turn recording off: ours, and those that ECC's users know."""

from __future__ import annotations

import os

from ecc_git.locations import ecc_roots, local
from ecc_git.sessions.pausing import is_paused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ecc_git.locations import StrPath
    from ecc_git.sessions.project import Project

INTERNAL = "ECC_GIT_INTERNAL"  # set for our own calls of a model
SUBAGENT = "a subagent"
_SKIPPED_PATHS = "observer-sessions,.claude-mem"


def closed_gate(store: StrPath, project: Project, payload: dict[str, Any]) -> str | None:
    if payload.get("agent_id"):
        return SUBAGENT
    if is_paused(store, project):
        return "`ecc-git pause`"
    folders = [
        os.fspath(store),
        local(store),
        ecc_roots()[0],
        os.path.dirname(os.environ.get("CLV2_CONFIG", "")),
    ]
    for folder in filter(None, folders):
        if os.path.exists(marker := os.path.join(folder, "disabled")):
            return f"the marker {marker}"
    if os.environ.get("ECC_SKIP_OBSERVE", "").lower() in ("1", "true", "yes"):
        return "ECC_SKIP_OBSERVE"
    if os.environ.get("ECC_HOOK_PROFILE") == "minimal":
        return "ECC_HOOK_PROFILE=minimal"
    folder = str(payload.get("cwd") or project.worktree)
    skipped = (
        part.strip() for part in (os.environ.get("ECC_OBSERVE_SKIP_PATHS") or _SKIPPED_PATHS).split(",")
    )
    return "ECC_OBSERVE_SKIP_PATHS" if any(part and part in folder for part in skipped) else None
