import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.context.lookup import searchable_kinds
from ecc_git.store.index import setup as embeddings
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


@click.group()
def semantic() -> None:
    """Set up search by meaning, with an embedding model that runs on this machine.

    Example: ecc-git semantic setup
    """


def _show(result: Result) -> None:
    if result["active"]:
        say("Search goes by words and meaning, with ", (result["model"], "name"), ".")
        say(f"{result['embedded']} of {counted(result['texts'], 'text')} embedded.")
    else:
        say("Search goes by words alone. ", result["problem"])
    if result["hint"]:
        say(("Next: ", "dim"), result["hint"])


def _status(workspace: Workspace) -> Result:
    return embeddings.status(workspace.index, workspace.store.settings, searchable_kinds(workspace))._asdict()


@command(_show, parent=semantic)
def setup(workspace: Workspace) -> Result:
    """Download the model that search.model names, and embed every record."""
    store = workspace.store
    store.create()
    embeddings.set_up(workspace.index, store.settings, searchable_kinds(workspace), store.progress)
    return _status(workspace)


@command(_show, parent=semantic)
def status(workspace: Workspace) -> Result:
    """Show whether search uses an embedding model, and if not, why not."""
    return _status(workspace)
