"""The `propose` command, and the offer to read past sessions that `install` and `review` make."""

from pathlib import Path
from typing import BinaryIO

import click

from ecc_git.cli import options
from ecc_git.cli.lessons.proposals import show_proposals
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import listed, say, warn
from ecc_git.cli.wording import show_requests
from ecc_git.core import clock
from ecc_git.detect import sources
from ecc_git.detect.reading import by_agent
from ecc_git.detect.scan import Scan
from ecc_git.detect.unread import OFFERED_DAYS, unread_sessions
from ecc_git.model.call import is_on
from ecc_git.model.wording import ANSWER_LIMIT
from ecc_git.sessions.pausing import is_paused
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line
from ecc_git.upkeep.propose import from_report, from_scan

_MAX_SKIPPED, _MAX_PROPOSALS = 5, 10
_BYTES_PER_TOKEN = 4


def _show(result: Result) -> None:
    for skipped in result["skipped"][:_MAX_SKIPPED]:
        warn(f"Skipped {skipped['source']}: {skipped['reason']}.")
    if (more := len(result["skipped"]) - _MAX_SKIPPED) > 0:
        warn(f"Skipped {more} more, which --json lists.")
    if "requests" in result:
        return show_requests(result["requests"], "propose", "all these messages have been read")
    for message in result.get("messages", []):
        _show_message(message)
    if "sessions" in result:
        calls = result.get("model", {}).get("calls")
        by_model = f", with {counted(calls, 'call')} of the model" if calls else ""
        messages, sessions = counted(result["typed"], "message"), counted(result["sessions"], "session")
        say(f"Read {messages} in {sessions}{by_model}.")
    else:
        listed("Not proposed:", [[d["rule"], (f" ({d['reason']})", "dim")] for d in result["dropped"]], 50)
    warn(*result["notices"])
    if not result["proposals"]:
        say("Nothing to propose.")
        if "sessions" in result and "messages" not in result:
            say(("--explain says what became of each message.", "dim"))
    elif result["dry_run"]:
        show_proposals(result, "This was a dry run, so none of them is kept.")
    else:
        show_proposals(result, most=_MAX_PROPOSALS)


def _show_message(message: Result) -> None:
    kind = (f"{message['kind']:<11}", "dim" if message["kind"] == "none" else "good")
    say(kind, one_line(message["text"], 100))
    say((f"{'':11}{message['reason']}", "dim"))
    for outcome in message["outcomes"]:
        say(f"{'':11}{outcome['rule']} ", (f"({outcome['verdict']})", "name"))


@command(_show)
@click.argument("transcripts", metavar="[TRANSCRIPT]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--last", metavar="N", type=click.IntRange(1), help="Read the last N sessions, of any project.")
@click.option("--since", type=options.Since(), help="Read the sessions since 30d, 12h or a date.")
@click.option("--here", is_flag=True, help="With --last or --since, read only this project's sessions.")
@options.no_model
@click.option("--request", is_flag=True, help="Print the reading requests for an agent, and call no model.")
@click.option("--from-json", "report", type=click.File("rb"), help="Read an agent's answer; - is stdin.")
@click.option("--explain", is_flag=True, help="Show how each message was classified.")
@options.dry_run
def propose(
    workspace: Workspace,
    transcripts: tuple[Path],
    last: int | None,
    since: float | None,
    here: bool,
    no_model: bool,
    request: bool,
    report: BinaryIO | None,
    explain: bool,
    dry_run: bool,
) -> Result:
    """Read agent sessions and propose lessons from your corrections and preferences.

    With no argument, read the current session, or else this project's latest one. If you have turned
    a model on, the model does the reading. Files in .specstory/history count as transcripts too.

    Example: ecc-git propose --since 30d
    """
    from_history = last is not None or since is not None
    if bool(transcripts) + from_history + bool(report) > 1:
        raise click.UsageError("Give transcripts, --last and --since, or --from-json, but not a mix.")
    if request and report:
        raise click.UsageError("Run --request first, then give the answers to --from-json.")
    if report:
        answer = by_agent.read_report(report.read(ANSWER_LIMIT + 1))
        explained: Result = {"messages": []} if explain else {}
        return from_report(workspace, answer, dry_run) | {"skipped": [], "dry_run": dry_run} | explained
    if from_history:
        chosen = sources.to_learn_from(workspace, last, since, here)
    elif transcripts:
        chosen = sources.named(workspace, list(transcripts), exports_too=True)
    else:
        chosen = sources.latest(workspace)
    scan = Scan(workspace, chosen, since, dry_run, read_all=explain)
    if request:
        return {"requests": scan.print_requests(), "skipped": scan.skipped, "dry_run": dry_run}
    use_model = is_on(workspace.store.settings) and not no_model
    is_named = bool(transcripts) or from_history
    is_withheld = use_model and not is_named and is_paused(workspace.store.root, workspace.project)
    use_model = use_model and not is_withheld
    if use_model and (amount := amount_to_send(scan)):
        backend = workspace.store.settings["model.backend"]
        verb = "Without --dry-run this would send" if dry_run else "Sending"
        say(f"{verb} {amount} to your model ({backend}), with secrets removed.", err=True)
    result = from_scan(scan, use_model)
    if is_withheld:
        notice = "Recording is paused here, so the model was not called. See `ecc-git resume`."
        result["notices"].append(notice)
    return result | {"dry_run": dry_run} | ({"messages": scan.explanation()} if explain else {})


def amount_to_send(scan: Scan) -> str:
    """Describe how much text a scan would send to the model. Return "" if it would send nothing."""
    if not (requests := [request for _, request in scan.requests()]):
        return ""
    messages = sum(len(request.said) for request in requests)
    characters = sum(len(request.text) for request in requests)
    tokens = sum(len(request.text.encode()) for request in requests) // _BYTES_PER_TOKEN
    failures = sum(len(request.failures) for request in requests)
    also = f" and {counted(failures, 'recurring failure')}" if failures else ""
    return (
        f"{counted(messages, 'message')}{also} in {counted(len(requests), 'call')}"
        f" (about {round(characters, -2):,} characters, or {round(tokens, -2):,} tokens)"
    )


def recent_history(workspace: Workspace, dry_run: bool = False) -> Scan:
    since = clock.now() - OFFERED_DAYS * clock.DAY
    return Scan(workspace, sources.to_learn_from(workspace, None, since), since, dry_run)


def offer_to_read(workspace: Workspace) -> None:
    """Ask whether to look for lessons in the unread past sessions, and do so if the user agrees."""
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
    warn(*result["notices"])
