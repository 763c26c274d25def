import click

from ecc_git import clock
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.context.assemble import Context
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    if result["text"]:
        say(result["text"])
    else:
        say(("An agent would get no lesson.", "dim"), err=True)


@command(_show)
@click.option("--prompt", default="", help="Add the lessons that this prompt calls for.")
def context(workspace: Workspace, prompt: str) -> Result:
    """Show the lessons as an agent gets them.

    Example: ecc-git context --prompt "add a dependency"
    """
    whole = Context(workspace.index, workspace.scopes, workspace.store.settings, clock.now())
    stable = whole.stable()
    addition = whole.for_prompt(prompt, {row.id for row in stable.rows})
    return {
        "text": "\n\n".join(filter(None, [stable.text, addition.text])),
        "stable": [row.id for row in stable.rows],
        "relevant": [row.id for row in addition.matched],
        "left_out": stable.left_out,
    }
