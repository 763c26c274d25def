import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_MOST_KINDS = 10


def show_distilled(result: Result) -> None:
    if not result["tasks"]:
        say(f"No task was recorded in the last {counted(result['days'], 'day')}.")
    else:
        rated = f"{counted(result['tasks'], 'task')}, {result['feedback_rate']:.0%} rated"
        say(f"{rated}: a kind of task needs {result['needed']} good ratings for a playbook.")
    _show_proposals("Would propose" if result["dry_run"] else "Proposed", result["proposed"])
    _show_proposals("Proposed before", result["waiting"])
    if result["not_ready"]:
        say(("Not ready", "title"))
    for kind in result["not_ready"][:_MOST_KINDS]:
        why = f", but {kind['reason']}" if kind["good"] >= kind["needed"] else ""
        say(f"  {kind['kind']}: {kind['good']} of {kind['needed']} good ratings{why}")
    if (more := len(result["not_ready"]) - _MOST_KINDS) > 0:
        say((f"  and {more} more, which --json lists", "dim"))
    if result["bad_without_note"]:
        say(f"{counted(result['bad_without_note'], 'bad rating')} had no note. A note makes an avoid rule.")
    if result["deferred"]:
        say(f"{result['deferred']} more may follow as those that wait are reviewed.")
    if result["waiting"] or result["deferred"] or (result["proposed"] and not result["dry_run"]):
        say("Run `ecc-git review`.")


def _show_proposals(title: str, proposals: list[Result]) -> None:
    if proposals:
        say((title, "title"))
    for proposal in proposals:
        say(f"  {proposal['id']}  {proposal['what']:9}  {proposal['summary']}")
        say((f"  {'':8}  {proposal['question'] or proposal['reason']}", "dim"))


@command(show_distilled)
@click.option("--days", type=click.IntRange(1, 36500), default=30, show_default=True, help="How far back.")
@options.dry_run
def distill(workspace: Workspace, days: int, dry_run: bool) -> Result:
    """Propose playbooks, avoid rules and skills from how tasks went.

    Example: ecc-git insights distill --dry-run
    """
    from ecc_git.learning.distill.proposing import distill

    return distill(workspace, days, dry_run)
