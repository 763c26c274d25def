"""The `publish` command."""

import sys
from contextlib import redirect_stdout

import click

from ecc_git.cli import options, output
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.hosts.loading import LOADINGS
from ecc_git.publish import items, request
from ecc_git.publish import plan as planning
from ecc_git.store.workspace import Workspace
from ecc_git.sync import forges
from ecc_git.text.phrases import counted

_MOST_LISTED = 10


def _show(result: Result) -> None:
    left_out = [f"{lesson['id']}: {lesson['reason']}" for lesson in result["left_out"]]
    output.listed("Left out:", left_out, _MOST_LISTED)
    if result["kept"]:
        say(f"Kept {counted(result['kept'], 'lesson')} from other stores, which --prune would remove.")
    names = ", ".join(result["files"])
    if not names and (result["lessons"] or result["kept"]):
        say(f"The files are up to date for {', '.join(result['hosts'])}.")
    elif not names:
        say("There is no lesson to publish. `ecc-git review` approves lessons for this project.")
    elif not result["written"]:
        say(f"Nothing was changed. It would change {names}.")
    elif not result["branch"]:
        say(f"Changed {names}, for {', '.join(result['hosts'])}. Commit that to share it.")
    else:
        fork = f" to your fork, {result['fork']}" if result["fork"] else ""
        say("Pushed ", (result["branch"], "name"), fork)
        if result["problem"]:
            warn(f"The request was not opened or updated. {result['problem']}")
        if result["opened"]:
            say(f"The request: {result['url']}" if result["url"] else "Its request is open.")
        else:
            say(
                f"Open its request: {result['url']}" if result["url"] else "Ask for that branch to be merged."
            )


@command(_show)
@click.option(
    "--for", "hosts", multiple=True, type=click.Choice(list(LOADINGS)), help="Serve this agent too."
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the files are behind.")
@click.option("--pr", is_flag=True, help="Open a pull request, and leave this checkout as it is.")
@click.option(
    "--forge", type=click.Choice(forges.NAMES), help="The kind of server, if its URL does not tell."
)
@click.option("--force", is_flag=True, help="Overwrite hand edits of what was published.")
@click.option("--prune", is_flag=True, help="Remove published lessons that this store has never held.")
@options.dry_run
def publish(
    workspace: Workspace,
    hosts: tuple[str, ...],
    check: bool,
    pr: bool,
    forge: str | None,
    force: bool,
    prune: bool,
    dry_run: bool,
) -> Result:
    """Write this project's approved lessons into the files that agents load by themselves.

    Teammates, cloud agents and CI then get the lessons with nothing installed. It serves the agents whose
    files the project has, and shows the diff first.

    Example: ecc-git publish --dry-run
    """
    root = workspace.project.worktree
    if not root:
        raise EccError("no-project", "This folder is not in a project.", "Run it inside a git repository.")
    if forge and not pr:
        raise click.UsageError("--forge needs --pr.")
    selection, wishes = items.select(workspace), planning.Wishes(hosts, force, prune)
    offer = request.prepare(workspace, selection, wishes) if pr else None
    plan = offer.plan if offer else planning.make(root, selection, wishes)
    result = _as_json(selection, plan)
    for name in [] if offer else planning.ignored_by_git(root, plan):
        result["warnings"].append(f"git ignores {name}, so teammates get it only after `git add --force`.")
    if not options.wants_json() or not (check or dry_run or options.said_yes()):
        with redirect_stdout(sys.stderr if options.wants_json() else sys.stdout):
            _preview(plan, offer, result["warnings"])
    if check and plan.changes:
        message = f"The published lessons are behind in {', '.join(result['files'])}."
        raise EccError("behind", message, "Run it again without --check.", files=result["files"])
    if dry_run or not plan.changes:
        return result
    amount = counted(len(plan.changes), "file")
    options.confirm(f"Send {amount} to {offer.remote.shown}?" if offer else f"Change {amount}?")
    if offer:
        return result | _send(offer, forge or "", result["warnings"])
    planning.write(root, plan)
    return result | {"written": True}


def _preview(plan: planning.Plan, offer: request.Offer | None, warnings: list[str]) -> None:
    for name, old, new in plan.changes:
        output.diff(name, utf8.well_formed(old or ""), utf8.well_formed(new or ""))
    if offer and plan.changes:
        say("\n", (offer.request.title, "title"), "\n\n", offer.request.description)
    warn(*(f"Warning: {warning}" for warning in warnings))


def _send(offer: request.Offer, forge: str, warnings: list[str]) -> Result:
    sent = request.send(offer, forge)
    if sent.warning and not options.wants_json():
        warn(f"Warning: {sent.warning}")
    return {
        "written": True,
        "branch": offer.request.branch,
        "url": sent.url,
        "fork": sent.fork,
        "opened": sent.is_request,
        "problem": sent.problem or None,
        "warnings": [*warnings, sent.warning] if sent.warning else warnings,
    }


def _as_json(selection: items.Selection, plan: planning.Plan) -> Result:
    said = [
        items.LeftOut(lesson.id, "the project's files say it already")
        for item, lesson in selection.lessons.items()
        if item not in plan.published
    ]
    return {
        "files": [change.name for change in plan.changes],
        "removed": [change.name for change in plan.changes if change.new is None],
        "hosts": plan.hosts,
        "lessons": [lesson.id for item, lesson in selection.lessons.items() if item in plan.published],
        "left_out": [lesson._asdict() for lesson in [*selection.left_out, *said]],
        "kept": len(plan.others),
        "warnings": [*selection.warnings, *plan.warnings],
        "written": False,
        "branch": None,
        "url": None,
    }
