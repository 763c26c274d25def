"""Listing and committing the edits that a person made by hand."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.store.messages import ORIGIN, with_prefix
from ecc_git.store.store import Store

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")


def start_listing(store: Store) -> Callable[[], list[str]]:
    """Start git's scan, which is slow in a large store. Call the result to get the paths."""
    if not store.exists:
        return list
    scan = git.Running(store.root, *_STATUS)

    def finish() -> list[str]:
        try:
            listed = scan.finish()
        except git.GitFailed:
            if not store.repair_git_index():
                raise
            listed = git.run(store.root, *_STATUS)
        if listed and store.repair_git_index():  # git may read a damaged index without complaint
            listed = git.run(store.root, *_STATUS)
        return sorted({row[3:] for row in git.split(listed)})

    return finish


def save(
    store: Store, message: str | None, only: Sequence[str], check: Callable[[list[str]], None]
) -> tuple[str | None, list[str]]:
    """Commit hand edits, and return the commit and its paths. `check` validates across files."""
    with store.transaction() as transaction:
        edited = start_listing(store)()
        for path in _chosen(store, edited, only) if only else edited:
            if path.endswith("/"):  # git does not look inside it
                hint = f"Move {path}.git out of the store, or list the folder in .gitignore."
                raise EccError("nested-repository", f"{path} is a git repository of its own.", hint)
            transaction.adopt(path)
        changes = transaction.pending()
        check(list(changes))
        verbs = {"remove" if file is None else _verb(store, path) for path, file in changes.items()}
        names = [place.id if (place := store.kinds.locate(path)) else path for path in changes]
        what = ", ".join(names) if len(names) <= 3 else f"{len(names)} files"
        described = f"{verbs.pop() if len(verbs) == 1 else 'edit'} {what} by hand"
        text = with_prefix((message or "").strip() or described, store.kinds.prefix_for(changes))
        subject, _, body = text.partition("\n")
        return transaction.commit(subject, [(ORIGIN, "user")], body), list(changes)


def _verb(store: Store, path: str) -> str:
    is_new_record = store.kinds.locate(path) and not store.index.at(path)
    return "add" if is_new_record else "edit"


def _chosen(store: Store, edited: list[str], only: Sequence[str]) -> list[str]:
    chosen: list[str] = []
    root = store.root.resolve()
    for name in only:
        meant = (Path(name).resolve(), root / name)
        under = [path for path in edited if any((root / path).is_relative_to(place) for place in meant)]
        if not under:
            raise EccError("not-found", f"{name} has no uncommitted edit.", "`ecc-git status` lists them.")
        chosen += under
    return chosen
