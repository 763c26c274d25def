"""Running a scan for a command: saying what will be sent, and offering to read past sessions."""

import click

from ecc_git.cli.options import Result
from ecc_git.cli.output import say, warn
from ecc_git.core import clock
from ecc_git.detect import sources
from ecc_git.detect.scan import Scan
from ecc_git.detect.unread import OFFERED_DAYS, unread_sessions
from ecc_git.model.call import is_on
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted
from ecc_git.upkeep.propose import from_scan

_BYTES_PER_TOKEN = 4


def run_scan(scan: Scan, use_model: bool) -> Result:
    if use_model and (amount := amount_to_send(scan)):
        backend = scan.store.settings["model.backend"]
        verb = "Without --dry-run this would send" if scan.dry_run else "Sending"
        say(f"{verb} {amount} to your model ({backend}), with secrets removed.", err=True)
    return from_scan(scan, use_model)


def amount_to_send(scan: Scan) -> str:
    """Say how much the model would be sent for this scan. The answer is empty if nothing would be."""
    if not (requests := [request for _, request in scan.requests()]):
        return ""
    messages = sum(len(request.said) for request in requests)
    characters = sum(len(request.text) for request in requests)
    tokens = sum(len(request.text.encode()) for request in requests) // _BYTES_PER_TOKEN
    return (
        f"{counted(messages, 'message')} in {counted(len(requests), 'call')}"
        f" (about {round(characters, -2):,} characters, or {round(tokens, -2):,} tokens)"
    )


def recent_history(workspace: Workspace, dry_run: bool = False) -> Scan:
    since = clock.now() - OFFERED_DAYS * clock.DAY
    return Scan(workspace, sources.from_history(None, since, workspace.store.root), since, dry_run)


def offer_to_read(workspace: Workspace) -> None:
    """Ask in the terminal whether to read the unread past sessions, and read them on a yes."""
    if not (unread := unread_sessions(workspace.store)):
        return
    use_model = is_on(workspace.store.settings)
    say(f"ecc-git has not read {counted(unread, 'session')} of the last {OFFERED_DAYS} days on this machine.")
    if not use_model:
        say("No model is turned on, so reading them sends nothing anywhere.")
    elif amount := amount_to_send(recent_history(workspace, dry_run=True)):
        say(f"Reading them sends {amount} to your model.")
    if not click.confirm("Look for lessons in them now?", default=True):
        return
    result = from_scan(recent_history(workspace), use_model)
    say(
        f"Read {counted(result['typed'], 'message')} in {counted(result['sessions'], 'session')},"
        f" and found {counted(len(result['proposals']), 'lesson')} to review."
    )
    if result["skipped"]:
        skipped = counted(len(result["skipped"]), "session")
        warn(f"{skipped} could not be used. `ecc-git propose --since {OFFERED_DAYS}d` says why.")
    for notice in result["notices"]:
        warn(notice)
