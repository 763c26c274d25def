"""Running an operation. It is committed, or refused, or fails to save and has its input kept."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.records.problems import Invalid
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger
from ecc_git.study.ledger import Study, Trailers, unsaved
from ecc_git.study.ledger.draft import Draft, View
from ecc_git.study.ledger.unsaved import UnsavedInput
from ecc_git.study.operations import OPERATIONS, vetting
from ecc_git.study.operations.fields import Operation, Values
from ecc_git.study.operations.lifecycle import skeleton, start
from ecc_git.study.status import next_action
from ecc_git.study.vocabulary import LOG, QA

Receipt = dict[str, Any]
# These errors mean that a valid request failed to save. Any other error refuses the request itself.
_FAILED_SAVES = (
    "invalid",
    "uncommitted-edit",
    "in-progress",
    "detached-head",
    "busy",
    "moved",
    "disk-full",
    "not-writable",
)


class _Request(NamedTuple):
    study: Study
    operation: Operation
    values: Values
    trailers: Trailers


def run(
    workspace: Workspace, name: str | None, action: str, given: Mapping[str, Any], trailers: Trailers = ()
) -> Receipt:
    if action not in OPERATIONS:
        raise EccError(
            "bad-input", f"{action!r} is not a study operation.", f"Use one of {', '.join(OPERATIONS)}."
        )
    operation = OPERATIONS[action]
    values = operation.checked(given)
    if operation is start:
        return _save(workspace, _Request(ledger.new(workspace, name), operation, values, trailers))
    study = ledger.find(workspace, name)
    if operation.teaches:
        unsaved.require_none(workspace.store, study)
    kept = unsaved.waiting(workspace.store, study)[:1]
    # A card is sent whole, so sending it again corrects the one that was refused.
    is_resent = action == "card" and any(
        old["operation"] == action
        and old["input"].keys() <= values.keys()
        and old["input"].get("id") == values.get("id")
        for old in kept
    )
    return _attempt(workspace, _Request(study, operation, values, trailers), retrying=is_resent)


def retry(
    workspace: Workspace, name: str | None, changes: Mapping[str, Any], trailers: Trailers = ()
) -> Receipt:
    """Run the oldest unsaved input again, with `changes` applied to its fields."""
    study = ledger.find(workspace, name)
    kept = _waiting(workspace, study)[0]
    operation = OPERATIONS[kept["operation"]]
    values = operation.checked({**kept["input"], **changes})
    return _attempt(workspace, _Request(study, operation, values, trailers), retrying=True)


def discard(workspace: Workspace, name: str | None) -> Receipt:
    study = ledger.find(workspace, name)
    first, *rest = _waiting(workspace, study)
    unsaved.keep(workspace.store, study, rest)
    return {"study": study.name, "discarded": first, "unsaved": len(rest)}


def _waiting(workspace: Workspace, study: Study) -> list[UnsavedInput]:
    if kept := unsaved.waiting(workspace.store, study):
        return kept
    raise EccError("not-found", f"{study.name} has no unsaved input.", "See `ecc-git study status`.")


def _attempt(workspace: Workspace, request: _Request, retrying: bool) -> Receipt:
    store, study, name = workspace.store, request.study, request.operation.name
    has_unsaved = len(unsaved.waiting(store, study)) > (1 if retrying else 0)
    try:
        receipt = _save(workspace, request, has_unsaved)
    except (EccError, OSError) as error:
        if isinstance(error, EccError) and error.code not in _FAILED_SAVES:
            raise
        reasons = _reasons(error)
        kept = UnsavedInput(operation=name, input=request.values, reasons=reasons)
        unsaved.add(store, study, kept, replaces_oldest=retrying)
        hint = (
            "Nothing changed, and the input is kept. `ecc-git study retry --from-json -` saves it with the"
            " fields that you correct; `ecc-git study discard` drops it."
        )
        message = "\n  ".join([f"unsaved: {name}", *reasons])
        raise EccError("unsaved", message, hint, receipt="unsaved", reasons=reasons) from None
    if retrying:
        unsaved.keep(store, study, unsaved.waiting(store, study)[1:])
    return receipt


def _reasons(error: Exception) -> list[str]:
    if isinstance(error, vetting.Unfit):
        return error.reasons
    if isinstance(error, Invalid):
        return [str(problem) for problem in error.problems]
    return [f"{error.message} {error.hint}" if isinstance(error, EccError) else str(error)]


def _save(workspace: Workspace, request: _Request, has_unsaved: bool = False) -> Receipt:
    study, operation, values, trailers = request
    with ledger.saving(workspace, study) as save:
        draft = Draft(save, *skeleton(save, values)) if operation is start else Draft(save)
        summary = operation.apply(draft, values)
        vetting.vet(draft, operation, values)
        try:
            log, qa = draft.finished(summary)
        except Invalid as error:
            raise vetting.blamed(error, draft, values) from None
        commit = save.commit(summary, {LOG: log, QA: qa}, trailers)
    return {
        "receipt": "saved",
        "study": study.name,
        "transaction": save.id,
        "commit": commit,
        "summary": summary,
        "id": draft.ids[0] if draft.ids else None,
        "ids": draft.ids,
        "state": draft.state,
        "next": next_action(View(log, qa), has_unsaved, save.files.document),
        "blockers": draft.blockers,
        "warnings": draft.warnings,
    }
