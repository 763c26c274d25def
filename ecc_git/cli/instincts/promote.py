import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.core import clock
from ecc_git.kinds.instincts import promotion
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def _show(result: Result) -> None:
    for item in result["promoted"]:
        verb = "Would promote " if result["dry_run"] else "Promoted "
        say(verb, (item["id"], "name"), f" from {', '.join(item['projects'])}")
    for item in result["skipped"]:
        warn(f"Left {item['id']}: {item['reason']}.")
    if not result["promoted"] and not result["skipped"]:
        say("No instinct stands in 2 or more projects at a mean confidence of 0.8 or more.")


@command(_show)
@click.argument("instinct_id", metavar="[ID]", required=False)
@options.force
@options.dry_run
def promote(workspace: Workspace, instinct_id: str | None, force: bool, dry_run: bool) -> Result:
    """Make a project's instinct global. `revert` demotes it.

    Without an id: every instinct that stands in 2 or more projects at a mean confidence of 0.8 or more.

    Example: ecc-git promote use-uv
    """
    skipped = []
    if instinct_id:
        groups = [promotion.copies_of(workspace, instinct_id)]
        promotion.refuse_clash(groups[0])
    else:
        found = promotion.candidates(workspace.index, clock.now())
        skipped = [
            {"id": group[0].id, "reason": reason} for group in found if (reason := promotion.clash(group))
        ]
        groups = [group for group in found if not promotion.clash(group)]
        if groups and not dry_run:
            names = ", ".join(group[0].id for group in groups)
            options.confirm(f"This makes {counted(len(groups), 'instinct')} global: {names}.", force)
    promoted = [
        {
            "id": group[0].id,
            "projects": [workspace.scope_name(row.scope) for row in group],
            "commit": None if dry_run else promotion.promote(workspace, group),
        }
        for group in groups
    ]
    return {"promoted": promoted, "skipped": skipped, "dry_run": dry_run}
