import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.proposals import unlearn
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def _show(result: Result) -> None:
    verb = "Would revert " if result["dry_run"] else "Reverted "
    for commit, subject in zip(result["reverted"], result["subjects"], strict=True):
        say(verb, (commit[:7], "name"), f"  {subject}")
    if not result["reverted"]:
        say(verb + ", ".join(result["paths"]) if result["paths"] else "No lesson is left to revert.")
    warn(*result["notes"])
    if result["commit"]:
        say((f"History keeps the text. `ecc-git revert {result['commit'][:7]}` brings it back.", "dim"))


@command(_show)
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
