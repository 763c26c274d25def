import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import listed, say
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_MOST_LISTED = 20


def show_list(title: str, lines: list[str]) -> None:
    listed((f"{title} ({len(lines)})", "title"), lines, _MOST_LISTED)


def show_import(result: Result) -> None:
    from ecc_git.importers.instincts.batch import KNOWN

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
    from ecc_git.importers.instincts.importer import import_instincts

    return vars(import_instincts(workspace, sources, scope, min_confidence, dry_run)) | {"dry_run": dry_run}
