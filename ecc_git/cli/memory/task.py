import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, say, table
from ecc_git.detect.sources import current_session
from ecc_git.kinds.tasks.board import Board
from ecc_git.kinds.tasks.record import OPEN, STATUSES, STEP_STATUSES, brief, result_line, step_lines
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line

Texts = tuple[str, ...]
_task = click.option("--task", "task_id", metavar="ID", help="Use this task instead of the current one.")


def _board(workspace: Workspace, task_id: str | None = None) -> Board:
    return Board(workspace, task_id, session=current_session())


@click.group(cls=options.ListsByDefault)
def task() -> None:
    """Track a task's goal, steps and results across sessions and machines."""


@command(options.show_saved("Started {id}"), parent=task)
@click.argument("goal")
@click.option("--step", "steps", metavar="NAME", multiple=True, help="Add a step. Repeatable.")
@click.option("--done-when", metavar="TEXT", multiple=True, help="Add a condition for finishing. Repeatable.")
@click.option("--constraint", "constraints", metavar="TEXT", multiple=True, help="Add a limit to respect.")
@click.option("--context", default="", help="Give the background that someone needs to resume the task.")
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
    """Show the open task that was last worked on, with all its results."""
    return {"task": _board(workspace, task_id).current()}


def _row(found: Result) -> list[Part]:
    progress = f"{sum(step['status'] == 'completed' for step in found['steps'])}/{len(found['steps'])}"
    return [(found["id"], "name"), found["status"], progress, one_line(found["goal"], 80)]


def _show_list(result: Result) -> None:
    hint = "No task. Start one with `ecc-git task start GOAL`."
    table([_row(found) for found in result["tasks"]], if_empty=hint)


@command(_show_list, "list", task)
@click.option("--status", type=click.Choice(STATUSES), help="List only the tasks with this status.")
def list_tasks(workspace: Workspace, status: str | None) -> Result:
    """List this project's tasks, most recently worked on first.

    Example: ecc-git task list --status open
    """
    return {"tasks": _board(workspace).listing(status)}


def _show_steps(result: Result) -> None:
    """Print every step, so that the user notices when a mistyped name has added a step."""
    options.saved(result, f"Updated {result['id']}")
    for line in step_lines(result):
        say("  ", line)


@command(_show_steps, parent=task)
@click.argument("name")
@click.argument("status", type=click.Choice(STEP_STATUSES))
@click.option("--note", default="", help="Say how the step went, or why it failed.")
@_task
def step(workspace: Workspace, name: str, status: str, note: str, task_id: str | None) -> Result:
    """Set a step's status, by its name or number. A new name adds a step.

    Example: ecc-git task step schema completed
    """
    return _board(workspace, task_id).step(name, status, note)


@command(options.show_saved("Added a result to {id}"), parent=task)
@click.argument("text")
@click.option(
    "--step", "name", default="", help="Name the result's step. The default is the one in progress."
)
@_task
def result(workspace: Workspace, text: str, name: str, task_id: str | None) -> Result:
    """Record an intermediate result.

    Example: ecc-git task result "12 tables moved"
    """
    return _board(workspace, task_id).result(text, name)


@command(options.show_saved("Updated {id}"), parent=task)
@click.argument("items", metavar="ITEM...", nargs=-1, required=True)
@_task
def confirm(workspace: Workspace, items: Texts, task_id: str | None) -> Result:
    """Confirm that --done-when conditions are met. Name each by its text or number.

    Example: ecc-git task confirm 1
    """
    return _board(workspace, task_id).confirm(items)


def _show_done(result: Result) -> None:
    options.saved(result, f"Finished {result['id']}")
    if result.get("ask"):
        say(result["ask"])


@command(_show_done, parent=task)
@click.option("--outcome", default="", help="Describe the outcome, for the daily note.")
@click.option("--confirm", "items", metavar="ITEM", multiple=True, help="First confirm this condition.")
@click.option("--force", is_flag=True, help="Finish even if a condition is not confirmed.")
@_task
def done(workspace: Workspace, outcome: str, items: Texts, force: bool, task_id: str | None) -> Result:
    """Finish the task. Every --done-when condition must be confirmed.

    Example: ecc-git task done --confirm "tests pass" --outcome "Orders are in Postgres"
    """
    finished = _board(workspace, task_id).finish(outcome, items, force)
    if workspace.store.settings["feedback.ask"] and not finished["feedback"]:
        finished["ask"] = f"How did it go? `ecc-git feedback good|bad|neutral --task {finished['id']}`"
    return finished


@command(options.show_saved("Cancelled {id}"), parent=task)
@click.option("--reason", default="", help="Say why the task is cancelled.")
@_task
def cancel(workspace: Workspace, reason: str, task_id: str | None) -> Result:
    """Cancel the task.

    Example: ecc-git task cancel --reason "No longer needed"
    """
    return _board(workspace, task_id).cancel(reason)
