"""Adding, changing and removing one instinct."""

from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.instincts.confidence import APPROVED
from ecc_git.kinds.instincts.record import action_of, render_instinct, trigger_field, with_action
from ecc_git.records.kind import BOOKKEEPING, LESSON
from ecc_git.store.evidence import add_event, stated_now
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import ORIGIN, RECORD, SESSION
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.names import is_legal_id, slug
from ecc_git.text.phrases import one_line


class Draft(NamedTuple):
    id: str
    trigger: str  # empty if the instinct always applies
    action: str
    confidence: float = APPROVED
    domain: str = "general"
    origin: str = "user"
    source: str = "manual"
    why: str = "Added by hand."
    guard: dict[str, Any] | None = None
    paths: Sequence[str] = ()  # empty if the instinct holds for all files
    error: str = ""  # if set, the instinct is given when a command prints this


def instinct_path(transaction: Transaction, scope: str, instinct_id: str) -> str:
    if not is_legal_id(instinct_id):
        hint = f"Use letters, digits, `.`, `_` and `-`, such as {slug(instinct_id)}."
        raise EccError("bad-id", f"{instinct_id!r} cannot be an id.", hint)
    return transaction.path_for(f"{scope_folder(scope)}/instincts", f"{instinct_id}.md")


def scope_fields(workspace: Workspace, scope: str) -> dict[str, Any]:
    """Return the scope fields that ECC reads. For us, the folder alone decides the scope."""
    if scope == GLOBAL:
        return {"scope": GLOBAL, "project_id": None, "project_name": None}
    return {"scope": "project", "project_id": scope, "project_name": workspace.scope_name(scope)}


def write_new(workspace: Workspace, transaction: Transaction, scope: str, draft: Draft) -> str:
    fields = {
        "id": draft.id,
        "trigger": trigger_field(draft.trigger),
        "paths": list(draft.paths) or None,
        "error": draft.error or None,
        "confidence": draft.confidence,
        "domain": one_line(draft.domain),
        "source": draft.source,
        **scope_fields(workspace, scope),
        "guard": draft.guard,
        "origin": draft.origin,
        "created": clock.stamp(),
        **stated_now(workspace.index, draft.id),
    }
    path = instinct_path(transaction, scope, draft.id)
    transaction.write(path, render_instinct(fields, draft.action, draft.why))
    return path


def free_id(workspace: Workspace, text: str) -> str:
    """Make an id from a text that no record in any scope has."""
    name = slug(text)
    broken = {path.rpartition("/")[2] for path, _, _ in workspace.index.problems()}
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(name for name in names if not workspace.index.named(name) and f"{name}.md" not in broken)


def add(workspace: Workspace, scope: str, draft: Draft) -> str | None:
    """Add an instinct. Adding the same one again changes nothing, so a save can safely be retried."""
    with workspace.transaction(scope) as transaction:
        same_scope = workspace.scopes_for(GLOBAL if scope == GLOBAL else "project")
        known = workspace.index.find("instinct", draft.id, same_scope)
        if known and _is_stored_as(draft, known):
            return None
        if known or transaction.file(instinct_path(transaction, scope, draft.id)):
            hint = f"Change it with `ecc-git instinct edit {draft.id}`, or choose another id."
            raise EccError("exists", f"The instinct {known.id if known else draft.id} exists already.", hint)
        write_new(workspace, transaction, scope, draft)
        return transaction.commit(f"{LESSON}: add {draft.id}", [(ORIGIN, draft.origin)])


def _is_stored_as(draft: Draft, row: Row) -> bool:
    given = (draft.id, trigger_field(draft.trigger), draft.action.strip(), draft.domain, draft.confidence)
    same_paths = list(draft.paths) == row.data.get("paths", [])
    return same_paths and given == (
        row.id,
        trigger_field(row.cue),
        row.text,
        row.topic,
        row.data["confidence"],
    )


def edit(workspace: Workspace, row: Row, action: str | None = None, **fields: Any) -> str | None:
    with workspace.store.transaction() as transaction:
        given = {key: value for key, value in fields.items() if value is not None}
        changes = {key: one_line(value) if isinstance(value, str) else value for key, value in given.items()}
        if "trigger" in changes:
            changes["trigger"] = trigger_field(changes["trigger"])
        if "paths" in changes:
            changes["paths"] = changes["paths"] or None
        current = workspace.index.at(row.path) or row
        if changes.get("confidence", current.weight) != current.weight:
            changes |= stated_now(workspace.index, row.id)
        else:
            changes.pop("confidence", None)
        document = transaction.document(row.path).with_fields(changes)
        if action is not None and action.strip() != action_of(document):
            document = with_action(document, action)
        transaction.write(row.path, document.text)
        return transaction.commit(f"{LESSON}: edit {row.id}", [(ORIGIN, "user")])


def set_guard(workspace: Workspace, row: Row, guard: dict[str, Any] | None) -> str | None:
    with workspace.store.transaction() as transaction:
        transaction.write(row.path, transaction.document(row.path).with_fields({"guard": guard}).text)
        verb = "guard" if guard else "stop guarding"
        return transaction.commit(f"{LESSON}: {verb} {row.id}", [(ORIGIN, "user")])


def remove(workspace: Workspace, row: Row) -> str | None:
    with workspace.store.transaction() as transaction:
        transaction.delete(row.path)
        return transaction.commit(f"{LESSON}: remove {row.id}", [(ORIGIN, "user")])


def record_event(
    workspace: Workspace, row: Row, event: str, occasion: str | None, session: str | None
) -> str | None:
    with workspace.store.transaction() as transaction:
        add_event(transaction, row, event, occasion)
        trailers = [(RECORD, row.id), (SESSION, session or "")]
        return transaction.commit(f"{BOOKKEEPING}: {event} {row.id}", trailers)
