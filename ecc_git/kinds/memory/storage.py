"""Adding, editing and forgetting facts. `Facts` writes into a transaction; each function makes a commit."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.memory.fact import MEMORY, alias_text, id_for, text_of
from ecc_git.kinds.memory.statements import category_of
from ecc_git.kinds.memory.trust import CATEGORIES, HIDDEN_BELOW, START
from ecc_git.records.document import Document, render
from ecc_git.records.kind import WHY
from ecc_git.store.evidence import add_event, stated_now
from ecc_git.store.index.neighbours import last_order
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import ORIGIN, RECORD
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

_BY_HAND = [(ORIGIN, "user")]


def fact_path(scope: str, category: str, fact_id: str) -> str:
    return f"{scope_folder(scope)}/memory/facts/{category}/{digest(fact_id, length=2)}/{fact_id}.md"


def body_text(text: str) -> str:
    """Normalise a fact's text, demoting a heading that would be read as the end of the fact."""
    if not text.strip():
        raise EccError("invalid", "The fact has no text.", "Say in a sentence what is to be remembered.")
    return text.replace("\r\n", "\n").strip().replace(f"\n## {WHY}\n", f"\n### {WHY}\n")


class Facts:
    """Finds and writes the facts of one scope."""

    def __init__(self, workspace: Workspace, scope: str) -> None:
        self.index = workspace.index
        self.scope = scope
        self.scopes = workspace.scopes if scope == workspace.project.id else [scope, GLOBAL]
        self._orders: dict[str, int] = {}

    def duplicate(self, text: str) -> Row | None:
        name = id_for(body_text(text))
        rows = self.index.named(name) + self.index.about(name)
        same = (row for row in rows if row.kind == "fact" and id_for(row.text) == name)
        return next((row for row in same if row.scope in self.scopes), None)

    def saved_as(self, text: str) -> Row | None:
        """Return the fact that has this text, or had it before an edit."""
        return self.duplicate(text) or self.index.find("fact", id_for(body_text(text)), self.scopes)

    def next_order(self, created: str) -> int:
        """Number the facts of one moment from 0, so that the order of writing survives a clone."""
        if created not in self._orders:
            self._orders[created] = last_order(self.index, self.scope, clock.parse(created))
        self._orders[created] += 1
        return self._orders[created]

    def draft(
        self, text: str, *, category: str | None = None, why: str = "", **fields: Any
    ) -> tuple[str, str, str]:
        """Return the id, path and file text of a new fact. `fields` go into its frontmatter."""
        text, category = body_text(text), category or category_of(text)
        if category not in CATEGORIES:
            raise EccError("invalid", f"{category} is not a category.", f"Use {', '.join(CATEGORIES)}.")
        # A fact whose text was edited still holds the id of its first text.
        names = (id_for(text) + (f"-{number}" if number > 1 else "") for number in count(1))
        name = next(name for name in names if not self.index.find("fact", name, self.scopes))
        header: dict[str, Any] = {"id": name, "category": category, "origin": "user"}
        header |= {"created": clock.stamp(), "trust": START}
        header |= {key: value for key, value in fields.items() if value or value == 0}
        if (order := self.next_order(header["created"])) or header["origin"] == "imported":
            header["order"] = order
        if any(row.kind == "evidence" for row in self.index.about(name)):
            header |= stated_now(self.index, name, "trust_at")  # voids the evidence of a forgotten fact
        body = resources.fill("fact.md", text=text, why=why) if why else text
        return name, fact_path(self.scope, category, name), render(header, body)

    def write(self, transaction: Transaction, text: str, **fields: Any) -> str:
        """Write a fact and return its id. For a duplicate, write nothing and return the stored fact's id."""
        if known := self.duplicate(text):
            return known.id
        name, path, file = self.draft(text, **fields)
        transaction.write(path, file)
        return name


def add(
    workspace: Workspace, scope: str, text: str, superseded: Sequence[Row] = (), **fields: Any
) -> tuple[str, str | None]:
    """Save a fact, and return its id and the commit. A duplicate gains entities and tags, and is unhidden."""
    with workspace.transaction(scope) as transaction:
        facts = Facts(workspace, scope)
        known = facts.duplicate(text)
        removed = [row for row in superseded if not known or row.path != known.path]
        if known and (changes := _said_again(workspace, known, fields)):
            transaction.write(known.path, transaction.document(known.path).with_fields(changes).text)
        elif known and not removed:
            return known.id, None
        name = facts.write(transaction, text, **fields)
        for row in removed:
            transaction.delete(row.path)
        body = "\n".join(f"Supersedes {row.id}." for row in removed)
        what = f"edit {name}" if known else f"add {one_line(text, 70)}"
        return name, transaction.commit(f"{MEMORY}: {what}", _BY_HAND, body)


def _said_again(workspace: Workspace, row: Row, fields: dict[str, Any]) -> dict[str, Any]:
    changes = _restated(workspace, row) if row.weight < HIDDEN_BELOW else {}
    for key in ("entities", "tags"):
        old = row.data.get(key, [])
        if new := [value for value in fields.get(key) or () if value not in old]:
            changes[key] = old + new
    return changes


def _restated(workspace: Workspace, row: Row) -> dict[str, Any]:
    """Return the fields that make a restated fact fresh, and at least as trusted as a new fact."""
    return {"trust": max(row.weight, START), **stated_now(workspace.index, row.id, "trust_at")}


def edit(workspace: Workspace, row: Row, text: str | None = None, **fields: Any) -> str | None:
    """Change a fact. A field given as None stays as it is, and an empty or false field is removed."""
    with workspace.store.transaction() as transaction:
        changes = {key: value or None for key, value in fields.items() if value is not None}
        document = transaction.document(row.path)
        if text is not None and body_text(text) != text_of(document):
            if (twin := Facts(workspace, row.scope).duplicate(text)) and twin.path != row.path:
                hint = f"Drop this one with `ecc-git memory forget {row.id}`."
                raise EccError("exists", f"{twin.id} says that already.", hint)
            document = with_text(document, body_text(text))
            changes |= _restated(workspace, row)
        path, category = row.path, fields.get("category") or row.topic
        if category != row.topic:
            transaction.delete(path)
            path = fact_path(row.scope, category, row.id)
        transaction.write(path, document.with_fields(changes).text)
        return transaction.commit(f"{MEMORY}: edit {row.id}", _BY_HAND)


def with_text(document: Document, text: str) -> Document:
    body = document.body
    start = end = len(body) - len(body.lstrip())
    for _ in text_of(document):  # the file's line ends may be longer than the text's
        end += 2 if body.startswith("\r\n", end) else 1
    return document.with_body(body[:start] + text.replace("\n", document.newline) + body[end:])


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
    """Save each alias of an entity as a fact of its own, so that machines never conflict over a list."""
    entity, *others = map(one_line, (entity, *aliases))
    if not (entity and all(others)):
        raise EccError("invalid", "A name is empty.", 'Give names, as in `memory alias "Apple Inc." apple`.')
    with workspace.transaction(scope) as transaction:
        facts = Facts(workspace, scope)
        texts = (alias_text(entity, name) for name in others)
        names = list(dict.fromkeys(facts.write(transaction, text, category="general") for text in texts))
        return names, transaction.commit(f"{MEMORY}: call {entity} also {', '.join(others)}", _BY_HAND)
