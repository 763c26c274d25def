"""Commands that move instincts into and out of the store: `import`, `export` and `migrate`."""

import sys
from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import listed, say, warn
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_MAX_LISTED = 20
_min_confidence = click.option(
    "--min-confidence", type=float, default=0, help="Leave out instincts with a lower confidence."
)


def _show_list(title: str, lines: list[str]) -> None:
    listed((f"{title} ({len(lines)})", "title"), lines, _MAX_LISTED)


def show_import(result: Result) -> None:
    from ecc_git.importers.instincts.batch import KNOWN

    for outcome in ("added", "updated", "confirmed"):
        _show_list(outcome.capitalize(), result[outcome])
    _show_list("Offered for `ecc-git review`", [f"{o['id']}  {o['record']}" for o in result["offered"]])
    _show_list("Notes", [f"{note['source']}: {note['note']}" for note in result["notes"]])
    skipped = [item for item in result["skipped"] if not item["reason"].endswith(KNOWN)]
    _show_list("Skipped", [f"{item['source']}: {item['reason']}" for item in skipped])
    if result["unchanged"]:
        say(f"{counted(len(result['unchanged']), 'record')} came in before.")
    if result["dry_run"]:
        say("This was a dry run: nothing was written.")
    else:
        options.saved(result, "Saved in one commit")


@command(show_import, name="import")
@click.argument("sources", metavar="FILE|FOLDER|URL...", nargs=-1, required=True)
@options.scope
@_min_confidence
@click.option("--force", is_flag=True, expose_value=False, help="Ignored; ECC's command has this flag.")
@options.dry_run
def import_(
    workspace: Workspace, sources: tuple[str, ...], scope: str | None, min_confidence: float, dry_run: bool
) -> Result:
    """Import instincts from files, folders or URLs, in one commit.

    `-` reads stdin. An imported instinct replaces yours if its confidence is higher. If the
    confidence is equal and the wording differs, it is offered for review.

    Example: ecc-git import team-instincts.yaml --min-confidence 0.7
    """
    from ecc_git.importers.instincts.importer import import_instincts

    return vars(import_instincts(workspace, sources, scope, min_confidence, dry_run)) | {"dry_run": dry_run}


def export_result(rows: list[Row], text: str, output: str | None) -> Result:
    """Write the exported text to the output file, or put it in the result if no file is named."""
    from ecc_git.importers.instincts.importer import write

    path = str(write(output, text)) if output else None
    return {"exported": [row.id for row in rows], "path": path, "text": None if path else text}


def show_export(result: Result, noun: str = "instinct") -> None:
    if result["path"]:
        say(f"Exported {counted(len(result['exported']), noun)} to {result['path']}")
    elif sys.stdout.isatty():
        say(result["text"].rstrip("\n"))
    else:  # Redirected output is UTF-8 in every locale.
        sys.stdout.buffer.write(result["text"].encode())


@command(show_export)
@options.output_file
@click.option("--domain", help="Export only the instincts of this domain.")
@_min_confidence
@click.option("--scope", type=click.Choice(["project", "global", "all"]), default="all", help="Default: all.")
def export(
    workspace: Workspace, output: str | None, domain: str | None, min_confidence: float, scope: str
) -> Result:
    """Export instincts in a format that ECC can read, without your quoted words and session ids.

    Example: ecc-git export --domain testing -o testing.yaml
    """
    from ecc_git.importers.instincts import importer

    rows = importer.select(workspace, scope, domain, min_confidence)
    return export_result(rows, importer.export_text(workspace, rows), output)


@click.group()
def migrate() -> None:
    """Import all the data of another tool."""


def _show_ecc(result: Result) -> None:
    _show_list("Read, and left untouched", result["sources"])
    _show_list("Projects", result["projects"])
    _show_list("Skills, commands and agents, not linked to a host", result["evolved"])
    _show_list("Settings", [f"{name} = {value}" for name, value in result["settings"].items()])
    _show_list("Left behind", [f"{item['source']}: {item['reason']}" for item in result["left"]])
    show_import(result)
    warn(*result["warnings"])


@command(_show_ecc, parent=migrate)
@click.argument("path", required=False)
@options.dry_run
def ecc(workspace: Workspace, path: str | None, dry_run: bool) -> Result:
    """Import the data of ECC's continuous learning, in one commit.

    Without PATH, ECC's folder is found automatically. That folder is not changed, and repeating is safe.

    Example: ecc-git migrate ecc --dry-run
    """
    from ecc_git.importers.ecc import migrate as move_in

    return vars(move_in(workspace, path, dry_run)) | {"dry_run": dry_run}


@command(show_import, parent=migrate)
@click.argument("path", type=click.Path(path_type=Path))
@options.dry_run
def workbuddy(workspace: Workspace, path: Path, dry_run: bool) -> Result:
    """Import WorkBuddy's tasks, feedback, templates, avoid rules and notes into this project.

    PATH is `.workbuddy/memory` or a folder above it. That folder is not changed, and repeating is safe.

    Example: ecc-git migrate workbuddy ~/WorkBuddy --dry-run
    """
    from ecc_git.importers.workbuddy import migrate as move_in

    return vars(move_in(workspace, path.expanduser(), dry_run)) | {"dry_run": dry_run}
