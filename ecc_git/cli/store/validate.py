"""The checks on files edited by hand: `validate`, `save`, and the store's git hooks and merge driver."""

import os
from collections.abc import Mapping
from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command, wants_json
from ecc_git.cli.output import say, warn
from ecc_git.core import git, utf8
from ecc_git.core.files import read_bytes
from ecc_git.kinds.skills import folder
from ecc_git.kinds.skills.lint import Findings, lint
from ecc_git.kinds.table import KINDS
from ecc_git.records.kind import Kinds
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.merge import merge
from ecc_git.records.problems import Invalid, Problem
from ecc_git.records.validate import inspect, text_faults
from ecc_git.store import checking, uncommitted
from ecc_git.store.messages import with_prefix
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_FILE = click.Path(path_type=Path)


def _warn(result: Result) -> None:
    for warning in result["warnings"]:
        warn(f"Warning: {Problem(**warning)}")


def _show(result: Result) -> None:
    _warn(result)
    say("No problems.")


@command(_show)
@click.argument("paths", nargs=-1, type=_FILE)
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
    problems = checking.check_staged(workspace.store.kinds, root) + problems
    return Findings(asked_for(problems), asked_for(warnings))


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
        if problems := lint(skills, []).problems + _study_problems(store.kinds, store.root, ledgers):
            raise Invalid(problems)

    commit, saved = uncommitted.save(store, message, paths, check_together)
    return {"commit": commit, "paths": saved}


def _study_problems(kinds: Kinds, root: Path, changes: Mapping[str, bytes | None]) -> list[Problem]:
    """Check the log and the Q&A file of each changed study together, as they will be committed."""
    problems = []
    for log, qa, _ in sorted(set(filter(None, map(kinds.unit_of, changes)))):
        from ecc_git.study.checks import problems_of  # slow to import, and seldom needed

        problems += problems_of(root, log, qa, changes)
    return problems


@click.group("git", hidden=True)
def git_group() -> None:
    """Run the store's git hooks and merge driver."""


@git_group.command("pre-commit")
def pre_commit() -> None:
    root = Path.cwd()
    skills = lint(*folder.about_to_commit(root))
    warn(*(f"Warning: {warning}" for warning in skills.warnings))
    problems = checking.check_staged(KINDS, root) + skills.problems
    if not problems:
        changes = {change.path: change.data for change in checking.staged_changes(root)}
        problems = _study_problems(KINDS, root, changes)
    if problems:
        raise Invalid(problems, "Nothing was committed. Fix the problem, stage the file and commit again.")


@git_group.command("commit-msg")
@click.argument("file", type=_FILE)
def commit_msg(file: Path) -> None:
    if file.with_name("MERGE_HEAD").exists():  # git runs this hook for a merge too
        from ecc_git.sync.epochs import refuse_crossing

        refuse_crossing(Path.cwd(), ["MERGE_HEAD"], "Run `git merge --abort`, then `ecc-git sync`.")
    message = utf8.decode_exactly(file.read_bytes())
    own_words = message.partition(" >8 ------------------------")[0]
    if faults := list(text_faults(own_words)):
        raise Invalid([Problem("commit message", f.line, str(f)) for f in faults], "Nothing was committed.")
    prefix = KINDS.prefix_for(change.path for change in checking.staged_changes(Path.cwd()))
    file.write_bytes(utf8.encode_exactly(with_prefix(message, prefix)))


@git_group.command("pre-rebase", context_settings={"ignore_unknown_options": True})
@click.argument("revisions", nargs=-1)
def pre_rebase(revisions: tuple[str, ...]) -> None:
    """Refuse to rebase across a purge. `git pull --rebase` omits the upstream, so it is added here."""
    from ecc_git.sync.epochs import refuse_crossing

    refuse_crossing(Path.cwd(), [*revisions, "@{upstream}"], "Run `ecc-git sync` in its place.")


@git_group.command("merge")
@click.argument("base", type=_FILE)
@click.argument("ours", type=_FILE)
@click.argument("theirs", type=_FILE)
@click.argument("path")
def merge_driver(base: Path, ours: Path, theirs: Path, path: str) -> int:
    if KINDS.unit_of(path):  # git calls the driver only where both sides changed the file
        study = path.rpartition("/")[0]
        warn(f"Both sides advanced {study}. Its files cannot be mixed, so take them all from one side:")
        warn(f"  git checkout HEAD -- {study}    (or MERGE_HEAD, for the other side)")
        return 1
    place = KINDS.locate(path)
    rules = place.kind.merge_rules if place else {}
    merged = merge(base.read_bytes(), ours.read_bytes(), theirs.read_bytes(), rules)
    ours.write_bytes(merged.data)
    # Git runs no pre-commit hook for a merge, and a clean merge can still make an invalid record.
    if merged.clean and (problems := inspect(KINDS, path, merged.data).problems):
        raise Invalid(problems, "Fix the merged file, then `git add` it.")
    return 0 if merged.clean else 1
