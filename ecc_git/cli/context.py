import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.context import lookup
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    if result["text"]:
        say(result["text"])
    else:
        say(("An agent would get no lesson.", "dim"), err=True)


@command(_show)
@click.option("--prompt", default="", help="Add the lessons that this prompt calls for.")
@click.option(
    "--host", type=click.Choice(["claude", "codex"]), default="claude", help="Whose files count as loaded."
)
def context(workspace: Workspace, prompt: str, host: str) -> Result:
    """Show the lessons as an agent gets them.

    Example: ecc-git context --prompt "add a dependency"
    """
    return lookup.context(workspace, prompt, host)
