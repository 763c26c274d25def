"""Search filters as people write them, for the command line, MCP and the Python API alike."""

import re
import time
from collections.abc import Sequence

from ecc_git.context.lookup import Hit, find
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

_UNITS = {"h": 3600, "d": clock.DAY, "w": clock.WEEK}


def moment(text: str, end_of_day: bool = False) -> float:
    """Parse a span back from now, or a date. A date alone means the first or last second of that day."""
    if re.fullmatch(r"\d{1,99}[hdw]", text):
        return clock.now() - int(text[:-1]) * _UNITS[text[-1]]
    found = clock.parse(text)
    if found is None:
        hint = "Give a span such as 12h, 30d or 2w, or a date such as 2026-01-31."
        raise EccError("bad-date", f"{text!r} is neither a span nor a date.", hint)
    if found > 0 and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        time_of_day = (23, 59, 59) if end_of_day else (0, 0, 0)
        return time.mktime((*time.gmtime(found)[:3], *time_of_day, 0, 0, -1))
    return found


def commit_at(store: Store, at: str) -> str:
    from ecc_git.store import past

    if commit := past.commit_named(store, at):
        return commit
    try:
        until = moment(at, end_of_day=True)
    except EccError:
        today = clock.local_date(clock.now())
        hint = f"`ecc-git log` lists commits. A date is like {today}, a span like 30d."
        raise EccError("not-found", f"{at!r} is neither a commit of the store nor a date.", hint) from None
    return past.commit_before(store, until)


def search(
    workspace: Workspace,
    query: str,
    limit: int,
    kinds: Sequence[str],
    scope: str | None,
    since: str | None,
    until: str | None,
    at: str | None = None,
) -> list[Hit]:
    if scope not in (None, "project", "global"):
        raise EccError("bad-scope", f"{scope!r} is not a scope.", "Use project or global.")
    return find(
        workspace,
        query,
        limit,
        kinds,
        scope,
        since=moment(since) if since else None,
        until=moment(until, end_of_day=True) if until else None,
        at=commit_at(workspace.store, at) if at else None,
    )
