"""What the store's history says of facts that are gone, so that an import does not bring them back."""

import re
from collections.abc import Sequence
from functools import cached_property

from ecc_git.core import git
from ecc_git.core.locations import scope_folder
from ecc_git.store.messages import ORIGIN
from ecc_git.store.store import Store

_FACT_FILE = re.compile(r"/(f-[0-9a-f]+)(?:-\d+)?\.md$", re.MULTILINE)


class Forgotten:
    def __init__(self, store: Store, scopes: Sequence[str]) -> None:
        self.store = store
        self.folders = [scope_folder(scope) for scope in scopes]

    def holds(self, fact_id: str, exported: bool) -> bool:
        """Return whether a fact must stay out. Our own export is a backup, and restores a fact once."""
        return fact_id in self._removed and (not exported or fact_id in self._imported)

    @cached_property
    def _removed(self) -> set[str]:
        # To revert an import, or to delete its project, is to start again and not to reject each fact.
        commits = self._commits("--diff-filter=D", "--invert-grep", "--grep=^This reverts commit ")
        return {name for paths in commits if "/project.md" not in paths for name in _FACT_FILE.findall(paths)}

    @cached_property
    def _imported(self) -> set[str]:
        return set(
            _FACT_FILE.findall("\n".join(self._commits("--diff-filter=A", f"--grep=^{ORIGIN}: imported")))
        )

    def _commits(self, *selection: str) -> list[str]:
        """Return the changed paths of each selected commit, as lines."""
        if not self.store.head:
            return []
        paths = [f"{folder}/{name}" for folder in self.folders for name in ("memory/facts", "project.md")]
        options = ["--format=%x00", "--name-only", "--no-renames", "--full-history", "--no-show-signature"]
        return git.text(self.store.root, "log", *options, *selection, "HEAD", "--", *paths).split("\0")
