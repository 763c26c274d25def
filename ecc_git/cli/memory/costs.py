"""The `memory` commands that measure and reduce the size and cost of the agent's context."""

from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import bar, say, table
from ecc_git.core import clock
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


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
    from ecc_git.insights import cache_use
    from ecc_git.insights import past_sessions as past

    named = [source.transcript for source in sources.named(workspace, list(paths)).sources]
    sessions = list(past.summaries(named or past.transcripts(workspace, everywhere)))
    return cache_use.report(workspace, sessions, 0 if named else clock.now() - days * clock.DAY)
