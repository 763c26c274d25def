import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.proposals import inbox
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def _show(result: Result) -> None:
    if not click.get_current_context().params["quiet"]:
        verb = "Would delete" if result["dry_run"] else "Deleted"
        say(f"{verb} {counted(len(result['pruned']), 'old proposal')}.")


@command(_show)
@click.option(
    "--max-age",
    metavar="DAYS",
    type=click.IntRange(0),
    default=inbox.LIFETIME_DAYS,
    show_default=True,
    help="Delete from this age.",
)
@click.option("--quiet", is_flag=True, help="Print nothing.")
@options.dry_run
def prune(workspace: Workspace, max_age: int, quiet: bool, dry_run: bool) -> Result:
    """Delete old proposals, in all projects.

    Example: ecc-git prune --max-age 14
    """
    store = workspace.store
    old = [name for name, p in inbox.load(store, expired_too=True).items() if inbox.is_expired(p, max_age)]
    if old and not dry_run:
        with inbox.editing(store, expired_too=True) as proposals:
            for name in old:
                proposals.pop(name, None)
    return {"pruned": old, "dry_run": dry_run}
