from dataclasses import asdict

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.cli.sync.sync import show_synced
from ecc_git.store.wiring import wire
from ecc_git.store.workspace import Workspace
from ecc_git.sync.exchange import clone
from ecc_git.sync.remote import checked_url


def _show(result: Result) -> None:
    say("Made a store at " if result["created"] else "The store is ready at ", result["store"])
    if "remote" in result:
        show_synced(result)
    if result["created"]:
        say("Next: `ecc-git install`, or `ecc-git propose` for your latest session.")


@command(_show)
@click.option("--from", "url", metavar="URL", help="Clone the store that another machine pushed to this URL.")
def init(workspace: Workspace, url: str | None) -> Result:
    """Create the store, or repair the git hooks of an existing store."""
    store = workspace.store
    result = {"store": str(store.root), "created": not store.head}
    if url is not None:
        result |= asdict(clone(workspace, checked_url(url), options.confirm))
    if not store.create():
        wire(store.root)
    return result
