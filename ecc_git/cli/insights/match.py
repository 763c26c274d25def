import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    if not result["matches"]:
        say("No playbook matches. `ecc-git insights distill` shows which kinds of task will soon have one.")
    for found in result["matches"]:
        team = f"  (team {found['team']})" if found["team"] else ""
        rank = f"{found['score']:.2f}  {found['level']:9}  "
        say(rank, (found["id"], "title"), f"  {found['title']}{team}")
        if found["level"] == "recommend":
            for number, step in enumerate(found["steps"], 1):
                say(f"      {number}. {step}")


@command(_show)
@click.argument("request", nargs=-1, required=True)
@options.limit(10)
def match(workspace: Workspace, request: tuple[str, ...], limit: int) -> Result:
    """Rank the playbooks that fit a request. A playbook is mentioned from 0.2 and recommended from 0.5.

    Example: ecc-git match "write the weekly sales report"
    """
    from ecc_git.kinds.tasks.playbook_match import matches

    found = matches(workspace.index, workspace.reach, " ".join(request))
    return {"matches": [one.summary() for one in found[:limit]]}
