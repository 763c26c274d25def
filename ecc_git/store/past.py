"""The store as it was at an earlier commit."""

from ecc_git.core import clock, git
from ecc_git.core.errors import EccError
from ecc_git.store import objects, refresh
from ecc_git.store.index import tables, writer
from ecc_git.store.index.reader import Index
from ecc_git.store.store import Store


def commit_named(store: Store, name: str) -> str | None:
    if not store.exists or name.startswith(("-", "^")):
        return None
    return git.ask(store.root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")


def commit_before(store: Store, moment: float) -> str:
    """Return what HEAD was at `moment`. Only first parents count, as merged commits arrived later."""
    if not store.head:
        raise EccError("not-found", "The store has no history yet.", "Search without --at.")
    commit = objects.commit_at(store.repo, store.head)
    while commit.commit_time > moment:
        if not commit.parents:
            if shallow := store.missing_history():
                raise shallow
            message = f"The store's history begins later, on {clock.local_date(commit.commit_time)}."
            raise EccError("not-found", message, "Give --at that day or a later one.")
        commit = commit.parents[0]
    return str(commit.id)


def index_at(store: Store, commit: str) -> Index:
    """Return a temporary index of an earlier commit, made from a copy of the live index."""
    db = tables.connect("")  # SQLite deletes a database without a name when it is closed.
    store.index.db.backup(db)
    old, new = (objects.tree_of(store.repo, one) for one in (Index(db).meta["head"], commit))
    writer.update(db, store.kinds, refresh.changes(store, old, new, {}), {"head": commit})
    return Index(db)
