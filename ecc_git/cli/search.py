import re
import time
from typing import Any

import click

from ecc_git import clock
from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.context.lookup import KINDS, find
from ecc_git.errors import EccError
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line


class _When(options.Since):
    """A date alone is the first or the last second of that local day."""

    def __init__(self, time_of_day: tuple[int, int, int]) -> None:
        self.time_of_day = time_of_day

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        moment = super().convert(value, param, ctx)
        if moment > 0 and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            return time.mktime((*time.gmtime(moment)[:3], *self.time_of_day, 0, 0, -1))
        return moment


_FROM, _UP_TO = _When((0, 0, 0)), _When((23, 59, 59))


def _commit(store: Store, at: str) -> str:
    from ecc_git.store import past

    try:
        return past.commit_named(store, at) or past.commit_before(store, _UP_TO.convert(at, None, None))
    except click.BadParameter:
        hint = (
            f"`ecc-git log` lists commits. A date is like {clock.local_date(clock.now())}, a span like 30d."
        )
        raise EccError("not-found", f"{at!r} is neither a commit of the store nor a date.", hint) from None


def _text(found: Result) -> str:
    return one_line(found["text"], 100) + (f" ({found['age']})" if found["age"] else "")


def _show(result: Result) -> None:
    if "at" in result:
        say((f"At {result['at'][:7]}:", "dim"))
    table([[(r["id"], "name"), (r["kind"], "dim"), _text(r)] for r in result["results"]])
    if not result["results"]:
        say("Nothing matches.")


@command(_show)
@click.argument("query", nargs=-1, required=True)
@click.option("--kind", "kinds", multiple=True, type=click.Choice(KINDS), help="Only this kind of record.")
@click.option("--limit", default=10, type=click.IntRange(0, 100_000), show_default=True, help="Most results.")
@options.scope
@click.option("--since", type=_FROM, help="Only records made since a date, or in a span such as 30d.")
@click.option("--until", type=_UP_TO, help="Only records made up to a date, or before a span.")
@click.option("--at", metavar="COMMIT|DATE", help="Search the store as it was then.")
@click.option("--all", "distrusted", is_flag=True, help="Include the facts whose trust is under 0.3.")
def search(
    workspace: Workspace, query: tuple[str], kinds: tuple[str], limit: int, at: str | None, **filters: Any
) -> Result:
    """Find records by their words, and by meaning after `semantic setup`.

    Example: ecc-git search python packages --since 30d
    """
    commit = None if at is None else _commit(workspace.store, at)
    found = find(workspace, " ".join(query), limit, kinds, at=commit, **filters)
    return {"results": [result._asdict() for result in found], **({"at": commit} if commit else {})}
