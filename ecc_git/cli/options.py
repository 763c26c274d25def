"""The `command` decorator, the options that several commands share, and questions to the user."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ecc_git.cli import output
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.opening import open_workspace
from ecc_git.store import local_state
from ecc_git.store.workspace import Workspace

Result = dict[str, Any]  # the JSON object that a command prints under --json
Action = Callable[..., Result]
Show = Callable[[Result], None]

dry_run = click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
force = click.option("--force", is_flag=True, help="Do not ask for confirmation, like --yes.")
no_commit = click.option("--no-commit", is_flag=True, help="Do not commit files outside the store.")
no_model = click.option("--no-model", is_flag=True, help="Call no model, even if one is turned on.")
request = click.option("--request", is_flag=True, help="Print the request for an agent, and call no model.")
scope = click.option(
    "--scope", type=click.Choice(["project", "global"]), help="Use this project's records or the global ones."
)
all_projects = click.option("--all", "everywhere", is_flag=True, help="Include every project.")
output_file = click.option("--output", "-o", metavar="FILE", help="Write to this file instead of stdout.")


def warn_of_missing_history(workspace: Workspace) -> None:
    if shallow := workspace.store.missing_history():
        output.warn(f"{shallow.message} {shallow.hint}")


def limit(default: int) -> Callable[[Action], Action]:
    span, text = click.IntRange(1), "Show at most this many results."
    return click.option("--limit", "-n", type=span, default=default, show_default=True, help=text)


def days(default: int | None) -> Callable[[Action], Action]:
    span, text = click.IntRange(1, 36_500), "Look back this many days."
    return click.option("--days", metavar="N", type=span, default=default, show_default=True, help=text)


def command(
    show: Show, name: str | None = None, parent: click.Group | None = None
) -> Callable[[Action], click.Command]:
    """Turn a function that takes a workspace and returns a result into a command.

    The command gains --store, --json and --yes. Without --json, `show` prints the result as text.
    If the docstring has no "Example:" paragraph, the command's bare name serves as the example.
    """

    def decorate(function: Action) -> click.Command:
        @wraps(function)
        def run(store: str | None, as_json: bool, yes: bool, **arguments: Any) -> None:
            context = click.get_current_context()
            context.meta.update(json=as_json, yes=yes)
            clock.now()  # This refuses an invalid ECC_GIT_NOW before anything is written.
            workspace = open_workspace(store or context.find_root().params.get("store"))
            workspace.store.progress = output.progress
            if workspace.store.local("outside.json").exists():  # An edit was interrupted between its commits.
                from ecc_git.kinds.skills.outside import finish_interrupted

                output.warn(*finish_interrupted(workspace.store))
            output.warn(*(damaged.notice for damaged in local_state.damaged_files(workspace.store.root)))
            with workspace.store.in_use():
                result = function(workspace, **arguments)
            (output.print_json if as_json else show)(result)

        made = (parent.command if parent else click.command)(name)(run)
        if made.help and "Example:" not in made.help:
            words = f"{parent.name} {made.name}" if parent else made.name
            made.help = f"{inspect.cleandoc(made.help)}\n\nExample: ecc-git {words}"
        made.params += [
            click.Option(["--store"], metavar="PATH", help="Use this store instead of the default one."),
            click.Option(["--json", "as_json"], is_flag=True, help="Print the result as one JSON object."),
            click.Option(["--yes", "-y"], is_flag=True, help="Answer yes to every confirmation."),
        ]
        return made

    return decorate


def said_yes() -> bool:
    return bool(click.get_current_context().meta["yes"])


def wants_json() -> bool:
    return bool(click.get_current_context().meta["json"])


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(question: str, answered: bool = False) -> None:
    """Raise an error unless the user agrees, now or beforehand with --yes."""
    if answered or said_yes():
        return
    if not can_ask():
        hint = "There is no terminal to ask on. Add --yes to go ahead."
        raise EccError("needs-confirmation", question, hint)
    output.say(question, err=True)
    if not click.confirm("Go ahead?", err=True):
        raise EccError("cancelled", "Cancelled.", "Nothing was changed.")


def choose(question: str, choices: list[str]) -> str:
    """Ask until the user types one of the choices or its first letter, and return that choice."""
    menu = ", ".join(f"[{word[0]}]{word[1:]}" for word in choices)
    while True:
        answer = click.prompt(f"{question} {menu}".lstrip(" ")).strip().lower()
        if chosen := next((word for word in choices if answer in (word, word[0])), None):
            return chosen


class ListsByDefault(click.Group):
    """A group that runs `list` when no subcommand is named, as in `ecc-git projects --json`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = 0  # The shared options may come before the subcommand's name, so look past them.
        while at < len(args) and args[at].partition("=")[0] in ("--json", "--yes", "-y", "--store"):
            at += 2 if args[at] == "--store" else 1
        if at < len(args) and not args[at].startswith("-"):
            args = [args[at], *args[:at], *args[at + 1 :]]
        only_options = not args or (args[0].startswith("-") and args[0] not in ("-h", "--help"))
        if only_options and not ctx.resilient_parsing:
            args = ["list", *args]
        return super().parse_args(ctx, args)


class Since(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A point in time, written as a date or as a span back from now, such as 30d."""

    name = "when"

    def __init__(self, end_of_day: bool = False) -> None:
        self.end_of_day = end_of_day

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        from ecc_git.context.lookup import moment

        try:
            return moment(value, self.end_of_day)
        except EccError as error:
            self.fail(f"{error.message} {error.hint}")


def saved(result: Result, what: str) -> None:
    """Print what was done and the commit that did it, or say that nothing changed."""
    if result["commit"]:
        output.say(f"{what} ", (f"({result['commit'][:7]})", "dim"))
    else:
        output.say("Nothing changed.")


def show_saved(template: str) -> Show:
    """Return a `show` function that calls `saved`, filling the template with the result's fields."""
    return lambda result: saved(result, template.format_map(result))
