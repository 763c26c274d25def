import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    if not result["matches"]:
        say("No playbook matches. `ecc-git insights distill` tells which kinds of task are close to one.")
    for found in result["matches"]:
        team = f"  (team {found['team']})" if found["team"] else ""
        say(
            f"{found['score']:.2f}  {found['level']:9}  ", (found["id"], "title"), f"  {found['title']}{team}"
        )
        if found["level"] == "recommend":
            for number, step in enumerate(found["steps"], 1):
                say(f"      {number}. {step}")


@command(_show)
@click.argument("request", nargs=-1, required=True)
@click.option(
    "--limit", "-n", type=click.IntRange(1), default=10, show_default=True, help="The most to list."
)
def match(workspace: Workspace, request: tuple[str, ...], limit: int) -> Result:
    """Rank the playbooks that fit a request. A similarity of 0.5 recommends one, and 0.2 hints at it.

    Example: ecc-git match "write the weekly sales report"
    """
    from ecc_git.kinds.tasks.playbook_match import matches

    found = matches(workspace.index, workspace.reach, " ".join(request))
    return {"matches": [one.summary() for one in found[:limit]]}
