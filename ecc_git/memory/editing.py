"""A person's own changes to facts, one commit each."""

from collections.abc import Sequence
from typing import Any

from ecc_git.errors import EccError
from ecc_git.index.reader import Row
from ecc_git.memory.fact import MEMORY, text_of
from ecc_git.memory.saving import Facts, body_text, fact_path, write_fact
from ecc_git.store.evidence import add_event
from ecc_git.store.messages import ORIGIN, RECORD
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line

_BY_HAND = [(ORIGIN, "user")]


def add(
    workspace: Workspace, scope: str, text: str, superseded: Sequence[Row] = (), **fields: Any
) -> tuple[str, str | None]:
    """Returns the id and the commit."""
    with workspace.transaction(scope) as transaction:
        known = Facts(workspace, scope).duplicate(text)
        removed = [row for row in superseded if not known or row.path != known.path]
        if known and not removed:
            return known.id, None
        name = write_fact(workspace, transaction, scope, text, **fields)
        for row in removed:
            transaction.delete(row.path)
        body = "\n".join(f"Supersedes {row.id}." for row in removed)
        return name, transaction.commit(f"{MEMORY}: add {one_line(text, 70)}", _BY_HAND, body)


def edit(workspace: Workspace, row: Row, text: str | None = None, **fields: Any) -> str | None:
    with workspace.store.transaction() as transaction:
        changes = {key: value for key, value in fields.items() if value is not None}
        document = transaction.document(row.path).with_fields(changes)
        if text is not None and body_text(text) != text_of(document):
            if (twin := Facts(workspace, row.scope).duplicate(text)) and twin.path != row.path:
                hint = f"Drop this one with `ecc-git memory forget {row.id}`."
                raise EccError("exists", f"{twin.id} says that already.", hint)
            body, old = document.body, text_of(document)
            start = len(body) - len(body.lstrip())
            end = start
            for _ in old:  # the file's line ends may be longer than the text's
                end += 2 if body.startswith("\r\n", end) else 1
            new = body_text(text).replace("\n", document.newline)
            document = document.with_body(body[:start] + new + body[end:])
        path = row.path
        if changes.get("category", row.topic) != row.topic:
            transaction.delete(path)
            path = fact_path(row.scope, changes["category"], row.id)
        transaction.write(path, document.text)
        return transaction.commit(f"{MEMORY}: edit {row.id}", _BY_HAND)


def forget(workspace: Workspace, rows: Sequence[Row]) -> str | None:
    with workspace.store.transaction() as transaction:
        for row in rows:
            transaction.delete(row.path)
        return transaction.commit(f"{MEMORY}: forget {', '.join(row.id for row in rows)}", _BY_HAND)


def mark(workspace: Workspace, row: Row, event: str) -> str | None:
    with workspace.store.transaction() as transaction:
        add_event(transaction, row, event, None)
        return transaction.commit(f"{MEMORY}: {row.id} was {event}", [(RECORD, row.id)])


def alias(
    workspace: Workspace, scope: str, entity: str, aliases: Sequence[str]
) -> tuple[list[str], str | None]:
    """One fact for each other name, so that machines never conflict over a list."""
    entity, *others = map(one_line, (entity, *aliases))
    if not (entity and all(others)):
        raise EccError("invalid", "A name is empty.", 'Give names, as in `memory alias "Apple Inc." apple`.')
    with workspace.transaction(scope) as transaction:
        names = [
            write_fact(
                workspace,
                transaction,
                scope,
                f'"{name}" is another name for "{entity}".',
                category="general",
                aliases=[entity, name],
            )
            for name in others
        ]
        return names, transaction.commit(f"{MEMORY}: call {entity} also {', '.join(others)}", _BY_HAND)
