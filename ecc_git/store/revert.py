"""Undoing commits inside a transaction, with the record-aware merge."""

from ecc_git.core.errors import EccError
from ecc_git.records.kind import Place
from ecc_git.records.merge import merge
from ecc_git.store import history, objects
from ecc_git.store.history import Change
from ecc_git.store.objects import File
from ecc_git.store.transaction import Transaction


def touched(transaction: Transaction, change: Change) -> dict[str, tuple[File | None, File | None]]:
    """Return each file that a commit changed, as it was before and after."""
    repo = transaction.store.repo
    before, after = objects.tree_of(repo, change.parents[0]), objects.tree_of(repo, change.commit)
    paths = objects.changed_paths(before, after)
    return {path: (objects.read(before, path), objects.read(after, path)) for path in paths}


def undo(transaction: Transaction, change: Change, insist: bool = False) -> bool:
    """Undo a commit in the transaction, and return whether anything of it was left to undo.

    With `insist`, a file that cannot be merged goes back whole.
    """
    if not change.parents and (shallow := transaction.store.missing_history()):
        raise shallow
    if len(change.parents) != 1:
        what = "is a merge" if change.parents else "made the store"
        hint = "Revert a lesson's own commit; `ecc-git log` lists them."
        raise EccError("not-revertible", f"Commit {change.commit[:7]} {what}.", hint)
    changed = False
    for path, (before, after) in touched(transaction, change).items():
        place, current = transaction.store.kinds.locate(path), transaction.file(path)
        if place and place.kind.name == "project" and before is None:
            continue  # it came along with a project's first record, and describes the others too
        if before is None and current is None and place and (moved := _moved_to(transaction, path, place)):
            path, current = moved, transaction.file(moved)
        if before is None or current is None or current == after:
            # What was added goes even if it was edited since, and what is gone stays gone.
            result = None if current is None and after is not None else before
        else:
            merged = merge(after.data if after else b"", current.data, before.data)
            if not merged.clean and not insist:
                hint = f"Revert that one first (`ecc-git log {place.id if place else ''}`), or edit the file."
                raise EccError("conflict", f"A later commit changed the same part of {path}.", hint)
            result = current._replace(data=merged.data) if merged.clean else before
        if result != current:
            transaction.put(path, result)
            changed = True
    return changed


def _moved_to(transaction: Transaction, path: str, place: Place) -> str | None:
    """Return the new path of a record that was promoted or moved, unless others were merged into it."""
    store = transaction.store
    if not store.index.named(place.id):
        return None
    last_deletion = ("-1", "--diff-filter=D", "--no-renames", "HEAD", "--", f":(literal){path}")
    for change in history.changes(store, *last_deletion):
        files = touched(transaction, change) if change.parents else {}
        namesakes = [other for other in files if (at := store.kinds.locate(other)) and at.id == place.id]
        added = [other for other in namesakes if files[other][0] is None]
        if len(namesakes) == 2 and added:
            return added[0]
    return None
