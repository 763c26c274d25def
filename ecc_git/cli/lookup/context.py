import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import listed, say
from ecc_git.context.explain import whole_context
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    if result["text"]:
        say(result["text"])
    else:
        say(("An agent would get nothing.", "dim"), err=True)
    if "omitted" in result:
        sizes = ", ".join(f"{name} {layer['size']}" for name, layer in result["layers"].items())
        say()
        say((f"Of a budget of {result['budget']} bytes: {sizes}.", "title"))
        for reason in dict.fromkeys(item["reason"] for item in result["omitted"]):
            ids = [item["id"] for item in result["omitted"] if item["reason"] == reason]
            listed(f"Left out, since {reason}:", ids, 20)


@command(_show)
@click.option("--prompt", default="", help="Also show the lessons and facts that match this prompt.")
@click.option(
    "--host", type=click.Choice(["claude", "codex"]), default="claude", help="Show it for this agent."
)
@click.option("--explain", is_flag=True, help="Show what was left out, and why.")
def context(workspace: Workspace, prompt: str, host: str, explain: bool) -> Result:
    """Print the lessons, facts, current task and daily notes that an agent is given.

    Example: ecc-git context --prompt "add a dependency"
    """
    return whole_context(workspace, prompt, host, explain)
