from typing import Any

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.context.filters import commit_at
from ecc_git.context.lookup import find, searchable_kinds
from ecc_git.kinds.memory.trust import age_note
from ecc_git.kinds.opening import load_kinds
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
    note = f"in {found['target']}" if found["target"] else age_note(found["age_days"])
    return one_line(found["text"], 100) + (f" ({note})" if note else "")


def _show(result: Result) -> None:
    if "at" in result:
        say((f"At {result['at'][:7]}:", "dim"))
    table([[(r["id"], "name"), (r["kind"], "dim"), _text(r)] for r in result["results"]])
    if not result["results"]:
        say("Nothing matches.")


@command(_show)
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
        if kind not in (known := searchable_kinds(workspace)):
            raise click.BadParameter(f"{kind!r} is not one of {', '.join(known)}.", param_hint="'--kind'")
    commit = None if at is None else commit_at(workspace.store, at)
    found = find(workspace, " ".join(query), limit, kinds, at=commit, **filters)
    return {"results": [result._asdict() for result in found], **({"at": commit} if commit else {})}
