import sys
from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import listed, say, warn
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_MOST_LISTED = 20


def show_list(title: str, lines: list[str]) -> None:
    listed((f"{title} ({len(lines)})", "title"), lines, _MOST_LISTED)


def show_import(result: Result) -> None:
    from ecc_git.importers.batch import KNOWN

    for outcome in ("added", "updated", "confirmed"):
        show_list(outcome.capitalize(), result[outcome])
    show_list("Offered for `ecc-git review`", [f"{o['id']}  {o['record']}" for o in result["offered"]])
    show_list("Notes", [f"{note['source']}: {note['note']}" for note in result["notes"]])
    skipped = [item for item in result["skipped"] if not item["reason"].endswith(KNOWN)]
    show_list("Skipped", [f"{item['source']}: {item['reason']}" for item in skipped])
    if result["unchanged"]:
        say(f"{counted(len(result['unchanged']), 'record')} came in before.")
    if result["dry_run"]:
        say("This was a dry run: nothing was written.")
    else:
        options.saved(result, "Saved in one commit")


@command(show_import, name="import")
@click.argument("sources", metavar="FILE|FOLDER|URL...", nargs=-1, required=True)
@options.scope
@click.option("--min-confidence", type=float, default=0, help="Leave out instincts below this.")
@click.option("--force", is_flag=True, expose_value=False, help="As in ECC. An import never asks.")
@options.dry_run
def import_(
    workspace: Workspace, sources: tuple[str, ...], scope: str | None, min_confidence: float, dry_run: bool
) -> Result:
    """Import instincts from files, folders or URLs, in one commit.

    `-` is standard input.
    A higher confidence replaces an instinct. Other wording at the same confidence is offered for review.

    Example: ecc-git import team-instincts.yaml --min-confidence 0.7
    """
    from ecc_git.importers.importing import import_instincts

    return vars(import_instincts(workspace, sources, scope, min_confidence, dry_run)) | {"dry_run": dry_run}


def show_export(result: Result, noun: str = "instinct") -> None:
    if result["path"]:
        say(f"Exported {counted(len(result['exported']), noun)} to {result['path']}")
    elif sys.stdout.isatty():
        say(result["text"].rstrip("\n"))
    else:  # a file is UTF-8 whatever the locale
        sys.stdout.buffer.write(result["text"].encode())


@command(show_export)
@click.option("--output", "-o", metavar="FILE", help="Write here, and not to standard output.")
@click.option("--domain", help="Only this domain.")
@click.option("--min-confidence", type=float, default=0, help="Leave out instincts below this.")
@click.option("--scope", type=click.Choice(["project", "global", "all"]), default="all", help="Default: all.")
def export(
    workspace: Workspace, output: str | None, domain: str | None, min_confidence: float, scope: str
) -> Result:
    """Write instincts to a file that ECC can read too.

    Your quoted words and session ids stay out of it.

    Example: ecc-git export --domain testing -o testing.yaml
    """
    from ecc_git.importers import exporting

    rows = exporting.select(workspace, scope, domain, min_confidence)
    text = exporting.export_text(workspace, rows)
    path = str(exporting.write(output, text)) if output else None
    return {"exported": [row.id for row in rows], "path": path, "text": None if path else text}


@click.group()
def migrate() -> None:
    """Move in from another tool."""


def _show_ecc(result: Result) -> None:
    show_list("Read, and left untouched", result["sources"])
    show_list("Projects", result["projects"])
    show_list("Skills, commands and agents, not linked to a host", result["evolved"])
    show_list("Settings", [f"{name} = {value}" for name, value in result["settings"].items()])
    show_list("Left behind", [f"{item['source']}: {item['reason']}" for item in result["left"]])
    show_import(result)
    for warning in result["warnings"]:
        warn(warning)


@command(_show_ecc, parent=migrate)
@click.argument("path", required=False)
@options.dry_run
def ecc(workspace: Workspace, path: str | None, dry_run: bool) -> Result:
    """Bring in what ECC's continuous learning holds, in one commit.

    It finds ECC's data unless PATH names the folder, changes nothing there, and can be repeated.

    Example: ecc-git migrate ecc --dry-run
    """
    from ecc_git.importers.ecc.importing import migrate as move_in

    return vars(move_in(workspace, path, dry_run)) | {"dry_run": dry_run}


@command(show_import, parent=migrate)
@click.argument("path", type=click.Path(path_type=Path))
@options.dry_run
def workbuddy(workspace: Workspace, path: Path, dry_run: bool) -> Result:
    """Bring WorkBuddy's tasks, feedback, templates, avoid rules and notes into this project.

    PATH is `.workbuddy/memory` or a folder above it. Nothing there is changed, and it can be repeated.

    Example: ecc-git migrate workbuddy ~/WorkBuddy --dry-run
    """
    from ecc_git.importers.workbuddy.importing import migrate as move_in

    return vars(move_in(workspace, path.expanduser(), dry_run)) | {"dry_run": dry_run}
