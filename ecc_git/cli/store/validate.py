"""The `validate` and `save` commands, which check the files that a person edits by hand."""

import os
from collections.abc import Mapping
from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command, wants_json
from ecc_git.cli.output import say, warn
from ecc_git.core import git
from ecc_git.core.files import read_bytes
from ecc_git.kinds.skills import folder
from ecc_git.kinds.skills.lint import Findings, lint
from ecc_git.records.kind import Kinds
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Invalid, Problem
from ecc_git.store import checking, uncommitted
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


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
    """Check records and skills for errors. Without PATHS, check the whole store."""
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
    """Return the current repository if it is a store or is being committed to, and otherwise the store."""
    here = git.ask(".", "rev-parse", "--show-toplevel")
    is_committing = "GIT_INDEX_FILE" in os.environ
    if here and (Path(here, MANIFEST).exists() or is_committing or not workspace.store.exists):
        return Path(here)
    return workspace.store.root if workspace.store.exists else None


@command(lambda result: options.saved(result, f"Saved {counted(len(result['paths']), 'file')}"))
@click.argument("paths", nargs=-1)
@click.option("--message", "-m", help="Use this commit message. The usual prefix is added.")
def save(workspace: Workspace, paths: tuple[str], message: str | None) -> Result:
    """Validate and commit the files that you edited by hand in the store.

    Example: ecc-git save -m "say which tests"
    """
    store = workspace.store

    def check_together(changed: list[str]) -> None:
        skills = [s for s in folder.in_store(store) if any(path.startswith(f"{s.path}/") for path in changed)]
        ledgers = {path: read_bytes(store.root / path) for path in changed if store.kinds.unit_of(path)}
        if problems := lint(skills, []).problems + study_problems(store.kinds, store.root, ledgers):
            raise Invalid(problems)

    commit, saved = uncommitted.save(store, message, paths, check_together)
    return {"commit": commit, "paths": saved}


def study_problems(kinds: Kinds, root: Path, changes: Mapping[str, bytes | None]) -> list[Problem]:
    """Check the log and the Q&A file of each changed study together, as they will be committed."""
    problems = []
    for log, qa, _ in sorted(set(filter(None, map(kinds.unit_of, changes)))):
        from ecc_git.study.checks import problems_of  # slow to import, and seldom needed

        problems += problems_of(root, log, qa, changes)
    return problems
