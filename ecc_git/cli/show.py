import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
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
    row = workspace.find(record_id, choice=scope)
    return {"id": row.id, "kind": row.kind, "path": row.path, "text": workspace.store.read(row.path)}
