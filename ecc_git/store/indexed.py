"""Reading a store. While its index is fresh, this loads neither pygit2 nor YAML."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locks import is_held
from ecc_git.core.settings import FORMAT, UNREADABLE, read_settings, unreadable
from ecc_git.hosts.table import MODEL_BACKENDS
from ecc_git.store import damage, leftovers, teams, wiring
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

    def check_settings(self) -> None:
        """Refuse to go on while a settings file is unreadable, for work that the settings govern."""
        if error := self.settings_error():
            raise error

    def settings_error(self, on_disk_too: bool = True) -> EccError | None:
        """Return the error of an unreadable settings file. An edit that is not committed yet counts too."""
        manifest = self.index.manifest
        if on_disk_too and (data := files.read_bytes(self.root / "ecc-git.toml")) is not None:
            from ecc_git.records.manifest import read_manifest
            from ecc_git.records.problems import Fault

            try:
                read_manifest(data)
            except Fault as fault:
                manifest = {UNREADABLE: f"{self.root / 'ecc-git.toml'}:{fault.line}: this is not valid TOML"}
        return unreadable(self.root, manifest)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Wrap one command or call: report damage in the store, and close the index afterwards."""
        try:
            with damage.reported():
                yield
        except Exception as error:
            if self.exists and (damaged := damage.git_file_error(self.root)):
                raise damaged from error
            if not tables.is_damage(error):
                raise
            tables.discard(self.local(reader.FILE))
            hint = "Run the command again, which rebuilds the index from git. Nothing is lost."
            raise EccError(
                "bad-index", "The search index was damaged, and has been removed.", hint
            ) from error
        finally:
            if self._index is not None:
                self._index.db.close()
                self._index = None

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
        if reader.is_sealed(self.local(reader.FILE)):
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
        """Finish or discard what a killed save left, and renew the git settings of an earlier release."""
        if not os.access(self.local(), os.W_OK):
            return
        if not self.head and (damaged := damage.git_file_error(self.root)):
            raise damaged
        if wiring.is_outdated(self.root):
            wiring.configure(self.root)
        if leftovers.exist(self.root) and not is_held(leftovers.lock_path(self.root)):
            self._take_and_free_lock()

    def repair_git_index(self) -> bool:
        """Rebuild git's index from HEAD if it is damaged, and return whether it was."""
        is_damaged = bool(self.head) and not damage.git_index_is_intact(self.root)
        if is_damaged:
            self._take_and_free_lock()
        return is_damaged

    def _take_and_free_lock(self) -> None:
        """Taking the write lock makes every repair that a save needs."""
        from ecc_git.store.journal import writing

        with writing(self):
            pass
