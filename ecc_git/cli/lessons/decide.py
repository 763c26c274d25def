"""The commands that decide what the agent keeps: `apply`, `reject` and `revert`."""

from typing import Any

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import diff, say, warn
from ecc_git.proposals import decide, inbox, unlearn
from ecc_git.proposals.router import Amendment
from ecc_git.records.guard import MODES
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

DESTINATIONS = "instinct, fact, project-file, a skill's name, or new-skill:NAME"


def show_applied(result: Result) -> None:
    for applied in result["applied"]:
        verb = "Would apply " if result.get("dry_run") else "Applied "
        commit = f" ({applied['commit'][:7]})" if applied["commit"] else ""
        say(verb, (applied["record"] or applied["id"], "name"), (commit, "dim"))
        for change in applied["diffs"]:
            diff(change["path"], change["before"], change["after"])
        warn(*applied["notes"])
    for skipped in result["skipped"]:
        warn(f"Left {skipped['id']} for `ecc-git review`: {skipped['reason']}")
    if not result["applied"] and not result["skipped"]:
        say("Nothing to apply.")


@command(show_applied)
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--high", is_flag=True, help="Apply every proposal of level HIGH.")
@click.option("--all", "everything", is_flag=True, help="Apply all that need no answer or rewording.")
@click.option("--action", help="Reword what the lesson tells the agent to do.")
@click.option("--trigger", help="Reword when the lesson applies. Empty means always.")
@click.option("--domain", help="Change the lesson's area, such as testing or git.")
@click.option("--paths", metavar="GLOB", multiple=True, help="Give it only for these files. Empty means all.")
@options.scope
@click.option("--to", metavar="PLACE", help=f"Store the lesson elsewhere: {DESTINATIONS}.")
@click.option("--section", help="Put an edit under this heading.")
@click.option("--replaces", metavar="TEXT", help="Make an edit replace this text.")
@click.option("--overlay", is_flag=True, help="Leave the skill's file unchanged; the hook adds the lesson.")
@click.option("--guard", type=click.Choice([*MODES, "none"]), help="Set the mode of the proposed guard.")
@options.no_commit
@click.option("--keep-both", is_flag=True, help="Also keep the lesson that the proposal seems to contradict.")
@options.dry_run
def apply(
    workspace: Workspace,
    names: tuple[str],
    high: bool,
    everything: bool,
    keep_both: bool,
    dry_run: bool,
    action: str | None,
    no_commit: bool,
    **changes: Any,
) -> Result:
    """Approve proposals. Each one becomes a commit.

    Example: ecc-git apply --high
    """
    if bool(names) + high + everything != 1:
        raise click.UsageError("Give ids, --high or --all.")
    if (action or changes["trigger"] is not None or changes["replaces"]) and len(names) != 1:
        raise click.UsageError("--action, --trigger and --replaces are for one proposal. Give its id.")
    if changes["paths"] and not names:
        raise click.UsageError("--paths is for proposals that you name. Give their ids.")
    changes["paths"] = ", ".join(changes["paths"]) if changes["paths"] else None
    if names:
        chosen = inbox.resolve(workspace.store, names)
    else:
        chosen = [p.id for p in inbox.waiting(workspace.store) if everything or p.level == "HIGH"]
    approval = decide.Approval(bool(names), Amendment(action, **changes), keep_both, not no_commit)
    return decide.apply_each(workspace.store, chosen, approval, dry_run) | {"dry_run": dry_run}


def _show_rejected(result: Result) -> None:
    say(f"Rejected {', '.join(result['rejected'])}. The same messages will not propose it again.")


@command(_show_rejected)
@click.argument("names", metavar="ID...", nargs=-1, required=True)
def reject(workspace: Workspace, names: tuple[str]) -> Result:
    """Reject proposals. The same messages will not propose them again.

    Example: ecc-git reject 3f2a9c1e
    """
    return {"rejected": decide.reject(workspace.store, list(names))}


def _show_reverted(result: Result) -> None:
    verb = "Would revert " if result["dry_run"] else "Reverted "
    for commit, subject in zip(result["reverted"], result["subjects"], strict=True):
        say(verb, (commit[:7], "name"), f"  {subject}")
    if not result["reverted"]:
        say(verb + ", ".join(result["paths"]) if result["paths"] else "No lesson is left to revert.")
    warn(*result["notes"])
    if result["commit"]:
        say((f"History keeps the text. `ecc-git revert {result['commit'][:7]}` brings it back.", "dim"))


@command(_show_reverted)
@click.argument("name", metavar="[COMMIT|ID]", required=False)
@click.option("--session", metavar="ID", help="Undo every lesson learned from this agent session.")
@click.option("--all-autoskill", "everything", is_flag=True, help="Undo every lesson.")
@options.no_commit
@options.dry_run
def revert(
    workspace: Workspace,
    name: str | None,
    session: str | None,
    everything: bool,
    no_commit: bool,
    dry_run: bool,
) -> Result:
    """Undo a lesson or a commit by making a new commit.

    With no argument, undo the latest lesson that applies here. Each further run undoes an earlier one.
    A record of another project can be named by its path in the store.

    Example: ecc-git revert use-uv
    """
    if (name is not None) + (session is not None) + everything > 1 or "" in (name, session):
        raise click.UsageError("Give one of COMMIT, ID, --session and --all-autoskill.")
    plan = unlearn.named(name) if name else unlearn.of_session(session) if session else unlearn.latest
    if everything:
        plan = unlearn.every_lesson
        if not dry_run and (count := len(unlearn.unlearn(workspace, plan, dry_run=True).changes)):
            options.confirm(f"This reverts {counted(count, 'lesson')}, in all projects.")
    undone = unlearn.unlearn(workspace, plan, dry_run, not no_commit)
    return {
        "reverted": [change.commit for change in undone.changes],
        "subjects": [change.subject for change in undone.changes],
        "paths": undone.paths,
        "commit": undone.commit,
        "notes": undone.notes,
        "dry_run": dry_run,
    }
