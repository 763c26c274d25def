import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.context.lookup import searchable_kinds
from ecc_git.store.index import setup as meaning_setup
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


@click.group()
def semantic() -> None:
    """Search by meaning, with a model that runs on this machine.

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
    return meaning_setup.status(
        workspace.index, workspace.store.settings, searchable_kinds(workspace)
    )._asdict()


@command(_show, parent=semantic)
def setup(workspace: Workspace) -> Result:
    """Download the model that search.model names, and embed every record.

    Example: ecc-git semantic setup
    """
    workspace.store.create()
    meaning_setup.set_up(
        workspace.index, workspace.store.settings, searchable_kinds(workspace), workspace.store.progress
    )
    return _status(workspace)


@command(_show, parent=semantic)
def status(workspace: Workspace) -> Result:
    """Say whether a model is in use, and if not, why.

    Example: ecc-git semantic status
    """
    return _status(workspace)
