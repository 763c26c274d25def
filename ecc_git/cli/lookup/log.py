import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.core import clock
from ecc_git.store import history
from ecc_git.store.messages import RECORD, SESSION
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    for entry in result["commits"]:
        day = clock.local_date(clock.parse(entry["time"]) or 0)
        mark = ("  (reverted)" if entry["reverted"] else "", "warn")
        say((entry["commit"][:7], "name"), (f"  {day}  ", "dim"), entry["subject"], mark)
    if not result["commits"]:
        say("No commit matches.")


@command(_show)
@click.argument("record_id", metavar="[ID]", required=False)
@click.option("--session", metavar="ID", help="List only the commits from this agent session.")
@click.option("--all", "upkeep", is_flag=True, help="Include the commits of background upkeep.")
@click.option("--limit", "-n", type=click.IntRange(0), help="List at most this many commits.")
def log(
    workspace: Workspace, record_id: str | None, session: str | None, upkeep: bool, limit: int | None
) -> Result:
    """List the store's commits, newest first. With an ID, list those of one record.

    Example: ecc-git log use-uv
    """
    everything = history.changes(workspace.store)
    standing = {change.commit for change in history.standing(everything)}
    commits = [
        {
            "commit": change.commit,
            "time": clock.stamp(change.time),
            "subject": change.subject,
            "records": change.trailers(RECORD),
            "sessions": change.trailers(SESSION),
            "reverted": change.commit not in standing,
        }
        for change in history.select(workspace.store, everything, record_id, session, upkeep)[:limit]
    ]
    return {"commits": commits}
