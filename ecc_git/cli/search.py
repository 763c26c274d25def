import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.context.lookup import KINDS, find
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line


def _show(result: Result) -> None:
    table([[(r["id"], "name"), (r["kind"], "dim"), one_line(r["text"], 100)] for r in result["results"]])
    if not result["results"]:
        say("Nothing matches.")


@command(_show)
@click.argument("query", nargs=-1, required=True)
@click.option("--kind", "kinds", multiple=True, type=click.Choice(KINDS), help="Only this kind of record.")
@click.option("--limit", default=10, type=click.IntRange(0, 100_000), show_default=True, help="Most results.")
@options.scope
def search(
    workspace: Workspace, query: tuple[str], kinds: tuple[str], limit: int, scope: str | None
) -> Result:
    """Find records by their words.

    Example: ecc-git search python packages
    """
    return {"results": [result._asdict() for result in find(workspace, " ".join(query), limit, kinds, scope)]}
