import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.core.files import read_bytes
from ecc_git.kinds.skills import folder
from ecc_git.kinds.skills.lint import lint
from ecc_git.records.problems import Invalid
from ecc_git.store import uncommitted
from ecc_git.store.workspace import Workspace
from ecc_git.study.ledger.hook import problems_of
from ecc_git.text.phrases import counted


@command(lambda result: options.saved(result, f"Saved {counted(len(result['paths']), 'file')}"))
@click.argument("paths", nargs=-1)
@click.option("--message", "-m", help="The commit's message. It gets the right prefix.")
def save(workspace: Workspace, paths: tuple[str], message: str | None) -> Result:
    """Validate and commit your hand edits in the store.

    Example: ecc-git save -m "say which tests"
    """

    def check_together(changed: list[str]) -> None:
        touched = [
            s
            for s in folder.in_store(workspace.store)
            if any(path.startswith(f"{s.path}/") for path in changed)
        ]
        problems, root = lint(touched, []).problems, workspace.store.root
        for log, qa, _ in sorted(set(filter(None, map(workspace.store.kinds.unit_of, changed)))):
            problems += problems_of(
                root, log, qa, {path: read_bytes(root / path) for path in (log, qa) if path in changed}
            )
        if problems:
            raise Invalid(problems)

    commit, saved = uncommitted.save(workspace.store, message, paths, check_together)
    return {"commit": commit, "paths": saved}
