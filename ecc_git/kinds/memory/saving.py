"""Writing a fact, once."""

from itertools import count
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.memory.fact import id_for
from ecc_git.kinds.memory.trust import CATEGORIES, START
from ecc_git.kinds.memory.wording import category_of
from ecc_git.records.document import render
from ecc_git.records.kind import WHY
from ecc_git.store.evidence import stated_now
from ecc_git.store.index.reader import Row
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest


def fact_path(scope: str, category: str, fact_id: str) -> str:
    return f"{scope_folder(scope)}/memory/facts/{category}/{digest(fact_id, length=2)}/{fact_id}.md"


def body_text(text: str) -> str:
    """A heading of the fact's own must not pass for the one that ends it."""
    if not text.strip():
        raise EccError("invalid", "The fact has no text.", "Say in a sentence what is to be remembered.")
    return text.replace("\r\n", "\n").strip().replace(f"\n## {WHY}\n", f"\n### {WHY}\n")


class Facts:
    """The facts that hold in one scope."""

    def __init__(self, workspace: Workspace, scope: str) -> None:
        self.index = workspace.index
        self.scope = scope
        self.scopes = workspace.scopes if scope == workspace.project.id else [scope, GLOBAL]

    def duplicate(self, text: str) -> Row | None:
        name = id_for(body_text(text))
        rows = self.index.named(name) + self.index.about(name)
        same = (row for row in rows if row.kind == "fact" and id_for(row.text) == name)
        return next((row for row in same if row.scope in self.scopes), None)

    def draft(
        self, text: str, *, category: str | None = None, why: str = "", **fields: Any
    ) -> tuple[str, str, str]:
        """The id, path and file of a new fact. `fields` go into its frontmatter."""
        text, category = body_text(text), category or category_of(text)
        if category not in CATEGORIES:
            raise EccError("invalid", f"{category} is no category.", f"Use one of {', '.join(CATEGORIES)}.")
        name = self._free_id(id_for(text))
        header = {
            "id": name,
            "category": category,
            "origin": "user",
            "created": clock.stamp(),
            "trust": START,
        }
        header |= {key: value for key, value in fields.items() if value or value == 0}
        if any(row.kind == "evidence" for row in self.index.about(name)):
            header |= stated_now(self.index, name, "trust_at")  # forgotten once: its old marks are void
        body = resources.fill("fact.md", text=text, why=why) if why else text
        return name, fact_path(self.scope, category, name), render(header, body)

    def _free_id(self, name: str) -> str:
        """A fact that was edited still has the id of its first text."""
        names = (f"{name}-{number}" if number > 1 else name for number in count(1))
        return next(name for name in names if not self.index.find("fact", name, self.scopes))

    def write(self, transaction: Transaction, text: str, **fields: Any) -> str:
        """Returns the id, which for a duplicate is that of the fact that is there."""
        if known := self.duplicate(text):
            return known.id
        name, path, file = self.draft(text, **fields)
        transaction.write(path, file)
        return name
