from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.instincts.importing import show_import, show_list
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import warn
from ecc_git.store.workspace import Workspace


@click.group()
def migrate() -> None:
    """Move in from another tool."""


def _show(result: Result) -> None:
    show_list("Read, and left untouched", result["sources"])
    show_list("Projects", result["projects"])
    show_list("Skills, commands and agents, not linked to a host", result["evolved"])
    show_list("Settings", [f"{name} = {value}" for name, value in result["settings"].items()])
    show_list("Left behind", [f"{item['source']}: {item['reason']}" for item in result["left"]])
    show_import(result)
    for warning in result["warnings"]:
        warn(warning)


@command(_show, parent=migrate)
@click.argument("path", required=False)
@options.dry_run
def ecc(workspace: Workspace, path: str | None, dry_run: bool) -> Result:
    """Bring in what ECC's continuous learning holds, in one commit.

    It finds ECC's data unless PATH names the folder, changes nothing there, and can be repeated.

    Example: ecc-git migrate ecc --dry-run
    """
    from ecc_git.importers.ecc.migration import migrate as move_in

    return vars(move_in(workspace, path, dry_run)) | {"dry_run": dry_run}


@command(show_import, parent=migrate)
@click.argument("path", type=click.Path(path_type=Path))
@options.dry_run
def workbuddy(workspace: Workspace, path: Path, dry_run: bool) -> Result:
    """Bring WorkBuddy's tasks, feedback, templates, avoid rules and notes into this project.

    PATH is `.workbuddy/memory` or a folder above it. Nothing there is changed, and it can be repeated.

    Example: ecc-git migrate workbuddy ~/WorkBuddy --dry-run
    """
    from ecc_git.importers.workbuddy.migration import migrate as move_in

    return vars(move_in(workspace, path.expanduser(), dry_run)) | {"dry_run": dry_run}
