"""What git calls in a store: its hooks and the merge driver."""

from pathlib import Path

import click

from ecc_git.cli.output import warn
from ecc_git.kinds.skills.folder import about_to_commit
from ecc_git.kinds.skills.lint import lint
from ecc_git.kinds.table import KINDS
from ecc_git.records.merge import merge
from ecc_git.records.problems import Invalid, Problem
from ecc_git.records.validate import inspect, text_faults
from ecc_git.store import checking, staged
from ecc_git.store.messages import with_prefix

_FILE = click.Path(path_type=Path)


@click.group(hidden=True)
def git() -> None:
    """Called by git."""


@git.command("pre-commit")
def pre_commit() -> None:
    skills = lint(*about_to_commit(Path.cwd()))
    for warning in skills.warnings:
        warn(f"Warning: {warning}")
    if problems := checking.check_staged(KINDS, Path.cwd()) + skills.problems or _study_problems():
        raise Invalid(problems, "Nothing was committed. Fix it, stage it and commit again.")


def _study_problems() -> list[Problem]:
    """A ledger's two files are checked together, as they will be committed."""
    root = Path.cwd()
    changes = {change.path: change.data for change in staged.staged_changes(root)}
    problems = []
    for log, qa, _ in sorted(set(filter(None, map(KINDS.unit_of, changes)))):
        from ecc_git.study.ledger.hook import problems_of

        problems += problems_of(root, log, qa, changes)
    return problems


@git.command("commit-msg")
@click.argument("file", type=_FILE)
def commit_msg(file: Path) -> None:
    if Path(".git/MERGE_HEAD").exists():  # git runs this hook for a merge too
        from ecc_git.sync.epochs import refuse_crossing

        refuse_crossing(Path.cwd(), ["MERGE_HEAD"], "Run `git merge --abort`, then `ecc-git sync`.")
    message = file.read_bytes().decode(errors="surrogateescape")
    own_words = message.partition(" >8 ------------------------")[0]
    if faults := list(text_faults(own_words)):
        raise Invalid([Problem("commit message", f.line, str(f)) for f in faults], "Nothing was committed.")
    prefix = KINDS.prefix_for(change.path for change in staged.staged_changes(Path.cwd()))
    file.write_bytes(with_prefix(message, prefix).encode(errors="surrogateescape"))


@git.command("pre-rebase", context_settings={"ignore_unknown_options": True})
@click.argument("revisions", nargs=-1)
def pre_rebase(revisions: tuple[str, ...]) -> None:
    """`git pull --rebase` names only the fork point."""
    from ecc_git.sync.epochs import refuse_crossing

    refuse_crossing(Path.cwd(), [*revisions, "@{upstream}"], "Run `ecc-git sync` in its place.")


@git.command("merge")
@click.argument("base", type=_FILE)
@click.argument("ours", type=_FILE)
@click.argument("theirs", type=_FILE)
@click.argument("path")
def merge_driver(base: Path, ours: Path, theirs: Path, path: str) -> int:
    if KINDS.unit_of(path):  # git calls the driver only where both sides changed the file
        folder = path.rpartition("/")[0]
        warn(f"Both sides advanced {folder}. Its files cannot be mixed, so take them all from one side:")
        warn(f"  git checkout HEAD -- {folder}    (or MERGE_HEAD, for the other side)")
        return 1
    place = KINDS.locate(path)
    merged = merge(
        base.read_bytes(), ours.read_bytes(), theirs.read_bytes(), place.kind.merge_rules if place else {}
    )
    ours.write_bytes(merged.data)
    # Git runs no pre-commit hook for a merge, and a clean merge can still make an invalid record.
    if merged.clean and (problems := inspect(KINDS, path, merged.data).problems):
        raise Invalid(problems, "Fix the merged file, then `git add` it.")
    return 0 if merged.clean else 1
