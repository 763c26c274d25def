import shlex
from dataclasses import asdict
from typing import cast

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.cli.sync.team import show_update
from ecc_git.core.errors import EccError
from ecc_git.sessions import health
from ecc_git.store import teams
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.sync import exchange, subscriptions
from ecc_git.sync.arrivals import conflict_notice
from ecc_git.sync.remote import checked_url, configured_url
from ecc_git.text.phrases import counted

_MOST_NAMED = 5


def _set_aside_notice(item: Result) -> str:
    place = shlex.quote(f"{item['commit'][:12]}:{item['path']}")
    problem = f"{item['path']}:{item['line']}: {item['message']}"
    return f"Set aside {problem}. In the store, `git show {place}` has its text."


def show_synced(result: Result) -> None:
    if result["remote"]:
        done = [f"received {counted(len(result['received']), 'file')}"] * bool(result["received"])
        say(f"{result['remote']}: {', '.join(done + ['pushed'] * result['pushed']) or 'up to date'}.")
    if result["replayed"]:
        say(f"Replayed {counted(result['replayed'], 'commit')} onto the purged history.")
    for path in result["redacted"]:
        warn(f"Took what looks like a secret out of {path}.")
    for path in result["conflicts"]:
        warn(conflict_notice(path))
    for item in result["set_aside"]:
        warn(_set_aside_notice(item))
    for notice in result["notices"]:
        warn(notice)
    for update in result.get("teams", ()):
        show_update(update)


def _refuse_to_ask(question: str) -> None:
    raise EccError("needs-confirmation", question, "Run `ecc-git sync` yourself.")


def _leave_notice(store: Store, unseen: list[Result], failure: str = "") -> None:
    """Record a failure or the set-aside files for `status`, until the user has seen them in a sync."""
    paths = ", ".join(item["path"] for item in unseen[:_MOST_NAMED])
    aside = f"It set aside {counted(len(unseen), 'file')}: {paths}. `ecc-git sync` says more."
    health.note(store.root, health.SYNC, message=failure or (aside if unseen else ""), set_aside=unseen)


@command(show_synced)
@click.option("--remote", "url", metavar="URL", help="The repository to sync with, from now on.")
@click.option("--rejoin", is_flag=True, help="Go on with a remote that was emptied or rewritten.")
@click.option("--background", is_flag=True, hidden=True)
def sync(workspace: Workspace, url: str | None, rejoin: bool, background: bool) -> Result:
    """Fetch, merge and push your store, and update your teams.

    Example: ecc-git sync --remote ../store.git --yes
    """
    store = workspace.store
    url = checked_url(url) if url is not None else configured_url(store)
    if not url and not teams.all_teams(store):
        hint = "Make a private repository, and give it with --remote URL."
        raise EccError("no-remote", "The store has no remote.", hint)
    unseen: list[Result] = health.last(store.root, health.SYNC).get("set_aside", [])
    confirm = _refuse_to_ask if background else options.confirm
    try:
        synced = exchange.sync(workspace, url, confirm, rejoin=rejoin) if url else exchange.Synced(None)
    except EccError as error:
        unseen += cast(list[Result], error.details.get("set_aside", []))
        _leave_notice(store, unseen, f"{error.message} Run `ecc-git sync`." if background else "")
        error.details["teams"] = list(map(asdict, subscriptions.update_all(workspace)))
        raise
    result = asdict(synced)
    result["set_aside"] = unseen + result["set_aside"]
    _leave_notice(store, result["set_aside"] if background else [])
    return result | {"teams": list(map(asdict, subscriptions.update_all(workspace)))}
