"""The commands that keep memory current and small: `maintain`, and `memory daily`, `tidy` and the like."""

import time
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO

import click

from ecc_git.cli import options, wording
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import bar, say, table, warn
from ecc_git.core import clock
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def _show_days(result: Result) -> None:
    if "requests" in result:
        why = "every note is up to date" if result["enabled"] else "`memory.daily_notes` is off"
        return wording.show_requests(result["requests"], "memory daily", why)
    warn(*result["notices"])
    for note in (note for note in result["notes"] if note["text"]):
        say((note["date"], "title"), "\n", note["text"], "\n")
    if not any(note["text"] for note in result["notes"]):
        say("No daily note." + ("" if result["enabled"] else " `memory.daily_notes` is off."))
    if result["proposals"] is not None:
        say(f"{counted(len(result['proposals']), 'fact')} to review with `ecc-git review`.")


@command(_show_days)
@click.argument("date", required=False, type=click.DateTime(["%Y-%m-%d"]), metavar="[DATE]")
@click.option("--rewrite", is_flag=True, help="Rewrite the note of DATE, or of today, from its sessions.")
@click.option("--promote", is_flag=True, help="Propose the notes' preferences and decisions as facts now.")
@wording.options
def daily(
    workspace: Workspace,
    date: datetime | None,
    rewrite: bool,
    promote: bool,
    no_model: bool,
    request: bool,
    answer: BinaryIO | None,
) -> Result:
    """Update this project's daily notes and show them.

    A model, or an agent that answers --request, says what was done and what is open. Without either, a
    note lists the day's branches, commits, files and tasks.

    Example: ecc-git memory daily --promote
    """
    from ecc_git.hook.recorder import closed_gate
    from ecc_git.kinds.memory.daily import MOST
    from ecc_git.upkeep import steps as upkeep
    from ecc_git.upkeep.daily import day_state, notes
    from ecc_git.upkeep.rounds import Round

    store, project, day = workspace.store, workspace.project, date.date().isoformat() if date else None
    if request and (rewrite or promote):
        raise click.UsageError("--request changes nothing, so it goes with neither --rewrite nor --promote.")
    given = wording.read_answer("daily", request, answer)
    day_state.from_transcripts(
        store, lambda other: other.id == project.id and not closed_gate(store.root, other, {})
    )
    if request:
        requests = [one.text for one in notes.wording_requests(workspace, day)]
        return {"requests": requests, "enabled": store.settings["memory.daily_notes"]}
    day_state.from_log(workspace)
    if rewrite:
        day_state.forget_edits(workspace, day or clock.local_date(clock.now()))
    round_ = Round(store, time.monotonic() + store.settings["observer.time_limit_seconds"])
    round_.workspaces = [workspace]
    if given is None:
        step = partial(notes.write_notes, use_model=not no_model, retry=True)
        commit = upkeep.run(round_, [step], notes.SUBJECT)
    else:
        taken = notes.take_answer(workspace, given)
        commit, round_.notices = taken["commit"], taken["notices"]
    rows = [row for row in workspace.index.of_kind("daily", [project.id]) if day in (None, row.id)]
    days = [day] if day else sorted({*(row.id for row in rows), *day_state.read(workspace)})
    promotions = (proposal for name in days for proposal in notes.promotions(workspace, name))
    return {
        "notes": [
            {"date": row.id, "text": row.data["note"], "brief": row.data["brief"], "path": row.path}
            | {name: row.data[name] for name in MOST}
            for row in sorted(rows, key=lambda row: row.id, reverse=True)
        ],
        "enabled": store.settings["memory.daily_notes"],
        "commit": commit,
        "proposals": [proposal.summary() for proposal in round_.offer(promotions)] if promote else None,
        "notices": round_.notices,
    }


def _show_maintained(result: Result) -> None:
    warn(*result["notices"])
    say(f"Upkeep is committed ({result['commit'][:7]})." if result["commit"] else "Nothing to commit.")
    if result["proposals"]:
        say(f"{counted(len(result['proposals']), 'new proposal')} to review with `ecc-git review`.")


@command(_show_maintained)
def maintain(workspace: Workspace) -> Result:
    """Write daily notes, expire old records, close idle tasks and look for duplicates in all projects."""
    from ecc_git.hook.recorder import closed_gate
    from ecc_git.upkeep import background
    from ecc_git.upkeep.daily import day_state
    from ecc_git.upkeep.rounds import known_projects

    store = workspace.store
    store.create()
    before, known = store.head, {*known_projects(store), workspace.project.id}
    day_state.from_transcripts(
        store, lambda project: project.id in known and not closed_gate(store.root, project, {})
    )
    outcome = background.run(store, also=[workspace.project])
    assert outcome  # Only a detached pass returns None, when another pass is running.
    return outcome._asdict() | {"commit": store.head if store.head != before else None}


def _show_stats(result: Result) -> None:
    budget = max(1, result["budget"])
    say((f"A session starts with {result['used']} of {budget} bytes.", "title"))
    rows = [
        [name, bar(layer["size"] / budget), f"{layer['size']} bytes", f"{layer['shown']} shown"]
        for name, layer in result["layers"].items()
    ]
    table(rows, "  ")
    say("Stored: ", ", ".join(f"{kind} {number}" for kind, number in result["stored"].items()))
    if result["left_out_size"]:
        say(f"Another {result['left_out_size']} bytes of key facts did not fit.")
    if result["crowded"]:
        say((f"The context needs {result['share']:.0%} of the budget. Run `ecc-git memory tidy`.", "warn"))


@command(_show_stats)
def stats(workspace: Workspace) -> Result:
    """Show how much of the context's size budget each layer uses.

    Example: ecc-git memory stats
    """
    from ecc_git.upkeep import tidy

    return tidy.stats(workspace)


def _show_tidy(result: Result) -> None:
    found = result["proposals"]
    table([[(proposal["id"], "name"), proposal["summary"]] for proposal in found])
    if not found:
        say(f"Nothing to tidy among the facts. The context needs {result['share']:.0%} of its budget.")
    elif result["dry_run"]:
        say("This was a dry run: nothing was written.")
    else:
        say(f"{counted(len(found), 'proposal')} for `ecc-git review`.")


@command(_show_tidy)
@options.dry_run
def tidy(workspace: Workspace, dry_run: bool) -> Result:
    """Propose merging similar facts. Above 70% of the budget, also propose removing or shortening some.

    Example: ecc-git memory tidy
    """
    from ecc_git.proposals.intake import intake
    from ecc_git.upkeep import tidy as tidying

    with intake(workspace.store, dry_run) as batch:
        for proposal in tidying.proposals(workspace):
            batch.offer(proposal)
    offered = [proposal.summary() for proposal in batch.offered]
    return {"proposals": offered, "share": tidying.stats(workspace)["share"], "dry_run": dry_run}


def _show_cache(result: Result) -> None:
    if result["hit_rate"] is None:
        say("No transcript of these days has usage fields, so there is no hit rate. Try --days or --all.")
    else:
        sample = f"{counted(result['requests'], 'request')} in {counted(result['sessions'], 'session')}"
        tokens = f"{result['input_tokens']:,} input tokens"
        say((f"Hit rate {result['hit_rate']:.1%}", "title"), f" of {tokens}, {sample}")
    for change in result["stable_changes"]:
        ids = [f"+{name}" for name in change["added"]] + [f"-{name}" for name in change["removed"]]
        say(f"{change['time']}  the stable part changed: {' '.join(ids) or 'its wording'}")
        for commit in change["commits"]:
            say("  ", (commit["commit"][:7], "dim"), f" {commit['subject']}")
    for line in result["advice"]:
        say(f"- {line}")


@command(_show_cache)
@click.argument("paths", metavar="[TRANSCRIPT]...", nargs=-1, type=click.Path(path_type=Path))
@options.days(30)
@options.all_projects
def cache(workspace: Workspace, paths: tuple[Path, ...], days: int, everywhere: bool) -> Result:
    """Show the prompt cache's hit rate, the commits that changed the cached context, and advice.

    Example: ecc-git memory cache --days 7
    """
    from ecc_git.detect import sources
    from ecc_git.insights import past_sessions as past

    named = [source.transcript for source in sources.named(workspace, list(paths)).sources]
    sessions = list(past.summaries(named or past.transcripts(workspace, everywhere)))
    return past.report(workspace, sessions, 0 if named else clock.now() - days * clock.DAY)
