"""The MCP tools that read and advance a study."""

from typing import Any

from ecc_git.detect.sources import current_session
from ecc_git.mcp.tools import Result, Tools
from ecc_git.store.messages import ORIGIN, SESSION
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger, readiness, status
from ecc_git.study.document import generator
from ecc_git.study.operations import OPERATIONS, runner
from ecc_git.study.status import listing, resume


def register(tools: Tools) -> None:
    tools.reads(study_status)
    tools.records(study)


def study_status(workspace: Workspace, name: str | None = None) -> Result:
    """Where a code study stands, what is due, and the one next action. Call it before teaching."""
    return resume(workspace, ledger.find(workspace, name)) | {"studies": listing(workspace)}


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
        flags = {key: given.get(key) is True for key in ("draft", "dry_run")}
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
