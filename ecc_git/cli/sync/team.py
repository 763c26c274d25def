"""The `team` and `share` commands."""

import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path

import click

from ecc_git.cli import options, output
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.insights.effectiveness.story import note_shared
from ecc_git.sessions.project import without_credentials
from ecc_git.store import objects, teams
from ecc_git.store.workspace import Workspace
from ecc_git.sync import forges, subscriptions, team_store
from ecc_git.sync import share as sharing
from ecc_git.sync.remote import checked_url
from ecc_git.text.phrases import counted

_NO_TEAM = "No team. `ecc-git team add NAME URL` subscribes to one."
_MOST_NAMED = 10
_only_team = click.option("--team", "name", metavar="NAME", help="Only in this team.")


@click.group(cls=options.ListsByDefault)
def team() -> None:
    """Make a team store, or subscribe to one."""


def _show_created(result: Result) -> None:
    say("Made a team store at " if result["created"] else "The team store is ready at ", result["path"])
    path = shlex.quote(result["path"])
    if result["bare"]:
        say(f"Each member runs `ecc-git team add NAME {path}`.")
    else:
        say("Push it:" if result["remote"] else "Make an empty repository on your forge, then:")
        if not result["remote"]:
            say(f"  git -C {path} remote add origin URL")
        say(f"  git -C {path} push -u origin HEAD")
        say(f"Each member then runs `ecc-git team add NAME {result['remote'] or 'URL'}`.")
    if result["created"] and not result["source"]:
        say("For its CI, set the repository variable ECC_GIT_SOURCE to a git URL of ecc-git.")


@command(_show_created, parent=team)
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--source", metavar="URL", default="", help="The git URL that its CI installs ecc-git from.")
def init(workspace: Workspace, path: Path, source: str) -> Result:
    """Make a team store in a new folder, an empty clone or an empty bare repository.

    Example: ecc-git team init ../team
    """
    return {**team_store.create(workspace.store, path, source)._asdict(), "source": source or None}


def show_update(update: Result, unchanged: str = "nothing new") -> None:
    if error := update["error"]:
        return warn(f"Team {update['team']}: {error['message']} {error['hint']}")
    changes = [
        f"{what} {', '.join(ids) if len(ids) <= _MOST_NAMED else counted(len(ids), 'record')}"
        for what in ("added", "changed", "removed")
        if (ids := update[what])
    ]
    say(f"Team {update['team']}: {'; '.join(changes) or unchanged}.")
    for item in update["set_aside"]:
        warn(f"  Set aside {item['path']}:{item['line']}: {item['message']}")
    if update["proposals"]:
        say(f"  {counted(len(update['proposals']), 'proposal')} for your approval: `ecc-git review`")


@command(lambda result: show_update(result, "subscribed; it has no lessons yet"), parent=team)
@click.argument("name")
@click.argument("url")
@click.option("--branch", default="", help="Follow this branch, and not the default one.")
@click.option("--pin", metavar="COMMIT", default="", help="Stay at this commit.")
@click.option(
    "--forge", type=click.Choice(forges.NAMES), help="The kind of server, if its URL does not tell."
)
def add(workspace: Workspace, name: str, url: str, branch: str, pin: str, forge: str | None) -> Result:
    """Subscribe to a team, so that its instincts and playbooks reach your agents.

    Example: ecc-git team add acme ../team.git
    """
    return asdict(subscriptions.add(workspace, teams.Team(name, checked_url(url), branch, pin, forge or "")))


def _listed(item: teams.Team) -> Result:
    fields = item._replace(url=without_credentials(item.url))._asdict()
    return {key: None if value == "" else value for key, value in fields.items()}


def _show_list(result: Result) -> None:
    for item in result["teams"]:
        say((item["name"], "name"), "  ", item["url"])
        how = "pinned" if item["pin"] else f"following {item['branch'] or 'its default branch'}"
        say(f"  at {item['commit'][:7]}, {how}" if item["commit"] else f"  no commit yet, {how}")
        if item["muted"]:
            say(f"  muted: {', '.join(item['muted'])}")
    if not result["teams"]:
        say(_NO_TEAM)


@command(_show_list, "list", team)
def list_teams(workspace: Workspace) -> Result:
    """List your teams."""
    return {"teams": list(map(_listed, teams.all_teams(workspace.store).values()))}


def _show_updates(result: Result) -> None:
    for item in result["teams"]:
        show_update(item)
    if not result["teams"]:
        say(_NO_TEAM)


@command(_show_updates, parent=team)
@click.argument("name", required=False)
@click.option("--pin", metavar="COMMIT", help='Move to this commit; "" follows the branch again.')
def update(workspace: Workspace, name: str | None, pin: str | None) -> Result:
    """Fetch one team, or all, and say what changed."""
    if pin is not None and not name:
        raise click.UsageError("--pin needs the team's name.")
    updates = [subscriptions.update(workspace, name, pin)] if name else subscriptions.update_all(workspace)
    return {"teams": list(map(asdict, updates))}


@command(lambda result: say(f"Left the team {result['team']}. Approved skills stay yours."), parent=team)
@click.argument("name")
def remove(workspace: Workspace, name: str) -> Result:
    """Unsubscribe from a team.

    Example: ecc-git team remove acme
    """
    subscriptions.remove(workspace.store, name)
    return {"team": name}


@command(lambda result: say(f"Muted {result['id']} on this machine."), parent=team)
@click.argument("record_id", metavar="ID")
@_only_team
def mute(workspace: Workspace, record_id: str, name: str | None) -> Result:
    """Keep one of a team's lessons from your agents.

    Example: ecc-git team mute use-tabs
    """
    return {"id": record_id, "teams": subscriptions.mute(workspace.store, record_id, name, True)}


@command(lambda result: say(f"{result['id']} applies again."), parent=team)
@click.argument("record_id", metavar="ID")
@_only_team
def unmute(workspace: Workspace, record_id: str, name: str | None) -> Result:
    """Let a muted lesson apply again.

    Example: ecc-git team unmute use-tabs
    """
    return {"id": record_id, "teams": subscriptions.mute(workspace.store, record_id, name, False)}


def _text_unless_binary(file: objects.File | None) -> str | None:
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
        "fork": None,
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


def _show_shared(result: Result) -> None:
    if result["already"]:
        say(f"The team {result['team']} already has {', '.join(result['already'])}.")
    if result["branch"]:
        verb = "Pushed " if result["pushed"] else "Nothing was sent. It would go to "
        say(verb, (result["branch"], "name"), f" to your fork, {result['fork']}" if result["fork"] else "")
    if result["problem"]:
        warn(f"The request was not opened or updated. {result['problem']}")
    if result["opened"]:
        say(f"The request: {result['url']}" if result["url"] else "Its request is open.")
    elif result["pushed"]:
        say(f"Open its request: {result['url']}" if result["url"] else "Ask the team to merge that branch.")


@command(_show_shared)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--team", "name", metavar="NAME", required=True, help="One of `ecc-git team list`.")
@options.dry_run
def share(workspace: Workspace, ids: tuple[str, ...], name: str, dry_run: bool) -> Result:
    """Offer records to a team, as a pull request.

    If you may only read the team's repository on GitHub or GitLab, this makes a fork in your account.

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
        "fork": sent.fork,
        "pushed": True,
        "opened": sent.is_request,
        "problem": sent.problem or None,
    }
