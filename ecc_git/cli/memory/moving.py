from contextlib import nullcontext
from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.instincts.exporting import show_export
from ecc_git.cli.instincts.importing import show_import
from ecc_git.cli.options import Result, command
from ecc_git.importers.memory.exporter import as_json_lines, as_markdown
from ecc_git.kinds.memory.trust import HIDDEN_BELOW
from ecc_git.store.workspace import Workspace


@command(show_import, name="import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.scope
@options.dry_run
def import_(workspace: Workspace, paths: tuple[Path, ...], scope: str | None, dry_run: bool) -> Result:
    """Import Claude Code's auto-memory, Hermes, a Markdown list or JSON Lines, in one commit.

    Example: ecc-git memory import ~/.hermes --scope global
    """
    from ecc_git.importers.memory.importer import import_memory

    with workspace.rehearsing() if dry_run and not workspace.store.exists else nullcontext(workspace) as used:
        return vars(import_memory(used, paths, workspace.scope_for(scope), dry_run)) | {"dry_run": dry_run}


@command(lambda result: show_export(result, "fact"))
@click.option(
    "--format", "form", type=click.Choice(["markdown", "jsonl"]), help="Else as the file's name says."
)
@click.option("--output", "-o", metavar="FILE", help="Write here, and not to standard output.")
@click.option("--all", "everything", is_flag=True, help="Those with little trust too.")
@options.scope
def export(
    workspace: Workspace, form: str | None, output: str | None, everything: bool, scope: str | None
) -> Result:
    """Write the facts as Markdown or JSON Lines.

    Example: ecc-git memory export --format jsonl
    """
    from ecc_git.importers.instincts.exporter import write

    stored = workspace.index.visible("fact", workspace.scopes_for(scope))
    rows = [row for row in stored if everything or row.weight >= HIDDEN_BELOW]
    rows.sort(key=lambda row: (row.data["created"] or 0, row.id))
    as_lines = form == "jsonl" if form else (output or "").endswith((".jsonl", ".ndjson", ".json"))
    text = as_json_lines(rows) if as_lines else as_markdown(rows)
    path = str(write(output, text)) if output else None
    return {"exported": [row.id for row in rows], "path": path, "text": None if path else text}


COMMANDS = [import_, export]
