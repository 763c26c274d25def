import webbrowser
from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.dashboard import page
from ecc_git.dashboard.panels import gather
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    say("Wrote ", (result["path"], "name"))
    if not result["opened"]:
        say(("Open it in a browser. It needs no server and no network.", "dim"))


@command(_show)
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), metavar="FILE", help="Only write the page to FILE."
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
def dashboard(workspace: Workspace, output: Path | None, no_open: bool) -> Result:
    """Write an HTML overview of the store and open it in a browser.

    Example: ecc-git dashboard --output dashboard.html
    """
    path = page.write(workspace.store, page.render(gather(workspace)), output)
    wanted = options.can_ask() and not (output or no_open or options.wants_json())
    opened = wanted and webbrowser.open(path.as_uri())
    return {"path": str(path), "bytes": path.stat().st_size, "opened": opened}
