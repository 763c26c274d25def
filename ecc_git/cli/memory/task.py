from collections.abc import Callable

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.detect.sources import current_session
from ecc_git.kinds.tasks.board import Board
from ecc_git.kinds.tasks.record import OPEN, STATUSES, STEP_STATUSES, brief, result_line, step_lines
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line

Texts = tuple[str, ...]
_task = click.option("--task", "task_id", metavar="ID", help="Another task than the current one.")


def _board(workspace: Workspace, task_id: str | None = None) -> Board:
    return Board(workspace, task_id, session=current_session())


def _saved(verb: str) -> Callable[[Result], None]:
    return lambda result: options.saved(result, f"{verb} {result['id']}")


@click.group(cls=options.ListsByDefault)
def task() -> None:
    """Keep a task's goal, steps and results across sessions and machines."""


@command(_saved("Started"), parent=task)
@click.argument("goal")
@click.option("--step", "steps", metavar="NAME", multiple=True, help="A step; repeat it for more.")
@click.option("--done-when", metavar="TEXT", multiple=True, help="What must be confirmed before it is done.")
@click.option("--constraint", "constraints", metavar="TEXT", multiple=True, help="A limit to keep to.")
@click.option("--context", default="", help="What one needs to know to take it up.")
def start(
    workspace: Workspace, goal: str, steps: Texts, done_when: Texts, constraints: Texts, context: str
) -> Result:
    """Start a task, which becomes the current one.

    Example: ecc-git task start "Move to Postgres" --step schema --step data --done-when "tests pass"
    """
    return _board(workspace).start(goal, steps, done_when, constraints, context)


def _show_current(result: Result) -> None:
    if not (found := result["task"]):
        return say("No task is open here.")
    say("\n".join([brief(found, 0), *map(result_line, found["results"])]))
    if found["status"] != OPEN:
        say(found["status"].capitalize(), f": {found['outcome']}" if found["outcome"] else ".")


@command(_show_current, parent=task)
@_task
def current(workspace: Workspace, task_id: str | None) -> Result:
    """The open task that was last worked on, with all its results.

    Example: ecc-git task current
    """
    return {"task": _board(workspace, task_id).current()}


def _progress(found: Result) -> str:
    return f"{sum(step['status'] == 'completed' for step in found['steps'])}/{len(found['steps'])}"


def _show_list(result: Result) -> None:
    table([[(t["id"], "name"), t["status"], _progress(t), one_line(t["goal"], 80)] for t in result["tasks"]])
    if not result["tasks"]:
        say("No task. Start one with `ecc-git task start GOAL`.")


@command(_show_list, "list", task)
@click.option("--status", type=click.Choice(STATUSES), help="Only these.")
def list_tasks(workspace: Workspace, status: str | None) -> Result:
    """This project's tasks, the one last worked on first.

    Example: ecc-git task list --status open
    """
    return {"tasks": _board(workspace).listing(status)}


def _show_steps(result: Result) -> None:
    """All of them, so that a mistyped name is seen to have added one."""
    _saved("Updated")(result)
    for line in step_lines(result):
        say("  ", line)


@command(_show_steps, parent=task)
@click.argument("name")
@click.argument("status", type=click.Choice(STEP_STATUSES))
@click.option("--note", default="", help="How it went, or why it failed.")
@_task
def step(workspace: Workspace, name: str, status: str, note: str, task_id: str | None) -> Result:
    """Set a step's status, by its name or number. A new name adds a step.

    Example: ecc-git task step schema completed
    """
    return _board(workspace, task_id).step(name, status, note)


@command(_saved("Added a result to"), parent=task)
@click.argument("text")
@click.option("--step", "name", default="", help="Its step; by default the one in progress.")
@_task
def result(workspace: Workspace, text: str, name: str, task_id: str | None) -> Result:
    """Record an intermediate result.

    Example: ecc-git task result "12 tables moved"
    """
    return _board(workspace, task_id).result(text, name)


@command(_saved("Updated"), parent=task)
@click.argument("items", metavar="ITEM...", nargs=-1, required=True)
@_task
def confirm(workspace: Workspace, items: Texts, task_id: str | None) -> Result:
    """Confirm Done When items, by their text or number.

    Example: ecc-git task confirm 1
    """
    return _board(workspace, task_id).confirm(items)


def _show_done(result: Result) -> None:
    _saved("Finished")(result)
    if result.get("ask"):
        say(result["ask"])


@command(_show_done, parent=task)
@click.option("--outcome", default="", help="What came of it, for the daily note.")
@click.option("--confirm", "items", metavar="ITEM", multiple=True, help="Confirm a Done When item first.")
@click.option("--force", is_flag=True, help="Finish although Done When is not confirmed.")
@_task
def done(workspace: Workspace, outcome: str, items: Texts, force: bool, task_id: str | None) -> Result:
    """Finish the task, once every Done When item is confirmed.

    Example: ecc-git task done --confirm "tests pass" --outcome "Orders are in Postgres"
    """
    finished = _board(workspace, task_id).finish(outcome, items, force)
    if workspace.store.settings["feedback.ask"] and not finished["feedback"]:
        finished["ask"] = f"How did it go? `ecc-git feedback good|bad|neutral --task {finished['id']}`"
    return finished


@command(_saved("Cancelled"), parent=task)
@click.option("--reason", default="", help="Why.")
@_task
def cancel(workspace: Workspace, reason: str, task_id: str | None) -> Result:
    """Give the task up.

    Example: ecc-git task cancel --reason "No longer needed"
    """
    return _board(workspace, task_id).cancel(reason)
