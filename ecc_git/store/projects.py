"""`project.md`: what a project's folder is about, and which other ids are the same project."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ecc_git.core import resources
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.records.document import Document, render
from ecc_git.records.kind import BOOKKEEPING, Entry, Kind
from ecc_git.records.merge import earliest
from ecc_git.sessions import checkouts
from ecc_git.sessions.project import Project
from ecc_git.text.hidden import strip_hidden
from ecc_git.text.secrets import redact

if TYPE_CHECKING:
    from ecc_git.store.transaction import Transaction


def _describe(document: Document) -> Entry:
    data = {key: document.strings(key) for key in ("remotes", "former_ids")}
    return Entry(text=document.string("name"), data=data)


PROJECT = Kind(
    "project", r"project\.md", BOOKKEEPING, _describe, merge_rules={"name": earliest}, searchable=False
)


def project_path(project_id: str) -> str:
    return f"{scope_folder(project_id)}/project.md"


def register(transaction: Transaction, project: Project) -> None:
    """Describe a project in the store. Call this before anything else is written for the project.

    A new project's description rides along with its first record. Former ids get a commit of their
    own, so that reverting a lesson never cuts a project off from its older knowledge.
    """
    if project.id == GLOBAL:
        return
    store = transaction.store
    checkouts.remember(store.root, project)
    tied = store.index.scopes([project.id])
    ids = checkouts.known_ids(store.root, project)
    former = [other for other in ids if other not in tied and transaction.holds(scope_folder(other))]
    describe(transaction, project, former)
    if former:
        transaction.commit(f"{BOOKKEEPING}: follow {project.name} to its new id")


def describe(transaction: Transaction, project: Project, former_ids: list[str] | None = None) -> None:
    path = project_path(project.id)
    if not transaction.file(path):
        remotes = [project.remote] if project.remote and not _is_local(project.remote) else []
        fields = {"id": project.id, "name": project.name, "remotes": remotes, "former_ids": []}
        transaction.write(path, strip_hidden(redact(render(fields, resources.template("project.md")))))
    if former_ids:
        document = transaction.document(path)
        ids = sorted({*document.strings("former_ids"), *former_ids})
        transaction.write(path, document.with_fields({"former_ids": ids}).text)


def _is_local(remote: str) -> bool:
    """Return whether a remote is a path of this machine, which must stay out of commits."""
    return remote.startswith(("file:", "/", "\\", ".", "~")) or ":" not in remote[2:]
