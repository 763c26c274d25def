"""The `study` group, with the commands that run a study. `document` adds those for the finished work."""

import json
from typing import IO, Any

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table, warn
from ecc_git.core.errors import EccError
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger
from ecc_git.study.operations import OPERATIONS, runner
from ecc_git.study.operations.fields import Field, Operation
from ecc_git.study.status import listing, resume

_MOST_BYTES = 16 << 20
study_name = click.option("--study", "name", metavar="NAME", help="Which study; else the one last saved.")
_new_name = click.option("--study", "name", metavar="NAME", help="Its name; else that of the project.")
from_json = click.option(
    "--from-json", "source", type=click.File("rb"), metavar="FILE|-", help="The fields as one JSON object."
)


def read_fields(source: IO[bytes] | None) -> dict[str, Any]:
    """Parse a JSON object of fields. Decimals are kept as text, since micro Step 2.10 is not 2.1."""
    data = source.read(_MOST_BYTES + 1) if source else b"{}"
    hint = 'Give one object of up to 16 MiB, such as {"question": "…"}. `--help` lists its fields.'
    try:
        given = json.loads(data, parse_float=str) if len(data) <= _MOST_BYTES else None
    except (ValueError, RecursionError) as error:
        raise EccError("bad-input", f"The input is not JSON: {error}", hint) from None
    if not isinstance(given, dict):
        raise EccError("bad-input", "The input is not one JSON object within the limit.", hint)
    return given


def _show_receipt(result: Result) -> None:
    commit = (f"({result['commit'][:7]}) ", "dim")
    say(("saved ", "good"), f"{result['transaction']} ", commit, result["summary"])
    warn(*(f"  {blocker}" for blocker in result["blockers"]), *result["warnings"])
    _show_next(result["next"])


def _show_next(action: dict[str, str]) -> None:
    say(("Next: ", "dim"), (f"ecc-git study {action['command']}  ", "name"), action["why"])


class _InOrder(options.ListsByDefault):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder)
def study() -> None:
    """Learn a codebase node by node; each save is one commit.

    Example: ecc-git study start --goal "Follow one request to its response"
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
    _show_next(result["next"])


@command(_show_status, parent=study)
@study_name
def status(workspace: Workspace, name: str | None) -> Result:
    """All that a new session needs to resume, and the one next action.

    Example: ecc-git study status --json
    """
    return resume(workspace, ledger.find(workspace, name))


def _show_list(result: Result) -> None:
    hint = "No study here yet. `ecc-git study start --goal …` begins one."
    table([[(found["name"], "name"), found["brief"]] for found in result["studies"]], if_empty=hint)


@command(_show_list, "list", study)
def list_studies(workspace: Workspace) -> Result:
    """This project's studies, the one last saved first."""
    return {"studies": listing(workspace)}


@command(_show_receipt, parent=study)
@study_name
@from_json
def retry(workspace: Workspace, name: str | None, source: IO[bytes] | None) -> Result:
    """Save the oldest unsaved input, with the fields that you correct.

    Example: ecc-git study retry --from-json corrected.json
    """
    return runner.retry(workspace, name, read_fields(source))


@command(lambda result: say(f"Discarded the input of `{result['discarded']['operation']}`."), parent=study)
@study_name
def discard(workspace: Workspace, name: str | None) -> Result:
    """Drop the oldest unsaved input."""
    return runner.discard(workspace, name)


def _add_command(operation: Operation) -> None:
    def perform(workspace: Workspace, name: str | None, source: IO[bytes] | None, **flags: Any) -> Result:
        given = read_fields(source) | {key[1:]: value for key, value in flags.items() if value is not None}
        return runner.run(workspace, name, operation.name, given)

    lists = [
        f"\b\nIn JSON only, {field.name}: {field.help}" + "".join(f"\n  {inner}" for inner in field.each)
        for field in operation.fields
        if field.each
    ]
    example = f"Example: ecc-git study {operation.name} {operation.example}".rstrip()
    perform.__doc__ = "\n\n".join([operation.help, *lists, example])
    named = _new_name if operation.name == "start" else study_name
    made = command(_show_receipt, operation.name, study)(named(from_json(perform)))
    made.params[:0] = [_option(field) for field in operation.fields if not field.each]


def _option(field: Field) -> click.Option:
    """Build a field's flag. The operation validates it, and the `_` avoids clashes with common options."""
    return click.Option(
        [f"--{field.name.replace('_', '-')}", f"_{field.name}"],
        metavar="|".join(field.choices) or "TEXT",
        help=field.help + "  [required]" * field.required,
    )


for _operation in OPERATIONS.values():
    _add_command(_operation)
