"""The `sync` and `purge` commands, which work with the store's own remote."""

import shlex
import sys
from dataclasses import asdict
from typing import cast

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.cli.sync.team import show_update
from ecc_git.core.errors import EccError
from ecc_git.kinds.skills import links
from ecc_git.sessions import health
from ecc_git.store import teams
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.sync import epochs, exchange, subscriptions
from ecc_git.sync import purge as purging
from ecc_git.sync.arrivals import conflict_notice
from ecc_git.sync.leak import Leak
from ecc_git.sync.remote import checked_url, configured_url
from ecc_git.text.phrases import counted

_MOST_NAMED = 5
_ROTATE = "Rotate the secret: backups, other clones and a forge's caches may still hold it."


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
    warn(*map(conflict_notice, result["conflicts"]))
    warn(*map(_set_aside_notice, result["set_aside"]))
    warn(*result["notices"])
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


def _show_purge(result: Result) -> None:
    if found := result["found"]:
        if result["purged"]:
            say(f"Replaced the secret with `{result['marker']}`. The store is at epoch {result['epoch']}.")
        elif result["unpushed"]:
            say("The scan finds no secret in the unpushed commits.")
        else:
            say("The store does not hold it. If another machine saved it, run `ecc-git sync` first.")
        for place in found["files"] + found["local"]:
            say((f"  {place}", "dim"))
        for file in found["outside"]:
            warn(f"{file} still holds it. Put `{result['marker']}` in its place, and check its history.")
        for team in found["teams"]:
            warn(f"The team {team} still holds it. Purge that store, then remove the team and add it again.")
    if result["sync"]:
        if result["sync"]["pushed"]:
            show_synced(result["sync"])
            say("Run `ecc-git sync` on your other machines.")
        else:
            say("Nothing was pushed, because the remote lacks no purge. `ecc-git sync` sends new commits.")
    elif result["awaits_push"]:
        warn("The remote still has the old history. Replace it with `ecc-git purge --push`.")
    if result["purged"] or not result["unpushed"]:
        warn(_ROTATE)


def _read_secret(store: Store, url: str | None, push: bool) -> bytes:
    if not options.can_ask():
        return sys.stdin.buffer.read().strip() if sys.stdin else b""
    if push and url and purging.awaits_push(store, url):
        return b""
    question, default = ("Secret (or nothing, only to push)", "") if push else ("Secret", None)
    typed: str = click.prompt(question, default, hide_input=True, show_default=False, err=True)
    return typed.strip().encode()


@command(_show_purge)
@click.option("--push", is_flag=True, help="Replace the remote's history too, now or after an earlier purge.")
@click.option("--unpushed", is_flag=True, help="Purge what the secret scan finds in unpushed commits.")
@click.argument("words", nargs=-1, metavar="")  # otherwise click's usage error would print the secret
def purge(workspace: Workspace, push: bool, unpushed: bool, words: tuple[str, ...]) -> Result:
    """Remove a secret from the store and its whole history.

    It reads the secret from a hidden prompt, or from stdin. With --unpushed it reads nothing.

    Example: ecc-git purge --yes < secret.txt
    """
    store, url = workspace.store, configured_url(workspace.store)
    if words:
        hint = "Give it at the prompt or on stdin, and clear it from your shell's history."
        raise EccError("secret-as-argument", "The secret is never taken as an argument.", hint)
    if push and not url:
        raise EccError("no-remote", "The store has no remote.", "Leave out --push.")
    secret = None if unpushed else _read_secret(store, url, push)
    if not (secret or unpushed or push):
        raise EccError("no-secret", "No secret was given.", "Give it at the prompt or on stdin.")
    result: Result = {"found": None, "purged": False, "marker": None, "sync": None, "unpushed": unpushed}
    leak = Leak()
    if secret or unpushed:
        done = purging.purge(workspace, secret, url, options.confirm)
        result |= {"found": asdict(done.found), "purged": done.found.in_store, "marker": done.marker}
        leak = done.leak
        warn(*map(leak.scrub_name, links.repair(store)))
    if push and url:
        try:
            result["sync"] = asdict(exchange.push_purged(workspace, url, options.confirm, leak))
        except EccError as error:
            if result["purged"]:
                left = "".join(f" {file} still holds it." for file in result["found"]["outside"])
                error.hint += f" This store is purged, and the remote is not.{left} {_ROTATE}"
            raise
    waiting = bool(url) and purging.awaits_push(store, url or "")
    return result | {"epoch": len(epochs.of_store(store)), "awaits_push": waiting}
