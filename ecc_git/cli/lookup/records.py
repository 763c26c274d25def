"""The commands that look records up: `search`, `show` and `log`."""

from typing import Any

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, diff_lines, say, table
from ecc_git.context import lookup
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.memory.trust import age_note
from ecc_git.kinds.opening import load_kinds
from ecc_git.store import history
from ecc_git.store.messages import RECORD, SESSION
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line


class _Kind(click.Choice[str]):
    """The searchable kinds, for help and completion. Loading them is slow, so a search asks the index."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @property
    def choices(self) -> list[str]:  # type: ignore[override]
        return load_kinds().names("searchable")

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return str(value)


def _text(found: Result) -> str:
    note = f"in {found['target']}" if found["target"] else found["note"] or age_note(found["age_days"])
    return one_line(found["text"], 100) + (f" ({note})" if note else "")


def _show_results(result: Result) -> None:
    if "at" in result:
        say((f"At {result['at'][:7]}:", "dim"))
    rows: list[list[Part]] = [[(r["id"], "name"), (r["kind"], "dim"), _text(r)] for r in result["results"]]
    table(rows, if_empty="Nothing matches.")


@command(_show_results)
@click.argument("query", nargs=-1, required=True)
@click.option("--kind", "kinds", multiple=True, type=_Kind(), help="Search only this kind of record.")
@click.option(
    "--limit", "-n", default=10, type=click.IntRange(0, 100_000), show_default=True, help="Most results."
)
@options.scope
@click.option(
    "--since", type=options.Since(), help="Only records made since a date, or in a span such as 30d."
)
@click.option(
    "--until", type=options.Since(end_of_day=True), help="Only records made up to a date, or before a span."
)
@click.option("--at", metavar="COMMIT|DATE", help="Search the store as it was then.")
@click.option("--all", "distrusted", is_flag=True, help="Include the facts whose trust is under 0.3.")
def search(
    workspace: Workspace, query: tuple[str], kinds: tuple[str], limit: int, at: str | None, **filters: Any
) -> Result:
    """Find records by their words, and by meaning after `semantic setup`.

    Example: ecc-git search python packages --since 30d
    """
    for kind in kinds:
        if kind not in (known := lookup.searchable_kinds(workspace)):
            raise click.BadParameter(f"{kind!r} is not one of {', '.join(known)}.", param_hint="'--kind'")
    commit = None if at is None else lookup.commit_at(workspace.store, at)
    found = lookup.find(workspace, " ".join(query), limit, kinds, at=commit, **filters)
    return {"results": [result._asdict() for result in found], **({"at": commit} if commit else {})}


def _show_record(result: Result) -> None:
    for line in result.get("details") or [(result["path"], "dim"), result["text"].rstrip()]:
        say(line)


@command(_show_record)
@click.argument("record_id", metavar="ID")
@options.scope
def show(workspace: Workspace, record_id: str, scope: str | None) -> Result:
    """Print a committed record, or a proposal in full. A proposal's id may be abbreviated.

    Example: ecc-git show use-uv
    """
    try:
        return lookup.show(workspace, record_id, scope)
    except EccError:
        if workspace.named(record_id) or not (found := _proposal(workspace, record_id)):
            raise
        return found


def _proposal(workspace: Workspace, name: str) -> Result | None:
    # These modules load pygit2 and YAML, which showing a record does not need.
    from ecc_git.cli.review.selection import Item, describe
    from ecc_git.proposals import inbox

    try:
        item = Item(inbox.pick(inbox.load(workspace.store), name))
    except EccError as error:
        if error.code == "not-found":
            return None
        raise
    lines, texts = describe(workspace.store, item)
    return {
        "id": item.id,
        "kind": item.proposal.kind,
        "path": item.summary.get("file") or next(iter(texts), ""),
        "text": _file_or_diff(texts),
        "proposal": item.summary,
        **({} if options.wants_json() else {"details": lines}),
    }


def _file_or_diff(texts: dict[str, tuple[str, str]]) -> str:
    """Return the file's text if a proposal only adds one file, and otherwise the proposal's diff."""
    match list(texts.values()):
        case [("", new)]:
            return new
    lines = (line for path, (old, new) in texts.items() for line in diff_lines(path, old, new))
    return "".join(f"{line if isinstance(line, str) else line[0]}\n" for line in lines)


def _show_commits(result: Result) -> None:
    for entry in result["commits"]:
        day = clock.local_date(clock.parse(entry["time"]) or 0)
        mark = ("  (reverted)" if entry["reverted"] else "", "warn")
        say((entry["commit"][:7], "name"), (f"  {day}  ", "dim"), entry["subject"], mark)
    if not result["commits"]:
        say("No commit matches.")


@command(_show_commits)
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
    options.warn_of_missing_history(workspace)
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
