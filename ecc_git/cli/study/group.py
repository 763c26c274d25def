"""The `study` command group, with `status`, `list`, `retry` and `discard`."""

from importlib import import_module
from typing import IO

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result
from ecc_git.cli.output import say, table, warn
from ecc_git.cli.study.operations import (
    command_for,
    from_json,
    read_fields,
    show_next,
    show_receipt,
    study_name,
)
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger
from ecc_git.study.operations import OPERATIONS, runner
from ecc_git.study.status import listing, resume

_MODULE_OF = {
    **dict.fromkeys(("check", "ready"), "document"),
    **dict.fromkeys(("document", "cold-start", "stale"), "document"),
    **dict.fromkeys(("import", "export", "migrate"), "document"),
}


class _Commands(options.ListsByDefault):
    """A group that builds or imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *OPERATIONS, *_MODULE_OF]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in OPERATIONS:
            return command_for(OPERATIONS[cmd_name])
        if cmd_name not in _MODULE_OF:
            return self.commands.get(cmd_name)
        members = vars(import_module(f"ecc_git.cli.study.{_MODULE_OF[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)


@click.group(cls=_Commands)
def study() -> None:
    """Learn a codebase node by node; each save is one commit.

    Example: ecc-git study start --goal "Follow one request to its response" --language en
    """


def _show_status(result: Result) -> None:
    say((result["study"], "title"), f"  {result['goal']}")
    place = " / ".join(result[key] for key in ("step", "scenario", "node") if result[key])
    state = f"{result['state']} at {result['transaction']}" if result["state"] else "In an older schema"
    say(f"{state}, Step {place}")
    for line in result["resume"]:
        say(f"  {line}")
    table([[f"Step {step['id']}", step["status"], step["topic"]] for step in result["steps"]], "  ")
    table([[node["id"], node["status"], node["symbol"]] for node in result["nodes"]], "  ")
    table([[q["id"], q["status"], q["summary"]] for q in result["open_questions"]], "  ")
    for review in result["due_reviews"]:
        warn(f"Review due {review['due']}: {review['subject']} ({review['form']})")
    for kept in result["unsaved"]:
        warn(f"unsaved: {kept['operation']}: {'; '.join(kept['reasons'])}")
    show_next(result["next"])


@options.command(_show_status, parent=study)
@study_name
def status(workspace: Workspace, name: str | None) -> Result:
    """All that a new session needs to resume, and the one next action.

    Example: ecc-git study status --json
    """
    return resume(workspace, ledger.find(workspace, name))


def _show_list(result: Result) -> None:
    table([[(found["name"], "name"), found["brief"]] for found in result["studies"]])
    if not result["studies"]:
        say("No study here yet. `ecc-git study start --goal …` begins one.")


@options.command(_show_list, "list", study)
def list_studies(workspace: Workspace) -> Result:
    """This project's studies, the one last saved first.

    Example: ecc-git study list
    """
    return {"studies": listing(workspace)}


@options.command(show_receipt, parent=study)
@study_name
@from_json
def retry(workspace: Workspace, name: str | None, source: IO[bytes] | None) -> Result:
    """Save the oldest unsaved input, with the fields that you correct.

    Example: ecc-git study retry --from-json corrected.json
    """
    return runner.retry(workspace, name, read_fields(source))


@options.command(
    lambda result: say(f"Discarded the input of `{result['discarded']['operation']}`."), parent=study
)
@study_name
def discard(workspace: Workspace, name: str | None) -> Result:
    """Drop the oldest unsaved input.

    Example: ecc-git study discard
    """
    return runner.discard(workspace, name)
