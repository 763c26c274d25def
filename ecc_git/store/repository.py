"""The store as a git repository: its folder, its HEAD and its machine-local state."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import local, read_head
from ecc_git.core.settings import FORMAT

if TYPE_CHECKING:
    import pygit2

    from ecc_git.records.kind import Kinds

# Wraps a long loop, given its items and what it does, to show how far it is.
Progress = Callable[[list[Any], str], Iterator[Any]]


class Repository:
    """The lowest layer of a store. `IndexedStore` adds reading, and `Store` adds saving."""

    def __init__(self, root: str | Path, load_kinds: Callable[[], Kinds]) -> None:
        self.root = Path(root)
        self.progress: Progress = lambda items, what: iter(items)
        self._load_kinds = load_kinds
        self._last_head: str | None = None
        self._head_is_pinned = False

    @cached_property
    def kinds(self) -> Kinds:
        return self._load_kinds()

    @cached_property
    def repo(self) -> pygit2.Repository:
        from ecc_git.store.objects import open_repository

        return open_repository(self.root)

    @property
    def head(self) -> str | None:
        return self._last_head if self._head_is_pinned else self.reread_head()

    def reread_head(self) -> str | None:
        """Read HEAD from the disk, even while it is pinned. Code that writes must use this."""
        self._last_head = read_head(self.root)
        return self._last_head

    @contextmanager
    def pinned_head(self) -> Iterator[None]:
        """Read HEAD once for a run of decisions. Only a save moves it on."""
        self.reread_head()
        self._head_is_pinned = True
        try:
            yield
        finally:
            self._head_is_pinned = False

    @property
    def exists(self) -> bool:
        return (self.root / ".git").exists()

    def obstacle(self) -> EccError | None:
        """Return why nothing can be saved in git's present state, or None."""
        if operation := git.operation_under_way(self.root / ".git"):
            hint = f"Finish it, or run `git -C {self.root} {operation} --abort`."
            return EccError("in-progress", f"A {operation} is in progress in the store.", hint)
        if self.head and not files.read_text(self.root / ".git" / "HEAD").startswith("ref: "):
            hint = f"Go back to its branch: `git -C {self.root} switch -`."
            return EccError("detached-head", "The store's HEAD is detached.", hint)
        return None

    def missing_history(self) -> EccError | None:
        """Return the error for work that needs the whole history, or None unless the clone is shallow."""
        if not (self.root / ".git" / "shallow").exists():
            return None
        hint = f"Run `git -C {self.root} fetch --unshallow`, then retry."
        return EccError(
            "shallow-clone", "The store is a shallow clone, so its older history is missing.", hint
        )

    def local(self, *parts: str) -> Path:
        """Return a path in the state that is never committed."""
        return Path(local(self.root, *parts))


def check_format(root: Path | str, found: int | None) -> None:
    if found is None:
        message = f"{root} is a git repository without a valid ecc-git.toml at HEAD."
        hint = "Name another folder with --store, or restore that file from history and commit it."
        raise EccError("not-a-store", message, hint)
    if found > FORMAT:
        message = f"The store at {root} has format {found}, and this ecc-git reads up to {FORMAT}."
        hint = "Upgrade: `uv tool upgrade ecc-git` or `pipx upgrade ecc-git`."
        raise EccError("newer-format", message, hint)
