"""`study import`, `study export` and `study migrate`."""

from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.cli.study.operations import study_name
from ecc_git.store.workspace import Workspace
from ecc_git.study import bundles, ledger


def _show(result: Result, verb: str) -> None:
    if result["dry_run"] and result["files"]:
        say(f"Would write {', '.join(result['files'])} of {result['study']}.")
    else:
        options.saved(result, f"{verb} {result['study']}")
    for note in result["notes"]:
        warn(note)


@command(lambda result: _show(result, "Imported"), "import")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--study", "name", metavar="NAME", help="Its name here; else that of its project.")
@click.option("--without-document", is_flag=True, help="Take only the LOG and the QA.")
@options.dry_run
def import_study(
    workspace: Workspace, source: Path, name: str | None, without_document: bool, dry_run: bool
) -> Result:
    """Bring a folder's study files into the store, in any schema.

    Example: ecc-git study import docs/study
    """
    moved = bundles.import_bundle(
        workspace, source, name, with_document=not without_document, dry_run=dry_run
    )
    return {**moved._asdict(), "dry_run": dry_run}


def _show_export(result: Result) -> None:
    for path in result["files"]:
        say(f"{'Would write' if result['dry_run'] else 'Wrote'} {path}")


@command(_show_export, "export")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@study_name
@options.dry_run
def export_study(workspace: Workspace, folder: Path, name: str | None, dry_run: bool) -> Result:
    """Copy a study's files into a folder.

    Example: ecc-git study export docs/study
    """
    moved = bundles.export_bundle(workspace, ledger.find(workspace, name), folder, options.confirm, dry_run)
    return {"study": moved.study, "files": moved.files, "dry_run": dry_run}


@command(lambda result: _show(result, "Migrated"))
@study_name
@options.dry_run
def migrate(workspace: Workspace, name: str | None, dry_run: bool) -> Result:
    """Rewrite a ledger of an older schema in the current one. The original stays in history.

    Example: ecc-git study migrate --yes
    """
    moved = bundles.migrate(workspace, ledger.find(workspace, name), options.confirm, dry_run)
    return {**moved._asdict(), "dry_run": dry_run}
