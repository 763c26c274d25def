"""The MCP tools that read records, and that propose and apply lessons."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from ecc_git.context import lookup
from ecc_git.context.explain import whole_context
from ecc_git.detect import sources
from ecc_git.detect.scan import Scan
from ecc_git.mcp.tools import Result, Tools
from ecc_git.proposals import decide, inbox
from ecc_git.store.workspace import Workspace
from ecc_git.upkeep.propose import from_report


class Signal(BaseModel):
    quote: str = Field(description="The person's own words, exactly.")
    kind: Literal["rule", "pattern", "correction", "approval"] = Field(
        description="rule: any lasting preference."
    )
    rule: str = Field(description="What to do, as one self-contained instruction.")
    trigger: str | None = Field(None, description='Only if it is conditional: "when writing tests".')
    domain: str | None = None
    scope: Literal["project", "global"] | None = None
    skill: str | None = Field(None, description="The skill in use, if it is about that skill.")
    section: str | None = None
    replaces: str | None = Field(None, description="Text that the person said it supersedes.")
    target: Literal["instinct", "project-file", "fact"] | None = None


def register(tools: Tools) -> None:
    for tool in (search, show, context, proposals):
        tools.reads(tool)
    tools.records(reading_request)
    tools.records(propose)
    tools.needs_approval(apply)


def search(
    workspace: Workspace,
    query: str,
    kind: str | None = None,
    limit: int = 10,
    scope: Literal["project", "global"] | None = None,
    since: str | None = None,
    until: str | None = None,
) -> Result:
    """Search what is stored for this project. `since` and `until` are dates, or spans such as 30d."""
    found = lookup.search(workspace, query, min(limit, 100), [kind] if kind else [], scope, since, until)
    return {"results": [result._asdict() for result in found]}


def show(workspace: Workspace, id: str) -> Result:
    """Return the whole text of one record."""
    record = lookup.show(workspace, id)
    row = workspace.index.at(record["path"])
    # A daily note's file also holds preferences that no one has reviewed.
    return record | {"text": row.data["brief"]} if row and row.kind == "daily" else record


def context(workspace: Workspace, prompt: str = "") -> Result:
    """Return the approved lessons for this project, and those that are relevant to `prompt`."""
    return whole_context(workspace, prompt)


def proposals(workspace: Workspace) -> Result:
    """List the proposals that await the person's review."""
    return inbox.listing(workspace.store)


def apply(workspace: Workspace, ids: list[str]) -> Result:
    """Commit proposals. Call this only after the person has seen them and clearly said yes."""
    return decide.apply_each(workspace.store, inbox.resolve(workspace.store, ids))


def reading_request(workspace: Workspace, since: str | None = None) -> Result:
    """Get the person's messages as requests to find lessons in. Give each answer to the `propose` tool.

    It covers the current session, or with `since` (a date, or a span such as 30d) this project's sessions.
    """
    start = lookup.moment(since) if since else None
    if start is None:
        chosen = sources.latest(workspace)
    else:
        chosen = sources.from_history(None, start, workspace.store.root, workspace.project)
    scan = Scan(workspace, chosen, start)
    return {"requests": scan.print_requests(), "skipped": scan.skipped}


def propose(
    workspace: Workspace,
    signals: list[Signal] | None = None,
    session: str | None = None,
    request: str | None = None,
    lessons: list[dict[str, Any]] | None = None,
) -> Result:
    """Report the person's lasting preferences and corrections. They take effect only after review.

    Give `signals`, or else the `request` and `lessons` that answer a reading request.
    """
    items = None if signals is None else [signal.model_dump() for signal in signals]
    report = {"session": session, "signals": items, "request": request, "lessons": lessons}
    return from_report(workspace, report)
