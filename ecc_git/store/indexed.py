"""Reading a store. While its index is fresh, this loads neither pygit2 nor YAML."""

import os
from typing import Any

from ecc_git.core import git
from ecc_git.core.locks import is_held
from ecc_git.core.settings import FORMAT, read_settings
from ecc_git.hosts.table import MODEL_BACKENDS
from ecc_git.store import damage, leftovers, teams
from ecc_git.store.index import reader, tables
from ecc_git.store.index.reader import Index
from ecc_git.store.repository import Repository, check_format


class IndexedStore(Repository):
    _index: Index | None = None

    @property
    def settings(self) -> dict[str, Any]:
        settings = read_settings(self.root, self.index.manifest)
        if settings["model.backend"] not in MODEL_BACKENDS:
            settings["model.backend"] = "off"
        return settings

    @property
    def index(self) -> Index:
        """The index of HEAD as it is now. It is empty where there is no store yet."""
        if self._index is None:
            self.recover()
        if self._index is None or not self._index.is_at(self.head):
            self._index = self._fresh_index()
            check_format(self.root, self._index.manifest.get("format", FORMAT))
        return self._index

    def _fresh_index(self) -> Index:
        if not self.exists:
            return Index(tables.in_memory())
        if self.local(reader.FILE).is_file():
            index = Index(tables.connect(self.local(reader.FILE)))
            if index.is_at(self.head):
                return index
            index.db.close()
        from ecc_git.store.refresh import refresh

        with damage.reported():
            return refresh(self)

    def read(self, path: str) -> str:
        """Return a file's text at HEAD, or a team's at the commit in use, with any byte order mark."""
        folder, commit = self.root, "HEAD"
        if path.startswith(reader.TEAM):
            team, _, path = path.removeprefix(reader.TEAM).partition("/")
            folder, commit = self.local("teams", team), self.index.teams[team][0]
        return git.run(folder, "cat-file", "blob", f"{commit}:{path}").decode(errors="replace")

    def refresh_index(self) -> None:
        """Update the index after a change that HEAD does not show, such as a team's new commit."""
        from ecc_git.store.refresh import refresh

        self._index = refresh(self)

    def set_team(self, name: str, team: teams.Team | None) -> None:
        """Record a subscription, or end it if `team` is None. The caller holds teams.lock."""
        teams.save(self, name, team)
        self.refresh_index()

    def recover(self) -> None:
        """Finish or discard what a killed save left, unless another save is running."""
        unfinished = leftovers.exist(self.root) and os.access(self.local(), os.W_OK)
        if unfinished and not is_held(leftovers.lock_path(self.root)):
            from ecc_git.store.journal import writing

            with writing(self):
                pass
