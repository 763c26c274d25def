"""Stepping in before a tool call that a lesson forbids. A guard never grants a permission, and fails open."""

from __future__ import annotations

from ecc_git.core.files import read_state
from ecc_git.core.locations import local, read_head
from ecc_git.hook.call import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_WARNINGS = 5


def enforce(call: Call) -> None:
    file = call.argument("file_path") or call.argument("notebook_path")
    if not (file or call.argument("command")) or not (guards := _current(call.store)):
        return
    from ecc_git.sessions.checkouts import known_ids
    from ecc_git.sessions.tool_calls import Touched

    touched = Touched(call.tool, call.argument("command"), file, call.string("cwd"), call.project.worktree)
    for guard in (guard for guard in guards if touched.matches(guard["commands"], guard["paths"])):
        ids = set(known_ids(call.store, call.project))
        if (guard["in"] and ids.isdisjoint(guard["in"])) or not ids.isdisjoint(guard["except"]):
            continue
        reason = (
            f"This goes against a lesson that the person approved: {guard['lesson']} [ecc-git: {guard['id']}]"
        )
        if guard["mode"] != "warn":
            call.stop_tool(guard["mode"], reason)
        elif len(call.context) < _MOST_WARNINGS:
            call.context.append(reason)
        call.log("guard", id=guard["id"], mode=guard["mode"])


def _current(store: str) -> list[dict[str, Any]]:
    """Return the guards at HEAD. Those of an older commit are ignored, as they may have been reverted."""
    table = read_state(local(store, "guards.json"))
    if table.get("head") != read_head(store):
        from ecc_git.hook.freshness import wait_for_refresh

        wait_for_refresh(store)
        table = read_state(local(store, "guards.json"))
    return list(table["guards"]) if table and table["head"] == read_head(store) else []
