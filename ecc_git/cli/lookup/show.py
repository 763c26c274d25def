import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import diff_lines, say
from ecc_git.context import lookup
from ecc_git.core.errors import EccError
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    for line in result.get("details") or [(result["path"], "dim"), result["text"].rstrip()]:
        say(line)


@command(_show)
@click.argument("record_id", metavar="ID")
@options.scope
def show(workspace: Workspace, record_id: str, scope: str | None) -> Result:
    """Print a committed record, or a proposal in full. A proposal's id may be abbreviated.

    Example: ecc-git show use-uv
    """
    try:
        return lookup.show(workspace, record_id, scope)
    except EccError:
        if workspace.named(record_id) or not (found := _proposal(workspace, record_id)):
            raise
        return found


def _proposal(workspace: Workspace, name: str) -> Result | None:
    # These modules load pygit2 and YAML, which showing a record does not need.
    from ecc_git.cli.review.details import describe
    from ecc_git.cli.review.item import Item
    from ecc_git.proposals import inbox

    try:
        item = Item(inbox.pick(inbox.load(workspace.store), name))
    except EccError as error:
        if error.code == "not-found":
            return None
        raise
    lines, texts = describe(workspace.store, item)
    return {
        "id": item.id,
        "kind": item.proposal.kind,
        "path": item.summary.get("file") or next(iter(texts), ""),
        "text": _file_or_diff(texts),
        "proposal": item.summary,
        **({} if options.wants_json() else {"details": lines}),
    }


def _file_or_diff(texts: dict[str, tuple[str, str]]) -> str:
    """Return the file's text if a proposal only adds one file, and otherwise the proposal's diff."""
    match list(texts.values()):
        case [("", new)]:
            return new
    lines = (line for path, (old, new) in texts.items() for line in diff_lines(path, old, new))
    return "".join(f"{line if isinstance(line, str) else line[0]}\n" for line in lines)
