"""`memory daily` and `memory cache`."""

import time
from datetime import datetime
from pathlib import Path

import click

from ecc_git import clock
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def _show_days(result: Result) -> None:
    for notice in result["notices"]:
        warn(notice)
    for note in result["notes"]:
        say((note["date"], "title"), "\n", note["text"], "\n")
    if not result["notes"]:
        say("No daily note." + ("" if result["enabled"] else " `memory.daily_notes` is off."))
    if result["proposals"] is not None:
        say(f"{counted(len(result['proposals']), 'fact')} to review with `ecc-git review`.")


@command(_show_days)
@click.argument("date", required=False, type=click.DateTime(["%Y-%m-%d"]), metavar="[DATE]")
@click.option("--rewrite", is_flag=True, help="Write the note afresh from its sessions; today's by default.")
@click.option("--promote", is_flag=True, help="Propose the preferences, facts and decisions as facts now.")
def daily(workspace: Workspace, date: datetime | None, rewrite: bool, promote: bool) -> Result:
    """Bring the daily notes up to date, and show this project's.

    Example: ecc-git memory daily --promote
    """
    from ecc_git.hook.gates import closed_gate
    from ecc_git.learning import upkeep
    from ecc_git.learning.daily import days
    from ecc_git.learning.rounds import Round
    from ecc_git.memory.daily_text import MOST
    from ecc_git.memory.fact import MEMORY

    store, project, day = workspace.store, workspace.project, date and date.date().isoformat()
    days.gather_observed(workspace)
    days.gather_unobserved(
        store, lambda other: other.id == project.id and not closed_gate(store.root, other, {})
    )
    if rewrite:
        days.forget_edits(workspace, day or clock.local_date(clock.now()))
    round_ = Round(store, time.monotonic() + store.settings["observer.time_limit_seconds"])
    round_.workspaces = [workspace]
    commit = upkeep.run(round_, [days.write_notes], f"{MEMORY}: write the daily note")
    rows = [row for row in workspace.index.of_kind("daily", [project.id]) if day in (None, row.id)]
    offered = round_.offer(p for row in rows for p in days.promotions(workspace, row.id)) if promote else None
    return {
        "notes": [
            {"date": row.id, "text": row.data["note"], "brief": row.data["brief"], "path": row.path}
            | {name: row.data[name] for name in MOST}
            for row in sorted(rows, key=lambda row: row.id, reverse=True)
        ],
        "enabled": store.settings["memory.daily_notes"],
        "commit": commit,
        "proposals": None if offered is None else [proposal.summary() for proposal in offered],
        "notices": round_.notices,
    }


def _show_cache(result: Result) -> None:
    if result["hit_rate"] is None:
        say("No transcript of these days has usage fields, so there is no hit rate. Try --days or --all.")
    else:
        sample = f"{counted(result['requests'], 'request')} in {counted(result['sessions'], 'session')}"
        say(
            (f"Hit rate {result['hit_rate']:.1%}", "title"),
            f" of {result['input_tokens']:,} input tokens, {sample}",
        )
    for change in result["stable_changes"]:
        ids = [f"+{name}" for name in change["added"]] + [f"-{name}" for name in change["removed"]]
        say(f"{change['time']}  the stable part changed: {' '.join(ids) or 'its wording'}")
        for commit in change["commits"]:
            say("  ", (commit["commit"][:7], "dim"), f" {commit['subject']}")
    for line in result["advice"]:
        say(f"- {line}")


@command(_show_cache)
@click.argument("paths", metavar="[TRANSCRIPT]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--days", type=click.IntRange(1), default=30, show_default=True, help="How far to look back.")
@click.option("--all", "everywhere", is_flag=True, help="The sessions of all projects.")
def cache(workspace: Workspace, paths: tuple[Path, ...], days: int, everywhere: bool) -> Result:
    """The prompt cache's hit rate, what changed the stable part, and what would raise the rate.

    Example: ecc-git memory cache --days 7
    """
    from ecc_git.learning import cache_use, past, sources

    named = [source.transcript for source in sources.named(workspace, list(paths)).sources]
    sessions = list(past.summaries(named or past.transcripts(workspace, everywhere)))
    return cache_use.report(workspace, sessions, 0 if named else clock.now() - days * clock.DAY)
