"""What commands share: the store, --json, and the options that mean the same everywhere."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ecc_git.cli import output
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.opening import open_workspace
from ecc_git.store import damage

Result = dict[str, Any]
Action = Callable[..., Result]

dry_run = click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
force = click.option("--force", is_flag=True, help="The same as --yes.")
no_commit = click.option("--no-commit", is_flag=True, help="Leave a file in another repository uncommitted.")
scope = click.option(
    "--scope", type=click.Choice(["project", "global"]), help="This project's, or that of all your projects."
)


def days(default: int | None) -> Callable[[Action], Action]:
    span = click.IntRange(1, 36_500)
    return click.option("--days", type=span, default=default, show_default=True, help="How far back.")


def command(
    show: Callable[[Result], None], name: str | None = None, parent: click.Group | None = None
) -> Callable[[Action], click.Command]:
    """Make a command of a function from the workspace to its JSON, which `show` puts into words."""

    def decorate(function: Action) -> click.Command:
        @wraps(function)
        def run(store: str | None, as_json: bool, yes: bool, **arguments: Any) -> None:
            context = click.get_current_context()
            context.meta.update(json=as_json, yes=yes)
            clock.now()  # a bad ECC_GIT_NOW is refused before anything is done
            workspace = open_workspace(store or context.find_root().params.get("store"))
            workspace.store.progress = output.progress
            if workspace.store.local("outside.json").exists():  # an edit stopped between its two commits
                from ecc_git.kinds.skills.outside import finish_interrupted

                for note in finish_interrupted(workspace.store):
                    output.warn(note)
            with damage.reported():
                result = function(workspace, **arguments)
            (output.print_json if as_json else show)(result)

        made = (parent.command if parent else click.command)(name)(run)
        made.params += [
            click.Option(["--store"], metavar="PATH", help="The store to use."),
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
            click.Option(["--yes", "-y"], is_flag=True, help="Answer confirmations with yes."),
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
    if answered or said_yes():
        return
    if not can_ask():
        raise EccError(
            "needs-confirmation", question, "There is no terminal to ask on. Add --yes to go ahead."
        )
    output.say(question, err=True)
    if not click.confirm("Go ahead?", err=True):
        raise EccError("cancelled", "Cancelled.", "Nothing was changed.")


def choose(question: str, choices: list[str]) -> str:
    """By the whole word or its first letter."""
    menu = ", ".join(f"[{word[0]}]{word[1:]}" for word in choices)
    while True:
        answer = click.prompt(f"{question} {menu}".lstrip(" ")).strip().lower()
        if chosen := next((word for word in choices if answer in (word, word[0])), None):
            return chosen


class ListsByDefault(click.Group):
    """`ecc-git projects --json` is `ecc-git projects list --json`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = 0  # past the options of every command, which may also stand before its name
        while at < len(args) and args[at].partition("=")[0] in ("--json", "--yes", "-y", "--store"):
            at += 2 if args[at] == "--store" else 1
        if at < len(args) and not args[at].startswith("-"):
            args = [args[at], *args[:at], *args[at + 1 :]]
        only_options = not args or (args[0].startswith("-") and args[0] not in ("-h", "--help"))
        return super().parse_args(
            ctx, ["list", *args] if only_options and not ctx.resilient_parsing else args
        )


class Since(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A span back from now, or a date."""

    name = "when"

    def __init__(self, end_of_day: bool = False) -> None:
        self.end_of_day = end_of_day

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        from ecc_git.context.filters import moment

        try:
            return moment(value, self.end_of_day)
        except EccError as error:
            self.fail(f"{error.message} {error.hint}")


def saved(result: Result, what: str) -> None:
    """The line that ends a command which makes one commit."""
    if result["commit"]:
        output.say(f"{what} ", (f"({result['commit'][:7]})", "dim"))
    else:
        output.say("Nothing changed.")
