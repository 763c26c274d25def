"""The `config` and `semantic` commands, which change how the store behaves."""

import json

import click

from ecc_git.cli.options import ListsByDefault, Result, command
from ecc_git.cli.output import say, table, warn
from ecc_git.context.lookup import searchable_kinds
from ecc_git.core import files
from ecc_git.core.settings import FILE, SETTINGS
from ecc_git.store import configure
from ecc_git.store.index import meaning as embeddings
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_shared = click.option("--shared", is_flag=True, help="Change ecc-git.toml, which every clone shares.")


@click.group(cls=ListsByDefault)
def config() -> None:
    """Read and change settings."""


def _written(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _show_list(result: Result) -> None:
    settings = result["settings"].items()
    table([[(name, "name"), _written(value), (SETTINGS[name][2], "dim")] for name, value in settings])


def _show_setting(result: Result) -> None:
    say(f"{result['name']} is {_written(result['value'])} on this machine.")


@command(_show_list, "list", config)
def list_settings(workspace: Workspace) -> Result:
    """Show every setting."""
    workspace.store.check_settings()
    return {"settings": workspace.store.settings}


@command(lambda result: say(_written(result["value"])), "get", config)
@click.argument("name")
def get_setting(workspace: Workspace, name: str) -> Result:
    """Print one setting.

    Example: ecc-git config get context.budget
    """
    workspace.store.check_settings()
    return {"name": name, "value": workspace.store.settings[configure.known(name)]}


@command(_show_setting, "set", config)
@click.argument("name")
@click.argument("value")
@_shared
def set_setting(workspace: Workspace, name: str, value: str, shared: bool) -> Result:
    """Change a setting. Without --shared, the change applies only to this machine.

    Example: ecc-git config set context.budget 4000
    """
    return _change(workspace, name, configure.parse(name, value), shared)


@command(_show_setting, "unset", config)
@click.argument("name")
@_shared
def unset_setting(workspace: Workspace, name: str, shared: bool) -> Result:
    """Remove a setting, so that its shared or default value applies again.

    Example: ecc-git config unset context.budget
    """
    return _change(workspace, name, None, shared)


def _change(workspace: Workspace, name: str, value: object, shared: bool) -> Result:
    (configure.set_shared if shared else configure.set_local)(workspace.store, name, value)
    if shared and name in files.read_state(workspace.store.local(FILE)):
        warn(f"This machine's own value hides the shared one. `ecc-git config unset {name}` removes it.")
    return {"name": name, "value": workspace.store.settings[name]}


@click.group()
def semantic() -> None:
    """Set up search by meaning, with an embedding model that runs on this machine.

    Example: ecc-git semantic setup
    """


def _show_semantic(result: Result) -> None:
    if result["active"]:
        say("Search goes by words and meaning, with ", (result["model"], "name"), ".")
        say(f"{result['embedded']} of {counted(result['texts'], 'text')} embedded.")
    else:
        say("Search goes by words alone. ", result["problem"])
    if result["hint"]:
        say(("Next: ", "dim"), result["hint"])


def _status(workspace: Workspace) -> Result:
    return embeddings.status(workspace.index, workspace.store.settings, searchable_kinds(workspace))._asdict()


@command(_show_semantic, parent=semantic)
def setup(workspace: Workspace) -> Result:
    """Download the model that search.model names, and embed every record."""
    store = workspace.store
    store.create()
    embeddings.set_up(workspace.index, store.settings, searchable_kinds(workspace), store.progress)
    return _status(workspace)


@command(_show_semantic, parent=semantic)
def status(workspace: Workspace) -> Result:
    """Show whether search uses an embedding model, and if not, why not."""
    return _status(workspace)
