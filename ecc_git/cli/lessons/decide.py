"""The `apply` and `reject` commands."""

from typing import Any

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import diff, say, warn
from ecc_git.proposals import decide, inbox
from ecc_git.proposals.amendment import Amendment
from ecc_git.records.guard import MODES
from ecc_git.store.workspace import Workspace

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
@click.option("--all", "everything", is_flag=True, help="Apply every proposal that raises no question.")
@click.option("--action", help="Reword what the lesson tells the agent to do.")
@click.option("--trigger", help="Reword when the lesson applies. Empty means always.")
@click.option("--domain", help="Change the lesson's area, such as testing or git.")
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
