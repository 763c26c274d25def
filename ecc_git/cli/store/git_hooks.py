"""The hidden commands that git runs in a store: three hooks and the merge driver."""

from pathlib import Path

import click

from ecc_git.cli.output import warn
from ecc_git.cli.store.validate import study_problems
from ecc_git.core import utf8
from ecc_git.kinds.skills.folder import about_to_commit
from ecc_git.kinds.skills.lint import lint
from ecc_git.kinds.table import KINDS
from ecc_git.records.merge import merge
from ecc_git.records.problems import Invalid, Problem
from ecc_git.records.validate import inspect, text_faults
from ecc_git.store import checking
from ecc_git.store.messages import with_prefix

_FILE = click.Path(path_type=Path)


@click.group(hidden=True)
def git() -> None:
    """Run the store's git hooks and merge driver."""


@git.command("pre-commit")
def pre_commit() -> None:
    root = Path.cwd()
    skills = lint(*about_to_commit(root))
    warn(*(f"Warning: {warning}" for warning in skills.warnings))
    problems = checking.check_staged(KINDS, root) + skills.problems
    if not problems:
        changes = {change.path: change.data for change in checking.staged_changes(root)}
        problems = study_problems(KINDS, root, changes)
    if problems:
        raise Invalid(problems, "Nothing was committed. Fix the problem, stage the file and commit again.")


@git.command("commit-msg")
@click.argument("file", type=_FILE)
def commit_msg(file: Path) -> None:
    if Path(".git/MERGE_HEAD").exists():  # git runs this hook for a merge too
        from ecc_git.sync.epochs import refuse_crossing

        refuse_crossing(Path.cwd(), ["MERGE_HEAD"], "Run `git merge --abort`, then `ecc-git sync`.")
    message = utf8.decode_exactly(file.read_bytes())
    own_words = message.partition(" >8 ------------------------")[0]
    if faults := list(text_faults(own_words)):
        raise Invalid([Problem("commit message", f.line, str(f)) for f in faults], "Nothing was committed.")
    prefix = KINDS.prefix_for(change.path for change in checking.staged_changes(Path.cwd()))
    file.write_bytes(utf8.encode_exactly(with_prefix(message, prefix)))


@git.command("pre-rebase", context_settings={"ignore_unknown_options": True})
@click.argument("revisions", nargs=-1)
def pre_rebase(revisions: tuple[str, ...]) -> None:
    """Refuse to rebase across a purge. `git pull --rebase` omits the upstream, so it is added here."""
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
    rules = place.kind.merge_rules if place else {}
    merged = merge(base.read_bytes(), ours.read_bytes(), theirs.read_bytes(), rules)
    ours.write_bytes(merged.data)
    # Git runs no pre-commit hook for a merge, and a clean merge can still make an invalid record.
    if merged.clean and (problems := inspect(KINDS, path, merged.data).problems):
        raise Invalid(problems, "Fix the merged file, then `git add` it.")
    return 0 if merged.clean else 1
