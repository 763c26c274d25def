"""The MCP tools that track tasks and record the user's feedback on them."""

from collections.abc import Callable
from typing import Literal

from ecc_git.detect.sources import current_session
from ecc_git.kinds.tasks.board import Board, give
from ecc_git.mcp.tools import Result, Tools
from ecc_git.store.workspace import Workspace
from ecc_git.upkeep.backlog import catch_up


def register(tools: Tools) -> None:
    tools.records(task)
    tools.records(feedback)


def task(
    workspace: Workspace,
    action: Literal["start", "current", "list", "step", "result", "confirm", "done", "cancel"],
    text: str = "",
    step: str = "",
    status: Literal["pending", "in_progress", "completed", "failed"] = "completed",
    steps: list[str] | None = None,
    done_when: list[str] | None = None,
    constraints: list[str] | None = None,
    context: str = "",
    force: bool = False,
    id: str | None = None,
) -> Result:
    """Track a task of several steps. The task survives compaction of the conversation.

    start: `text` is the goal, with `steps`, `done_when`, `constraints` and `context`.
    step: set `step` (a name or number) to `status`. result: record `text`.
    confirm, done: `done_when` names the items that you have checked; done needs all, or `force`.
    For step, done and cancel, `text` says how it went. Without `id`, the current task is meant.
    """
    board = Board(workspace, id or None, session=current_session(), by_agent=True)
    if action == "list":
        latest = board.listing()[:50]
        return {"tasks": [{key: found[key] for key in ("id", "goal", "status")} for found in latest]}
    actions: dict[str, Callable[[], Result | None]] = {
        "start": lambda: board.start(text, steps or (), done_when or (), constraints or (), context),
        "current": board.current,
        "step": lambda: board.step(step, status, text),
        "result": lambda: board.result(text, step),
        "confirm": lambda: board.confirm(done_when or ()),
        "done": lambda: board.finish(text, done_when or (), force),
        "cancel": lambda: board.cancel(text),
    }
    return {"task": actions[action]()}


def feedback(
    workspace: Workspace,
    rating: Literal["good", "bad", "neutral"],
    tags: list[str] | None = None,
    note: str = "",
    id: str | None = None,
) -> Result:
    """Record how the person says the latest task, or the task `id`, went. Never rate your own work.

    `tags` name the kind of task. `note` is their words: for bad, what went wrong and what to do instead.
    """
    catch_up(workspace)
    return give(workspace, rating, tags or (), note, id or None, session=current_session(), by_agent=True)
