import sys
from dataclasses import asdict

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.cli.sync.sync import show_synced
from ecc_git.core.errors import EccError
from ecc_git.kinds.skills import links
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.sync import epochs, exchange
from ecc_git.sync import purge as purging
from ecc_git.sync.leak import Leak
from ecc_git.sync.remote import configured_url

_ROTATE = "Rotate the secret: backups, other clones and a forge's caches may still hold it."


def _show(result: Result) -> None:
    if found := result["found"]:
        if result["purged"]:
            say(f"Replaced the secret with `{result['marker']}`. The store is at epoch {result['epoch']}.")
        else:
            say("The store does not hold it. If another machine saved it, run `ecc-git sync` first.")
        for place in found["files"] + found["local"]:
            say((f"  {place}", "dim"))
        for file in found["outside"]:
            warn(f"{file} still holds it. Put `{result['marker']}` in its place, and check its history.")
        for team in found["teams"]:
            warn(f"The team {team} still holds it. Purge that store, then remove the team and add it again.")
    if result["sync"]:
        show_synced(result["sync"])
        if result["sync"]["pushed"]:
            say("Run `ecc-git sync` on your other machines.")
    elif result["awaits_push"]:
        warn("The remote still has the old history. Replace it with `ecc-git purge --push`.")
    warn(_ROTATE)


def _read_secret(store: Store, url: str | None, push: bool) -> bytes:
    if not options.can_ask():
        return sys.stdin.buffer.read().strip() if sys.stdin else b""
    if push and url and purging.awaits_push(store, url):
        return b""
    question, default = ("Secret (or nothing, only to push)", "") if push else ("Secret", None)
    typed: str = click.prompt(question, default, hide_input=True, show_default=False, err=True)
    return typed.strip().encode()


@command(_show)
@click.option("--push", is_flag=True, help="Replace the remote's history too, now or after an earlier purge.")
@click.argument("words", nargs=-1, metavar="")  # otherwise click's usage error would print the secret
def purge(workspace: Workspace, push: bool, words: tuple[str, ...]) -> Result:
    """Remove a secret from the store and its whole history.

    It reads the secret from a hidden prompt, or from stdin.

    Example: ecc-git purge --yes < secret.txt
    """
    store, url = workspace.store, configured_url(workspace.store)
    if words:
        hint = "Give it at the prompt or on stdin, and clear it from your shell's history."
        raise EccError("secret-as-argument", "The secret is never taken as an argument.", hint)
    if push and not url:
        raise EccError("no-remote", "The store has no remote.", "Leave out --push.")
    secret = _read_secret(store, url, push)
    if not secret and not push:
        raise EccError("no-secret", "No secret was given.", "Give it at the prompt or on stdin.")
    result: Result = {"found": None, "purged": False, "marker": None, "sync": None}
    leak = Leak()
    if secret:
        done = purging.purge(workspace, secret, options.confirm)
        result |= {"found": asdict(done.found), "purged": done.found.in_store, "marker": done.marker}
        leak = done.leak
        for notice in links.repair(store):
            warn(leak.scrub_name(notice))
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
