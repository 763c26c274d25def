"""One command for each operation of a study, made from the table of operations."""

import json
from typing import IO, Any

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result
from ecc_git.cli.output import say, warn
from ecc_git.core.errors import EccError
from ecc_git.store.workspace import Workspace
from ecc_git.study.operations.fields import Field, Operation
from ecc_git.study.operations.runner import run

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


def show_receipt(result: Result) -> None:
    say(
        ("saved ", "good"),
        f"{result['transaction']} ",
        (f"({result['commit'][:7]}) ", "dim"),
        result["summary"],
    )
    for blocker in result["blockers"]:
        warn(f"  {blocker}")
    for warning in result["warnings"]:
        warn(warning)
    show_next(result["next"])


def show_next(action: dict[str, str]) -> None:
    say(("Next: ", "dim"), (f"ecc-git study {action['command']}  ", "name"), action["why"])


def command_for(operation: Operation) -> click.Command:
    def perform(workspace: Workspace, name: str | None, source: IO[bytes] | None, **flags: Any) -> Result:
        given = read_fields(source) | {key[1:]: value for key, value in flags.items() if value is not None}
        return run(workspace, name, operation.name, given)

    lists = [
        f"\b\nIn JSON only, {field.name}: {field.help}\n{_listed(field)}"
        for field in operation.fields
        if field.each
    ]
    example = f"Example: ecc-git study {operation.name} {operation.example}".rstrip()
    perform.__doc__ = "\n\n".join([operation.help, *lists, example])
    named = _new_name if operation.name == "start" else study_name
    made = options.command(show_receipt, operation.name)(named(from_json(perform)))
    made.params[:0] = [_option(field) for field in operation.fields if not field.each]
    return made


def _listed(field: Field) -> str:
    return "\n".join(f"  {inner}" for inner in field.each)


def _option(field: Field) -> click.Option:
    """Build a field's flag. The operation validates it, and the `_` avoids clashes with common options."""
    return click.Option(
        [f"--{field.name.replace('_', '-')}", f"_{field.name}"],
        metavar="|".join(field.choices) or "TEXT",
        help=field.help + "  [required]" * field.required,
    )
