"""The `context` and `dashboard` commands, which show the store as an agent or a person sees it."""

from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import listed, say
from ecc_git.context.explain import whole_context
from ecc_git.hosts.table import DEFAULT, HOSTS
from ecc_git.store.workspace import Workspace


def _show_context(result: Result) -> None:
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


@command(_show_context)
@click.option("--prompt", default="", help="Also show the lessons and facts that match this prompt.")
@click.option("--host", type=click.Choice(list(HOSTS)), default=DEFAULT.name, help="Show it for this agent.")
@click.option("--explain", is_flag=True, help="Show what was left out, and why.")
def context(workspace: Workspace, prompt: str, host: str, explain: bool) -> Result:
    """Print the lessons, facts, current task and daily notes that an agent is given.

    Example: ecc-git context --prompt "add a dependency"
    """
    return whole_context(workspace, prompt, host, explain)


def _show_page_path(result: Result) -> None:
    say("Wrote ", (result["path"], "name"))
    if not result["opened"]:
        say(("Open it in a browser. It needs no server and no network.", "dim"))


@command(_show_page_path)
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), metavar="FILE", help="Only write the page to FILE."
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
def dashboard(workspace: Workspace, output: Path | None, no_open: bool) -> Result:
    """Write an HTML overview of the store and open it in a browser.

    Example: ecc-git dashboard --output dashboard.html
    """
    import webbrowser  # `context` must start quickly, and the page needs pygit2 and YAML.

    from ecc_git.dashboard import page, panels

    path = page.write(workspace.store, page.render(panels.gather(workspace)), output)
    wanted = options.can_ask() and not (output or no_open or options.wants_json())
    opened = wanted and webbrowser.open(path.as_uri())
    return {"path": str(path), "bytes": path.stat().st_size, "opened": opened}
