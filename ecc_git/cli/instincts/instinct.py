"""Commands that change instincts: the `instinct` group and `promote`."""

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.instincts import confidence, editing, promotion
from ecc_git.kinds.instincts.paths import checked_paths
from ecc_git.proposals import guards
from ecc_git.records.guard import MODES, guard_fields
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_id = click.argument("instinct_id", metavar="ID")
_session = click.option("--session", metavar="ID", help="Name the agent session in which this happened.")


def _in_range(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        hint = "Give a number from 0 to 1, such as 0.7."
        raise EccError("invalid", f"{value} is not a valid confidence.", hint)
    return value


_trigger = click.option("--trigger", help='Say when it applies, as in "when testing". Empty means always.')
_confidence = click.option("--confidence", "level", type=float, callback=_in_range, help="From 0 to 1.")
_domain = click.option("--domain", help="Name its area, such as testing or git.")
_paths = click.option(
    "--paths",
    metavar="GLOB",
    multiple=True,
    help="Give it only for these files. Empty means all.",
)


@click.group()
def instinct() -> None:
    """Manage one instinct: a rule for the agent, with a trigger and a confidence."""


@command(options.show_saved("Added {id}"), parent=instinct)
@_id
@_trigger
@click.option("--action", required=True, help="Say what the agent should do.")
@_confidence
@_domain
@_paths
@options.scope
def add(
    workspace: Workspace,
    instinct_id: str,
    trigger: str | None,
    action: str,
    level: float | None,
    domain: str | None,
    paths: tuple[str, ...],
    scope: str | None,
) -> Result:
    """Add an instinct. It starts at confidence 0.7, and without a trigger it always applies.

    Example: ecc-git instinct add use-uv --trigger "when installing Python packages" --action "Use uv."
    """
    level = confidence.APPROVED if level is None else level
    globs = checked_paths(paths, workspace.project.worktree)
    draft = editing.Draft(instinct_id, trigger or "", action, level, domain or "general", paths=globs)
    return {"id": instinct_id, "commit": editing.add(workspace, workspace.scope_for(scope), draft)}


@command(options.show_saved("Changed {id}"), parent=instinct)
@_id
@_trigger
@click.option("--action", help="Say what the agent should do.")
@_confidence
@_domain
@_paths
@options.scope
def edit(
    workspace: Workspace,
    instinct_id: str,
    level: float | None,
    paths: tuple[str, ...],
    scope: str | None,
    **texts: str | None,
) -> Result:
    """Change fields of an instinct. The rest of its file stays as it is.

    Example: ecc-git instinct edit use-uv --confidence 0.9
    """
    if level is None and not paths and all(text is None for text in texts.values()):
        raise click.UsageError("Give --trigger, --action, --confidence, --domain or --paths.")
    row = workspace.find(instinct_id, "instinct", scope)
    globs = checked_paths(paths, workspace.project.worktree) if paths else None
    return {"id": row.id, "commit": editing.edit(workspace, row, confidence=level, paths=globs, **texts)}


def _show_confidence(result: Result) -> None:
    note = "" if result["commit"] else " This session was counted before."
    say(f"{result['id']} is at confidence {result['confidence']:g}.{note}")


def _record(workspace: Workspace, name: str, scope: str | None, event: str, session: str | None) -> Result:
    row = workspace.find(name, "instinct", scope)
    once_in = session if event == confidence.CONFIRM else None
    commit = editing.record_event(workspace, row, event, once_in, session)
    return {"id": row.id, "confidence": (workspace.index.at(row.path) or row).weight, "commit": commit}


@command(_show_confidence, parent=instinct)
@_id
@_session
@options.scope
def confirm(workspace: Workspace, instinct_id: str, session: str | None, scope: str | None) -> Result:
    """Record that an instinct was right. Its confidence rises by 0.05, at most once in a session.

    Example: ecc-git instinct confirm use-uv
    """
    return _record(workspace, instinct_id, scope, confidence.CONFIRM, session)


@command(_show_confidence, parent=instinct)
@_id
@_session
@options.scope
def contradict(workspace: Workspace, instinct_id: str, session: str | None, scope: str | None) -> Result:
    """Record that an instinct was wrong. Its confidence falls by 0.1.

    Example: ecc-git instinct contradict use-uv
    """
    return _record(workspace, instinct_id, scope, confidence.CONTRADICT, session)


@command(options.show_saved("Removed {id}. History keeps its text"), parent=instinct)
@_id
@options.scope
def remove(workspace: Workspace, instinct_id: str, scope: str | None) -> Result:
    """Remove an instinct. `revert` brings it back.

    Example: ecc-git instinct remove use-uv
    """
    row = workspace.find(instinct_id, "instinct", scope)
    return {"id": row.id, "commit": editing.remove(workspace, row)}


def _show_guard(result: Result) -> None:
    effect = f"will {guards.described(result['guard'])}" if result["guard"] else "has no guard now"
    options.saved(result, f"{result['id']} {effect}")
    for call, count in result["would_have_caught"].items():
        say((f"  It would have caught: {call} ({count}x)", "dim"))


@command(_show_guard, parent=instinct)
@_id
@click.option("--command", "commands", metavar="GLOB", multiple=True, help='Match commands: "pip install *".')
@click.option("--path", "paths", metavar="GLOB", multiple=True, help='Match edited files: "dist/**".')
@click.option(
    "--mode", type=click.Choice(MODES), default="warn", show_default=True, help="Choose what a match does."
)
@click.option("--remove", "removed", is_flag=True, help="Remove the guard.")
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
    """Warn the agent, ask you, or deny the call when a tool call goes against an instinct.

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


def _show_promoted(result: Result) -> None:
    for item in result["promoted"]:
        verb = "Would promote " if result["dry_run"] else "Promoted "
        say(verb, (item["id"], "name"), f" from {', '.join(item['projects'])}")
    for item in result["skipped"]:
        warn(f"Left {item['id']}: {item['reason']}.")
    if not result["promoted"] and not result["skipped"]:
        say("No instinct appears in 2 or more projects at a mean confidence of 0.8 or more.")


@command(_show_promoted)
@click.argument("instinct_id", metavar="[ID]", required=False)
@options.force
@options.dry_run
def promote(workspace: Workspace, instinct_id: str | None, force: bool, dry_run: bool) -> Result:
    """Make a project's instinct global, so that it applies in every project. `revert` undoes this.

    Without an ID, promote every instinct found in 2 or more projects with a mean confidence of 0.8 or more.

    Example: ecc-git promote use-uv
    """
    skipped = []
    if instinct_id:
        groups = [promotion.copies_of(workspace, instinct_id)]
        promotion.refuse_clash(groups[0])
    else:
        found = promotion.candidates(workspace.index, clock.now())
        skipped = [
            {"id": group[0].id, "reason": reason} for group in found if (reason := promotion.clash(group))
        ]
        groups = [group for group in found if not promotion.clash(group)]
        if groups and not dry_run:
            names = ", ".join(group[0].id for group in groups)
            options.confirm(f"This makes {counted(len(groups), 'instinct')} global: {names}.", force)
    promoted = [
        {
            "id": group[0].id,
            "projects": [workspace.scope_name(row.scope) for row in group],
            "commit": None if dry_run else promotion.promote(workspace, group),
        }
        for group in groups
    ]
    return {"promoted": promoted, "skipped": skipped, "dry_run": dry_run}
