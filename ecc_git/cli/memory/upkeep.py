"""Commands that run upkeep on request: `memory daily` and `maintain`."""

import time
from datetime import datetime

import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.core import clock
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def _show_days(result: Result) -> None:
    warn(*result["notices"])
    for note in result["notes"]:
        say((note["date"], "title"), "\n", note["text"], "\n")
    if not result["notes"]:
        say("No daily note." + ("" if result["enabled"] else " `memory.daily_notes` is off."))
    if result["proposals"] is not None:
        say(f"{counted(len(result['proposals']), 'fact')} to review with `ecc-git review`.")


@command(_show_days)
@click.argument("date", required=False, type=click.DateTime(["%Y-%m-%d"]), metavar="[DATE]")
@click.option("--rewrite", is_flag=True, help="Rewrite the note of DATE, or of today, from its sessions.")
@click.option("--promote", is_flag=True, help="Propose the notes' preferences and decisions as facts now.")
def daily(workspace: Workspace, date: datetime | None, rewrite: bool, promote: bool) -> Result:
    """Update this project's daily notes and show them.

    Example: ecc-git memory daily --promote
    """
    from ecc_git.hook.gates import closed_gate
    from ecc_git.kinds.memory.daily import MOST
    from ecc_git.kinds.memory.fact import MEMORY
    from ecc_git.upkeep import steps as upkeep
    from ecc_git.upkeep.daily import day_state, notes
    from ecc_git.upkeep.rounds import Round

    store, project, day = workspace.store, workspace.project, date and date.date().isoformat()
    day_state.from_log(workspace)
    day_state.from_transcripts(
        store, lambda other: other.id == project.id and not closed_gate(store.root, other, {})
    )
    if rewrite:
        day_state.forget_edits(workspace, day or clock.local_date(clock.now()))
    round_ = Round(store, time.monotonic() + store.settings["observer.time_limit_seconds"])
    round_.workspaces = [workspace]
    commit = upkeep.run(round_, [notes.write_notes], f"{MEMORY}: write the daily note")
    rows = [row for row in workspace.index.of_kind("daily", [project.id]) if day in (None, row.id)]
    promotions = (proposal for row in rows for proposal in notes.promotions(workspace, row.id))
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
    from ecc_git.hook.gates import closed_gate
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
