"""The MCP tools. Each takes a workspace first, and its docstring is the description that agents read."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, Field

from ecc_git.context import lookup
from ecc_git.context.explain import whole_context
from ecc_git.detect import sources
from ecc_git.detect.scan import Scan
from ecc_git.detect.sources import current_session
from ecc_git.insights.distill import pipeline
from ecc_git.kinds.tasks.board import Board, give
from ecc_git.proposals import decide, inbox
from ecc_git.store.messages import ORIGIN, SESSION
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger, readiness, status
from ecc_git.study.document import generator
from ecc_git.study.operations import OPERATIONS, runner
from ecc_git.suggest.evolve import evolution
from ecc_git.upkeep.backlog import catch_up
from ecc_git.upkeep.daily import notes
from ecc_git.upkeep.propose import from_report

Result = dict[str, Any]
WordingJob = Literal["evolve", "playbooks", "daily-note"]

_WORDING = {
    "evolve": (evolution.wording_requests, evolution.take_answer),
    "playbooks": (pipeline.wording_requests, pipeline.take_answer),
    "daily-note": (notes.wording_requests, notes.take_answer),
}


class Signal(BaseModel):
    quote: str = Field(description="The person's own words, exactly.")
    kind: Literal["rule", "pattern", "correction", "approval"] = Field(
        description="rule: any lasting preference."
    )
    rule: str = Field(description="What to do, as one self-contained instruction.")
    trigger: str | None = Field(None, description='Only if it is conditional: "when writing tests".')
    paths: list[str] | None = Field(None, description='Only if it is for some files: ["src/api/**"].')
    domain: str | None = None
    scope: Literal["project", "global"] | None = None
    skill: str | None = Field(None, description="The skill in use, if it is about that skill.")
    section: str | None = None
    replaces: str | None = Field(None, description="Text that the person said it supersedes.")
    target: Literal["instinct", "project-file", "fact"] | None = None


def search(
    workspace: Workspace,
    query: str,
    kind: str | None = None,
    limit: int = 10,
    scope: Literal["project", "global"] | None = None,
    since: str | None = None,
    until: str | None = None,
) -> Result:
    """Search what is stored for this project. `since` and `until` are dates, or spans such as 30d.

    A result with `waiting` is a proposed fact, which the person has not approved yet.
    """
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
        chosen = sources.to_learn_from(workspace, None, start, here=True)
    scan = Scan(workspace, chosen, start)
    return {"requests": scan.print_requests(), "skipped": scan.skipped}


def propose(
    workspace: Workspace,
    signals: list[Signal] | None = None,
    session: str | None = None,
    request: str | None = None,
    lessons: list[dict[str, Any]] | None = None,
    failures: list[dict[str, Any]] | None = None,
) -> Result:
    """Report the person's lasting preferences and corrections. They take effect only after review.

    Give `signals`, or else the `request`, `lessons` and any `failures` that answer a reading request.
    """
    items = None if signals is None else [signal.model_dump() for signal in signals]
    report = {"session": session, "signals": items, "request": request, "lessons": lessons}
    return from_report(workspace, report | {"failures": failures})


def wording_request(workspace: Workspace, job: WordingJob) -> Result:
    """Get the requests to word evolved skills, playbooks or daily notes. Each says how to answer it.

    Give each answer to the `wording_answer` tool. An empty list means that nothing needs wording.
    """
    catch_up(workspace)
    requests_of, _ = _WORDING[job]
    return {"requests": [request.text for request in requests_of(workspace)]}


def wording_answer(workspace: Workspace, job: WordingJob, answer: dict[str, Any]) -> Result:
    """Answer one request of `wording_request`. Skills and playbooks then wait for review."""
    _, take_answer = _WORDING[job]
    return take_answer(workspace, answer)


def task(
    workspace: Workspace,
    action: Literal["start", "current", "list", "step", "result", "confirm", "done", "cancel"],
    text: str = "",
    step: str = "",
    status: Literal["pending", "in_progress", "completed", "failed"] = "completed",
    steps: list[str] | None = None,
    done_when: list[str] | None = None,
    constraints: list[str] | None = None,
    context: str = "",
    force: bool = False,
    id: str | None = None,
) -> Result:
    """Track a task of several steps. The task survives compaction of the conversation.

    start: `text` is the goal, with `steps`, `done_when`, `constraints` and `context`.
    step: set `step` (a name or number) to `status`. result: record `text`.
    confirm, done: `done_when` names the items that you have checked; done needs all, or `force`.
    For step, done and cancel, `text` says how it went. Without `id`, the current task is meant.
    """
    board = Board(workspace, id or None, session=current_session(), by_agent=True)
    if action == "list":
        latest = board.listing()[:50]
        return {"tasks": [{key: found[key] for key in ("id", "goal", "status")} for found in latest]}
    actions: dict[str, Callable[[], Result | None]] = {
        "start": lambda: board.start(text, steps or (), done_when or (), constraints or (), context),
        "current": board.current,
        "step": lambda: board.step(step, status, text),
        "result": lambda: board.result(text, step),
        "confirm": lambda: board.confirm(done_when or ()),
        "done": lambda: board.finish(text, done_when or (), force),
        "cancel": lambda: board.cancel(text),
    }
    return {"task": actions[action]()}


def feedback(
    workspace: Workspace,
    rating: Literal["good", "bad", "neutral"],
    tags: list[str] | None = None,
    note: str = "",
    id: str | None = None,
) -> Result:
    """Record how the person says the latest task, or the task `id`, went. Never rate your own work.

    `tags` name the kind of task. `note` is their words: for bad, what went wrong and what to do instead.
    """
    catch_up(workspace)
    return give(workspace, rating, tags or (), note, id or None, session=current_session(), by_agent=True)


def study_status(workspace: Workspace, name: str | None = None) -> Result:
    """Where a code study stands, what is due, and the one next action. Call it before teaching."""
    return status.resume(workspace, ledger.find(workspace, name)) | {"studies": status.listing(workspace)}


def study(
    workspace: Workspace, operation: str, fields: dict[str, Any] | None = None, name: str | None = None
) -> Result:
    given, trailers = fields or {}, [(SESSION, current_session() or ""), (ORIGIN, "agent")]
    if operation == "help":
        meant = [found for key, found in OPERATIONS.items() if key in given.values()] or OPERATIONS.values()
        return {found.name: {"help": found.help, "fields": list(map(str, found.fields))} for found in meant}
    if operation == "retry":
        return runner.retry(workspace, name, given, trailers)
    if operation == "discard":
        return runner.discard(workspace, name)
    if operation == "document":
        flags: dict[str, Any] = {key: given.get(key) is True for key in ("draft", "dry_run")}
        text = {key: value for key, value in given.items() if key not in flags}
        return generator.generate(workspace, name, text, trailers=trailers, **flags)
    if operation == "stale":
        return status.report(workspace, ledger.find(workspace, name))
    if operation == "ready":
        files = ledger.read(workspace, ledger.find(workspace, name))
        return readiness.manifest(files.log, files.qa, ledger.project_root(workspace)).as_json()
    if operation == "cold-start":
        result, evidence = (str(given.get(key, "")) for key in ("result", "evidence"))
        return generator.record_cold_start(workspace, name, result, evidence, trailers)
    return runner.run(workspace, name, operation, given, trailers)


study.__doc__ = f"""Save one step of a code study. Only a result with receipt `saved` means that it is saved.

Operations: {", ".join(OPERATIONS)}.
`help` with fields {{"operation": "card"}} lists an operation's fields. After `unsaved`, use `retry` with
the corrected fields, or `discard`. Without `name`, the study last saved is meant.
`stale` names what cites changed lines, and `ready` what blocks the document; neither saves.
`document` writes it. Its optional fields are `dry_run`, `draft` (true before the study is ready) and
fuller text: {{"units": {{"<Step>": {{"explanation": "…"}}}}, "sections": {{"project": "…"}}}}.
`cold-start` takes `result` (pass or fail) and `evidence`."""
