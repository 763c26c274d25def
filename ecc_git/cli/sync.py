from dataclasses import asdict

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.cli.team import show_update
from ecc_git.errors import EccError
from ecc_git.sessions import health
from ecc_git.sharing import origin, subscriptions
from ecc_git.sharing import sync as syncing
from ecc_git.sharing.remote import checked_url
from ecc_git.sharing.settling import settle
from ecc_git.skills import drift
from ecc_git.store import teams
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def show_synced(result: Result) -> None:
    if result["remote"]:
        done = [f"received {counted(len(result['received']), 'file')}"] * bool(result["received"])
        say(f"{result['remote']}: {', '.join(done + ['pushed'] * result['pushed']) or 'up to date'}.")
    if result["replayed"]:
        say(f"Replayed {counted(result['replayed'], 'commit')} onto the purged history.")
    for path in result["redacted"]:
        warn(f"Took what looks like a secret out of {path}.")
    for path in result["conflicts"]:
        warn(f"Both sides changed {path}. Both texts are kept, and `ecc-git review` asks.")
    for problem in result["set_aside"]:
        warn(f"Set aside {problem['path']}:{problem['line']}: {problem['message']}. History keeps it.")
    for notice in result["notices"]:
        warn(notice)
    for update in result.get("teams", ()):
        show_update(update)


def synced_json(workspace: Workspace, synced: syncing.Synced) -> Result:
    notices = settle(workspace, synced.received) + (drift.notices(workspace) if synced.received else [])
    return asdict(synced) | {
        "set_aside": [problem._asdict() for problem in synced.set_aside],
        "notices": notices,
    }


def _never(question: str) -> None:
    raise EccError("needs-confirmation", question, "Run `ecc-git sync` yourself.")


@command(show_synced)
@click.option("--remote", "url", metavar="URL", help="The repository to sync with, from now on.")
@click.option("--rejoin", is_flag=True, help="Go on with a remote that was emptied or rewritten.")
@click.option("--background", is_flag=True, hidden=True)
def sync(workspace: Workspace, url: str | None, rejoin: bool, background: bool) -> Result:
    """Fetch, merge and push your store, and update your teams.

    Example: ecc-git sync --remote ../store.git --yes
    """
    store = workspace.store
    url = checked_url(url) if url is not None else origin.configured_url(store)
    if not url and not teams.all_teams(store):
        raise EccError(
            "no-remote",
            "The store has no remote.",
            "Make a private repository, and give it with --remote URL.",
        )
    confirm = _never if background else options.confirm
    try:
        synced = syncing.sync(store, url, confirm, rejoin=rejoin) if url else syncing.Synced("")
    except EccError as error:
        if background:
            health.note(store.root, health.SYNC, message=f"{error.message} Run `ecc-git sync`.")
        error.details["teams"] = subscriptions.update_all(workspace)
        raise
    aside = ", ".join(problem.path for problem in synced.set_aside)
    health.note(
        store.root,
        health.SYNC,
        message=f"It set aside {aside}; history keeps it." if aside and background else "",
    )
    return synced_json(workspace, synced) | {"teams": subscriptions.update_all(workspace)}
