import os
from pathlib import Path

import click

from ecc_git.cli.options import Result, command, wants_json
from ecc_git.cli.output import say, warn
from ecc_git.core import git
from ecc_git.kinds.skills import folder
from ecc_git.kinds.skills.lint import Findings, lint
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Invalid, Problem
from ecc_git.store import checking
from ecc_git.store.workspace import Workspace


def _warn(result: Result) -> None:
    for warning in result["warnings"]:
        warn(f"Warning: {Problem(**warning)}")


def _show(result: Result) -> None:
    _warn(result)
    say("No problems.")


@command(_show)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--staged", is_flag=True, help="Check what git is about to commit.")
def validate(workspace: Workspace, paths: tuple[Path], staged: bool) -> Result:
    """Check the store's files, or the files and skills named.

    Example: ecc-git validate
    """
    store = workspace.store
    if staged:
        problems, warnings = _check_staged(workspace, paths)
    else:
        problems = checking.check_paths(store.kinds, list(paths)) if paths else checking.check_store(store)
        skills = folder.holding(paths) if paths else folder.in_store(store)
        of_skills, warnings = lint(skills, folder.beside(skills) if paths else [])
        problems += of_skills
    result = {"problems": [], "warnings": [warning._asdict() for warning in warnings]}
    if problems:
        error = Invalid(problems, "Fix these lines, then check again.")
        error.details["warnings"] = result["warnings"]
        if not wants_json():
            _warn(result)
        raise error
    return result


def _check_staged(workspace: Workspace, paths: tuple[Path]) -> Findings:
    root = _staging_root(workspace)
    if root is None:
        return Findings([], [])

    def asked_for(found: list[Problem]) -> list[Problem]:
        return [p for p in found if not paths or any(Path(p.path).is_relative_to(path) for path in paths)]

    problems, warnings = lint(*folder.about_to_commit(root))
    return Findings(
        asked_for(checking.check_staged(workspace.store.kinds, root) + problems), asked_for(warnings)
    )


def _staging_root(workspace: Workspace) -> Path | None:
    """The repository here if it is a store or is committing, and otherwise the store."""
    here = git.ask(".", "rev-parse", "--show-toplevel")
    if here and (
        Path(here, MANIFEST).exists() or "GIT_INDEX_FILE" in os.environ or not workspace.store.exists
    ):
        return Path(here)
    return workspace.store.root if workspace.store.exists else None
