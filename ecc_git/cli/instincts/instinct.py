from collections.abc import Callable

import click

from ecc_git.cli import options
from ecc_git.cli.options import Action, Result, command
from ecc_git.cli.output import say
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.instincts import confidence, editing
from ecc_git.proposals import guards
from ecc_git.records.guard import MODES, guard_fields
from ecc_git.store.workspace import Workspace

_id = click.argument("instinct_id", metavar="ID")
_session = click.option("--session", metavar="ID", help="The host session in which it happened.")


def _in_range(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise EccError("invalid", f"{value} is no confidence.", "Give a number from 0 to 1, such as 0.7.")
    return value


def _fields(required: bool) -> Callable[[Action], Action]:
    def decorate(function: Action) -> Action:
        for option in (
            options.scope,
            click.option("--domain", help="Its area, such as testing or git."),
            click.option("--confidence", "level", type=float, callback=_in_range, help="From 0 to 1."),
            click.option("--action", required=required, help="What to do."),
            click.option("--trigger", help='When it applies: "when writing tests". Empty means always.'),
        ):
            function = option(function)
        return function

    return decorate


@click.group()
def instinct() -> None:
    """Add, change, weigh or remove one instinct."""


@command(lambda result: options.saved(result, f"Added {result['id']}"), parent=instinct)
@_id
@_fields(required=True)
def add(
    workspace: Workspace,
    instinct_id: str,
    trigger: str | None,
    action: str,
    level: float | None,
    domain: str | None,
    scope: str | None,
) -> Result:
    """Add an instinct. It starts at confidence 0.7, and without a trigger it always applies.

    Example: ecc-git instinct add use-uv --trigger "when installing Python packages" --action "Use uv."
    """
    level = confidence.APPROVED if level is None else level
    draft = editing.Draft(instinct_id, trigger or "", action, level, domain or "general")
    return {"id": instinct_id, "commit": editing.add(workspace, workspace.scope_for(scope), draft)}


@command(lambda result: options.saved(result, f"Changed {result['id']}"), parent=instinct)
@_id
@_fields(required=False)
def edit(
    workspace: Workspace, instinct_id: str, level: float | None, scope: str | None, **texts: str | None
) -> Result:
    """Change an instinct, and no other byte of its file.

    Example: ecc-git instinct edit use-uv --confidence 0.9
    """
    if level is None and all(text is None for text in texts.values()):
        raise click.UsageError("Give --trigger, --action, --confidence or --domain.")
    row = workspace.find(instinct_id, "instinct", scope)
    return {"id": row.id, "commit": editing.edit(workspace, row, confidence=level, **texts)}


def _show_confidence(result: Result) -> None:
    note = "" if result["commit"] else " This session was counted before."
    say(f"{result['id']} is at confidence {result['confidence']:g}.{note}")


def _weigh(workspace: Workspace, name: str, scope: str | None, event: str, session: str | None) -> Result:
    row = workspace.find(name, "instinct", scope)
    commit = editing.record_event(
        workspace, row, event, session if event == confidence.CONFIRM else None, session
    )
    return {"id": row.id, "confidence": (workspace.index.at(row.path) or row).weight, "commit": commit}


@command(_show_confidence, parent=instinct)
@_id
@_session
@options.scope
def confirm(workspace: Workspace, instinct_id: str, session: str | None, scope: str | None) -> Result:
    """Record that an instinct was right: +0.05, once a session.

    Example: ecc-git instinct confirm use-uv
    """
    return _weigh(workspace, instinct_id, scope, confidence.CONFIRM, session)


@command(_show_confidence, parent=instinct)
@_id
@_session
@options.scope
def contradict(workspace: Workspace, instinct_id: str, session: str | None, scope: str | None) -> Result:
    """Record that an instinct was wrong: -0.1.

    Example: ecc-git instinct contradict use-uv
    """
    return _weigh(workspace, instinct_id, scope, confidence.CONTRADICT, session)


@command(
    lambda result: options.saved(result, f"Removed {result['id']}. History keeps its text"), parent=instinct
)
@_id
@options.scope
def remove(workspace: Workspace, instinct_id: str, scope: str | None) -> Result:
    """Remove an instinct. `revert` brings it back.

    Example: ecc-git instinct remove use-uv
    """
    row = workspace.find(instinct_id, "instinct", scope)
    return {"id": row.id, "commit": editing.remove(workspace, row)}


def _show_guard(result: Result) -> None:
    guard = result["guard"]
    options.saved(
        result,
        f"{result['id']} will {guards.described(guard)}" if guard else f"{result['id']} has no guard now",
    )
    for call, count in result["would_have_caught"].items():
        say((f"  It would have caught: {call} ({count}x)", "dim"))


@command(_show_guard, parent=instinct)
@_id
@click.option(
    "--command", "commands", metavar="GLOB", multiple=True, help='Shell words, such as "pip install *".'
)
@click.option("--path", "paths", metavar="GLOB", multiple=True, help='Files not to edit, such as "dist/**".')
@click.option(
    "--mode",
    type=click.Choice(MODES),
    default="warn",
    show_default=True,
    help="Tell the agent, ask you, or stop it.",
)
@click.option("--remove", "removed", is_flag=True, help="Take the guard away.")
@options.scope
def guard(
    workspace: Workspace,
    instinct_id: str,
    commands: tuple[str],
    paths: tuple[str],
    mode: str,
    removed: bool,
    scope: str | None,
) -> Result:
    """Have the hook step in when a tool call goes against an instinct.

    Example: ecc-git instinct guard use-uv --command "pip install *" --mode deny
    """
    if removed == bool(commands or paths):
        raise click.UsageError("Give --command or --path, or else --remove.")
    is_edit = {row.kind for row in workspace.named(instinct_id)} == {"edit"}
    row = workspace.find(instinct_id, "edit" if is_edit else "instinct", scope)
    fields = None if removed else guard_fields(mode, list(commands), list(paths))
    commit = editing.set_guard(workspace, row, fields)
    where = None if row.scope == GLOBAL else workspace.project
    caught = guards.would_have_caught(workspace.store, where, fields).most_common(5) if fields else []
    return {"id": row.id, "commit": commit, "guard": fields, "would_have_caught": dict(caught)}
