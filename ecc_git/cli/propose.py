from pathlib import Path
from typing import BinaryIO

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.cli.proposals import show_proposals
from ecc_git.detect import propose as proposing
from ecc_git.detect import signals, sources
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line


def _show(result: Result) -> None:
    for skipped in result["skipped"]:
        warn(f"Skipped {skipped['source']}: {skipped['reason']}.")
    for message in result.get("messages", []):
        say(
            (f"{message['kind']:<11}", "dim" if message["kind"] == "none" else "good"),
            one_line(message["text"], 100),
        )
        say((f"{'':11}{message['reason']}", "dim"))
        for outcome in message["outcomes"]:
            say(f"{'':11}{outcome['rule']} ", (f"({outcome['verdict']})", "name"))
    if "sessions" in result:
        say(f"Read {counted(result['typed'], 'message')} in {counted(result['sessions'], 'session')}.")
    else:
        for dropped in result["dropped"]:
            say(dropped["rule"], (f" ({dropped['reason']})", "dim"))
    if not result["proposals"]:
        say("Nothing to propose.")
        if "sessions" in result and "messages" not in result:
            held = (
                f"{counted(len(result['dropped']), 'remark')} did not pass the checks. "
                if result["dropped"]
                else ""
            )
            say((f"{held}--explain says why each message was kept or dropped.", "dim"))
    elif result["dry_run"]:
        show_proposals(result, "This was a dry run, so none of them is kept.")
    else:
        show_proposals(result)


@command(_show)
@click.argument("transcripts", metavar="[TRANSCRIPT]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--last", metavar="N", type=click.IntRange(1), help="Read the last N sessions, of any project.")
@click.option("--since", type=options.Since(), help="Read the sessions since then: 30d, 12h or a date.")
@click.option("--from-json", "report", type=click.File("rb"), help="Take an agent's signals; - is stdin.")
@click.option("--explain", is_flag=True, help="Say why each message was kept or dropped.")
@options.dry_run
def propose(
    workspace: Workspace,
    transcripts: tuple[Path],
    last: int | None,
    since: float | None,
    report: BinaryIO | None,
    explain: bool,
    dry_run: bool,
) -> Result:
    """Find lasting rules in agent sessions.

    With no argument it reads the current session, or this project's latest.

    Example: ecc-git propose --since 30d
    """
    from_history = last is not None or since is not None
    if bool(transcripts) + from_history + bool(report) > 1:
        raise click.UsageError("Give transcripts, --last and --since, or --from-json, but not a mix.")
    if report:
        batch = proposing.from_report(
            workspace, signals.read_report(report.read(signals.REPORT_LIMIT + 1)), dry_run
        )
        read: Result = {"skipped": []}
    else:
        if from_history:
            chosen = sources.from_history(last, since)
        else:
            chosen = sources.named(workspace, list(transcripts)) if transcripts else sources.latest(workspace)
        batch = proposing.from_sessions(workspace.store, chosen.sources, since, dry_run)
        read = {"skipped": chosen.skipped, "sessions": len(chosen.sources), "typed": len(batch.heard)}
    return {
        "proposals": [proposal.summary() for proposal in batch.offered],
        "dropped": batch.dropped,
        "dry_run": dry_run,
        **read,
        **({"messages": batch.explanation()} if explain else {}),
    }
