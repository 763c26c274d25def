import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.context import lookup
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    say((result["path"], "dim"))
    say(result["text"].rstrip())


@command(_show)
@click.argument("record_id", metavar="ID")
@options.scope
def show(workspace: Workspace, record_id: str, scope: str | None) -> Result:
    """Print a record as it is committed.

    Example: ecc-git show use-uv
    """
    return lookup.show(workspace, record_id, scope)
