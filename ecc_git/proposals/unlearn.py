"""Choosing what `revert` undoes, and undoing it in one commit."""

from collections.abc import Callable
from typing import NamedTuple

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.skills import links, outside
from ecc_git.kinds.skills.editor import Editor
from ecc_git.store import history, objects, revert
from ecc_git.store.history import Change
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import ORIGIN, PROPOSAL, UPKEEP
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


class Undone(NamedTuple):
    changes: list[Change]
    commit: str | None
    paths: list[str]
    notes: list[str]


# A plan writes the undoing into a transaction, and returns the commits that it undoes.
Plan = Callable[[Workspace, Transaction], list[Change]]


def unlearn(workspace: Workspace, plan: Plan, dry_run: bool = False, commit_outside: bool = True) -> Undone:
    store = workspace.store
    if not store.head:
        raise _nothing("The store holds nothing yet.")
    with outside.changing(store, commit_outside) as files, store.transaction() as transaction:
        undone = plan(workspace, transaction)
        Editor(workspace, transaction, files).follow_records()
        paths = list(transaction.pending())
        if dry_run:
            return Undone(undone, None, paths, [])
        subject = f"{store.kinds.prefix_for(paths)}: revert {_what(store, undone, paths)}"
        body = "\n".join(f"This reverts commit {change.commit}." for change in undone)
        files.write_down(subject)
        commit = transaction.commit(subject, [(ORIGIN, "user")], body)
    return Undone(undone if commit else [], commit, paths, files.notes + links.repair(store))


def _what(store: Store, undone: list[Change], paths: list[str]) -> str:
    if len(undone) == 1:
        return f'"{undone[0].subject.partition(": ")[2] or undone[0].subject}"'
    place = store.kinds.locate(paths[0]) if len(paths) == 1 else None
    return place.id if place else counted(len(undone), "change")


def latest(workspace: Workspace, transaction: Transaction) -> list[Change]:
    """Undo the latest lesson that is this project's or global."""
    scopes, elsewhere = workspace.scopes, []
    for change in history.standing(history.changes(workspace.store)):
        if not change.is_lesson:
            continue
        if not _belongs_to(scopes, transaction, change):
            elsewhere.append(change)
        elif revert.undo(transaction, change):
            return [change]
    # Undoing tells whether anything of a commit is left, and the error then discards the transaction.
    if other := next((change for change in elsewhere if revert.undo(transaction, change, insist=True)), None):
        command, what = f"ecc-git revert {other.commit[:7]}", other.subject.partition(": ")[2]
        hint = f'Run it in that project, or name the commit: `{command}` undoes "{what}".'
        raise EccError("nothing-to-revert", "Only lessons of other projects are left to revert.", hint)
    raise workspace.store.missing_history() or _nothing("No lesson is left to revert.")


def _belongs_to(scopes: list[str], transaction: Transaction, change: Change) -> bool:
    """Return whether a commit changed these scopes, and taught no other project anything.

    It may have taken records out of other projects, as a promotion does.
    """
    touched = revert.touched(transaction, change)
    paths = [path for path in touched if not path.endswith("/project.md")] or list(touched)
    folders = tuple(f"{scope_folder(scope)}/" for scope in scopes)
    foreign = [path for path in paths if path.startswith("projects/") and not path.startswith(folders)]
    return len(foreign) < len(paths) and all(touched[path][1] is None for path in foreign)


def _whole_history(store: Store) -> list[Change]:
    if shallow := store.missing_history():
        raise shallow
    return history.standing(history.changes(store))


def every_lesson(workspace: Workspace, transaction: Transaction) -> list[Change]:
    standing = _whole_history(workspace.store)
    lessons = (change for change in standing if change.is_lesson)
    return [change for change in lessons if revert.undo(transaction, change, insist=True)]


def of_session(session: str) -> Plan:
    def plan(workspace: Workspace, transaction: Transaction) -> list[Change]:
        taught = history.of_session(_whole_history(workspace.store), session)
        undone = [
            change
            for change in taught
            if not change.reverts and change.subject != UPKEEP and revert.undo(transaction, change)
        ]
        if not undone:
            raise _nothing(f"Nothing that session {session} taught is left.")
        return undone

    return plan


def named(name: str) -> Plan:
    """Plan to undo the record with this id or path, or else the commit that git knows by this name."""

    def plan(workspace: Workspace, transaction: Transaction) -> list[Change]:
        store = workspace.store
        if (row := workspace.index.at(name)) and not row.team and store.kinds.by_name[row.kind].searchable:
            return _remove(transaction, row)
        if any(store.kinds.by_name[row.kind].searchable for row in workspace.named(name)):
            return _remove(transaction, workspace.find(name))
        commit = git.ask(store.root, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if not commit:
            hint = (
                f"`ecc-git log` lists the commits, and `ecc-git log {name}` tells whether it is gone already."
            )
            raise EccError("not-found", f"{name} is neither a commit nor the id of a record.", hint)
        change = history.changes(store, "-1", commit)[0]
        if not revert.undo(transaction, change):
            raise _nothing(f"Nothing of commit {commit[:7]} is left to revert.")
        return [change]

    return plan


def _remove(transaction: Transaction, row: Row) -> list[Change]:
    """Remove a record, and return its own commits. A commit of many records, such as an import, stands."""
    store = transaction.store
    own = {change.commit for change in history.changes(store, "HEAD", "--", f":(literal){row.path}")}
    undone = []
    for change in history.standing(history.changes(store)):
        if change.commit in own and len(change.parents) == 1 and not change.reverts:
            touched = revert.touched(transaction, change)
            added = [
                p for p, (before, _) in touched.items() if before is None and not p.endswith("/project.md")
            ]
            if added == [row.path] and change.trailers(PROPOSAL):
                revert.undo(transaction, change)  # also brings back what it superseded
            if all(p == row.path or p.endswith("/project.md") for p in touched) or added == [row.path]:
                undone.append(change)
            if row.path in added:
                break
    whole_skill = objects.files_under(transaction.tree, row.path.removesuffix("/SKILL.md"))
    for path in whole_skill or [row.path]:
        transaction.delete(path)
    return undone


def _nothing(message: str) -> EccError:
    return EccError("nothing-to-revert", message, "`ecc-git log` shows what was learned and reverted.")
