import os
from pathlib import Path

import click

from ecc_git import git
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Invalid
from ecc_git.store import checking
from ecc_git.store.workspace import Workspace


@command(lambda result: say("No problems."))
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--staged", is_flag=True, help="Check what git is about to commit.")
def validate(workspace: Workspace, paths: tuple[Path], staged: bool) -> Result:
    """Check the store's files, or the files named.

    Example: ecc-git validate
    """
    store = workspace.store
    if staged:
        root = _staging_root(workspace)
        problems = checking.check_staged(store.kinds, root) if root else []
        if paths:
            problems = [p for p in problems if any(Path(p.path).is_relative_to(path) for path in paths)]
    else:
        problems = checking.check_paths(store.kinds, list(paths)) if paths else checking.check_store(store)
    if problems:
        raise Invalid(problems, "Fix these lines, then check again.")
    return {"problems": []}


def _staging_root(workspace: Workspace) -> Path | None:
    """The repository here if it is a store or is committing, and otherwise the store."""
    here = git.ask(".", "rev-parse", "--show-toplevel")
    if here and (
        Path(here, MANIFEST).exists() or "GIT_INDEX_FILE" in os.environ or not workspace.store.exists
    ):
        return Path(here)
    return workspace.store.root if workspace.store.exists else None
