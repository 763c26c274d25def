import sys
from contextlib import redirect_stdout

import click

from ecc_git.cli import options, output
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.insights.effectiveness.story import note_shared
from ecc_git.sessions.project import without_credentials
from ecc_git.store import objects
from ecc_git.store.objects import File
from ecc_git.store.workspace import Workspace
from ecc_git.sync import share as sharing
from ecc_git.text.phrases import counted


def _text_unless_binary(file: File | None) -> str | None:
    try:
        return file.data.decode() if file else ""
    except UnicodeDecodeError:
        return None


def _preview(plan: sharing.Plan) -> None:
    if plan.skeleton:
        say(f"The repository is empty, so {plan.base.branch} first gets {', '.join(plan.skeleton)}.\n")
    for path, file in sorted(plan.changes.items()):
        old, new = _text_unless_binary(objects.read(plan.tree, path)), _text_unless_binary(file)
        if new is None or new.splitlines() == (old or "").splitlines():
            say((path, "title"), f" ({counted(len(file.data), 'byte')})" if file else " (removed)")
        else:
            output.diff(path, old or "", new)
    author = objects.signature(plan.repo)
    say("\n", (plan.request.title, "title"), f"\nby {author.name} <{author.email}>\n")
    say(plan.request.description)
    for warning in plan.warnings:
        warn(f"Warning: {warning}")


def _as_json(plan: sharing.Plan) -> Result:
    files = [
        {"path": path, "text": _text_unless_binary(file) if file else None, "removed": file is None}
        for path, file in sorted(plan.changes.items())
    ]
    return {
        "team": plan.team.name,
        "branch": plan.branch if plan.changes else None,
        "url": None,
        "pushed": False,
        "opened": False,
        "problem": None,
        "shared": plan.shared,
        "already": plan.already,
        "title": plan.request.title,
        "description": plan.request.description,
        "files": files,
        "skeleton": list(plan.skeleton),
        "warnings": plan.warnings,
    }


def _show(result: Result) -> None:
    if result["already"]:
        say(f"The team {result['team']} already has {', '.join(result['already'])}.")
    if result["branch"]:
        verb = "Pushed " if result["pushed"] else "Nothing was sent. It would go to "
        say(verb, (result["branch"], "name"))
    if result["problem"]:
        warn(f"The request was not opened or updated. {result['problem']}")
    if result["opened"]:
        say(f"The request: {result['url']}" if result["url"] else "Its request is open.")
    elif result["pushed"]:
        say(f"Open its request: {result['url']}" if result["url"] else "Ask the team to merge that branch.")


@command(_show)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--team", "name", metavar="NAME", required=True, help="One of `ecc-git team list`.")
@options.dry_run
def share(workspace: Workspace, ids: tuple[str, ...], name: str, dry_run: bool) -> Result:
    """Offer records to a team, as a pull request.

    Example: ecc-git share use-uv --team acme --dry-run
    """
    plan = sharing.plan(workspace, list(ids), name)
    result = _as_json(plan)
    if not plan.changes:
        return result
    if not options.wants_json():
        _preview(plan)
    elif not (dry_run or options.said_yes()):
        with redirect_stdout(sys.stderr):
            _preview(plan)
    if dry_run:
        return result
    options.confirm(f"Send {counted(len(plan.changes), 'file')} to {without_credentials(plan.team.url)}?")
    sent = sharing.send(workspace.store, plan)
    note_shared(workspace.store, list(ids), name, sent.url or result["branch"])
    if sent.warning and not options.wants_json():
        warn(f"Warning: {sent.warning}")
    return result | {
        "warnings": [*plan.warnings, sent.warning] if sent.warning else plan.warnings,
        "url": sent.url,
        "pushed": True,
        "opened": sent.is_request,
        "problem": sent.problem or None,
    }
