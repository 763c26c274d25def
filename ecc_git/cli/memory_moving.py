import sys
from contextlib import nullcontext
from pathlib import Path

import click

from ecc_git import files
from ecc_git.cli import options
from ecc_git.cli.importing import show_import
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.errors import EccError
from ecc_git.memory.trust import HIDDEN_BELOW
from ecc_git.migration.memory.exporting import as_json_lines, as_markdown
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


@command(show_import, name="import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.scope
@options.dry_run
def import_(workspace: Workspace, paths: tuple[Path, ...], scope: str | None, dry_run: bool) -> Result:
    """Import Claude Code's auto-memory, Hermes, a Markdown list or JSON Lines, in one commit.

    Example: ecc-git memory import ~/.hermes --scope global
    """
    from ecc_git.migration.memory.importing import import_memory

    with workspace.rehearsing() if dry_run and not workspace.store.exists else nullcontext(workspace) as used:
        return vars(import_memory(used, paths, workspace.scope_for(scope), dry_run)) | {"dry_run": dry_run}


def _show_export(result: Result) -> None:
    if result["path"]:
        say(f"Wrote {counted(result['count'], 'fact')} to {result['path']}.")
    else:
        sys.stdout.write(result["text"])


@command(_show_export)
@click.option(
    "--format", "form", type=click.Choice(["markdown", "jsonl"]), help="Else as the file's name says."
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="A file to write.")
@click.option("--all", "everything", is_flag=True, help="Those with little trust too.")
@options.scope
def export(
    workspace: Workspace, form: str | None, output: Path | None, everything: bool, scope: str | None
) -> Result:
    """Write the facts as Markdown or JSON Lines.

    Example: ecc-git memory export --format jsonl
    """
    stored = workspace.index.visible("fact", workspace.scopes_for(scope))
    rows = sorted(row for row in stored if everything or row.weight >= HIDDEN_BELOW)
    as_lines = form == "jsonl" or (not form and output and output.suffix in (".jsonl", ".ndjson", ".json"))
    text = as_json_lines(rows) if as_lines else as_markdown(rows)
    if not output:
        return {"count": len(rows), "path": None, "text": text}
    try:
        files.replace(output, text.encode())
    except OSError as error:
        message = f"{output} cannot be written: {error.strerror}."
        raise EccError("cannot-write", message, "Name another file.") from None
    return {"count": len(rows), "path": str(output), "text": None}


COMMANDS = [import_, export]
