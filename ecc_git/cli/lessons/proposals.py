"""The `proposals` and `prune` commands, and the listing of proposals that other commands print."""

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import more, say, warn
from ecc_git.proposals import inbox
from ecc_git.proposals.guards import described
from ecc_git.proposals.proposal import FailedCommand
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line

_LEVELS = {"HIGH": "HIGH (recommended)", "MEDIUM": "MEDIUM (look closely)"}
_NEXT = "Next: `ecc-git review`, or `ecc-git apply ID` and `ecc-git reject ID`."
_INDENT = " " * 12


def show_proposals(result: Result, closing: str = _NEXT, most: int | None = None) -> None:
    proposals = result["proposals"]
    if not proposals:
        return say("Nothing awaits review.")
    say(counted(len(proposals), "proposal") + ".")
    for level, title in _LEVELS.items():
        if own := [proposal for proposal in proposals[:most] if proposal["level"] == level]:
            say()
            say((title, "title"))
        for proposal in own:
            _show_proposal(proposal)
    more(len(proposals) - len(proposals[:most]), "`ecc-git proposals`")
    say(f"\n{closing}")


def _show_proposal(proposal: Result) -> None:
    condition = f" ({proposal['trigger']})" if proposal["trigger"] and proposal["kind"] == "instinct" else ""
    say("  ", (proposal["id"], "name"), "  ", proposal["summary"], (condition, "dim"))
    said = f"said in {counted(proposal['sessions'], 'session')}, " if proposal["sessions"] else ""
    if proposal["origin"] == "agent":
        said = "unverified, "
    say((f"{_INDENT}{said}score {proposal['score']}, for {proposal['target']}", "dim"))
    if "failure" in proposal:
        say((f"{_INDENT}{proposal['reason']}", "dim"))
        for label, text in FailedCommand(**proposal["failure"]).rows:
            say((f"{_INDENT}{label}: {one_line(text, 160)}", "dim"))
    if proposal["paths"]:
        say((f"{_INDENT}only for {', '.join(proposal['paths'])}", "dim"))
    if proposal["guard"] and proposal["kind"] != "guard":
        say((f"{_INDENT}with a guard: {described(proposal['guard'])}", "dim"))
    if proposal["overlaps"]:
        say((f"{_INDENT}It touches the same lines as {', '.join(proposal['overlaps'])}.", "dim"))
    for remark in filter(None, (proposal.get("source_warning"), proposal["note"], proposal["question"])):
        say((f"{_INDENT}{remark}", "warn"))


def _show(result: Result) -> None:
    show_proposals(result)
    warn(*(inbox.Unreadable(**item).notice for item in result["unreadable"]))


@command(_show)
def proposals(workspace: Workspace) -> Result:
    """List the proposals that await review in all projects, best first."""
    return inbox.listing(workspace.store)


def _show_pruned(result: Result) -> None:
    if not click.get_current_context().params["quiet"]:
        verb = "Would delete" if result["dry_run"] else "Deleted"
        held = f", including {len(result['held'])} held back from review" if result["held"] else ""
        say(f"{verb} {counted(len(result['pruned']), 'old proposal')}{held}.")


@command(_show_pruned)
@click.option(
    "--max-age",
    metavar="DAYS",
    type=click.IntRange(0),
    default=inbox.LIFETIME_DAYS,
    show_default=True,
    help="Delete proposals that are at least this old.",
)
@click.option("--quiet", is_flag=True, help="Print nothing.")
@options.dry_run
def prune(workspace: Workspace, max_age: int, quiet: bool, dry_run: bool) -> Result:
    """Delete old proposals, in all projects.

    Example: ecc-git prune --max-age 14
    """
    store = workspace.store
    old = {name: p for name, p in inbox.load(store, expired_too=True).items() if inbox.is_expired(p, max_age)}
    if old and not dry_run:
        with inbox.editing(store, expired_too=True) as proposals:
            for name in old:
                proposals.pop(name, None)
    return {"pruned": list(old), "held": [name for name, p in old.items() if p.hold], "dry_run": dry_run}
