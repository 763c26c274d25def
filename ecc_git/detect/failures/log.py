"""A project's episodes, kept on this machine, and the failures that recur among them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from ecc_git.core import clock, files
from ecc_git.core.locks import Lock
from ecc_git.detect.failures.episodes import Episode, episodes
from ecc_git.sessions.events import Event
from ecc_git.sessions.observations import KEPT_DAYS
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.error_lines import signature

_FOLDER = "failures"
_FEWEST_SESSIONS = 2
_MOST_EPISODES = 50  # of one session
_UNIQUE_ID = 16  # characters, from which a call's id is the host's own and no counter


class _Session(msgspec.Struct):
    noted: float
    episodes: list[Episode] = []
    may_send: bool = False  # the model was on when it was first read, or the person asked for it to be sent


class Seen(NamedTuple):
    session: str
    episode: Episode
    may_send: bool


class Failure(NamedTuple):
    """One error, with its episodes in several sessions, oldest first."""

    error: str
    identity: list[str]  # a mark for each line that all the episodes share, that of `error` first
    seen: list[Seen]

    @property
    def key(self) -> str:
        return self.identity[0]

    @property
    def name(self) -> str:
        return Counter(one.episode.name for one in self.seen).most_common(1)[0][0]

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(one.session for one in self.seen))


class FailureLog:
    """Changes stay in memory until `save`, so that a scan of many sessions writes the file once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._path = workspace.store.local(_FOLDER, f"{workspace.project.id}.json")
        self._changed: dict[str, _Session] = {}

    @cached_property
    def _sessions(self) -> dict[str, _Session]:
        return _read(self._path)

    def __contains__(self, session: str) -> bool:
        return session in self._sessions

    def note(
        self, session: str, events: Sequence[Event], root: str, model_is_on: bool, since: float | None = None
    ) -> None:
        """Keep a session's episodes from `since` on, beside any earlier ones that were kept before."""
        old = self._sessions.get(session) or _Session(0, may_send=model_is_on)
        kept = {episode.call for episode in old.episodes}
        found = [
            e for e in episodes(events, root) if not since or (e.time or since) >= since or e.call in kept
        ]
        self._put(session, _Session(clock.now(), found[-_MOST_EPISODES:], old.may_send))

    def allow_sending(self, sessions: Iterable[str]) -> None:
        for name in sessions:
            if (session := self._sessions.get(name)) and not session.may_send:
                self._put(name, msgspec.structs.replace(session, may_send=True))

    def save(self) -> None:
        if self._changed:
            with Lock(self._workspace.store.local("failures.lock")):
                files.write_state(self._path, msgspec.to_builtins(_read(self._path) | self._changed))
            self._changed = {}

    def recurring(self) -> list[Failure]:
        """Return the failures of several sessions, the most widespread first. Each episode is in only one."""
        every = self._every()
        places: dict[str, list[int]] = defaultdict(list)
        lines = [{self._mark(line): line for line in one.episode.errors} for one in every]
        for place, own in enumerate(lines):
            for mark in own:
                places[mark].append(place)
        found: list[Failure] = []
        taken: set[int] = set()
        for mark in sorted(places, key=lambda mark: -len({every[place].session for place in places[mark]})):
            free = [place for place in places[mark] if place not in taken]
            shared = [other for other in lines[places[mark][0]] if all(other in lines[at] for at in free)]
            if len({every[place].session for place in free}) >= _FEWEST_SESSIONS:
                identity = list(dict.fromkeys([mark, *shared]))
                found.append(Failure(lines[free[0]][mark], identity, [every[place] for place in free]))
                taken.update(free)
        return found

    def _every(self) -> list[Seen]:
        """Return all episodes, oldest first. An episode that a fork copied from its parent is listed once."""
        found: dict[tuple[str, str, float | None], Seen] = {}
        for name, session in sorted(self._sessions.items()):
            for episode in session.episodes:
                owner = "" if len(episode.call) >= _UNIQUE_ID else name
                found.setdefault((owner, episode.call, episode.time), Seen(name, episode, session.may_send))
        return sorted(found.values(), key=lambda one: one.episode.time or 0)

    def _mark(self, error: str) -> str:
        return digest("failure", self._workspace.project.id, signature(error))

    def _put(self, name: str, session: _Session) -> None:
        self._sessions[name] = self._changed[name] = session


def delete_old(store: Store) -> None:
    """Delete episodes when the hook's log expires, in idle projects too, since they hold commands."""
    for name in files.names_in(store.local(_FOLDER)):
        with Lock(store.local("failures.lock")):
            path = store.local(_FOLDER, name)
            if not (kept := _read(path)):
                files.remove(path)
            elif kept.keys() != files.read_state(path).keys():
                files.write_state(path, msgspec.to_builtins(kept))


def _read(path: Path) -> dict[str, _Session]:
    """Read the recent sessions. A damaged file counts as empty, since reading them again restores it."""
    try:
        sessions = msgspec.convert(files.read_state(path), dict[str, _Session])
    except msgspec.ValidationError:
        return {}
    return {name: one for name, one in sessions.items() if clock.now() - one.noted < KEPT_DAYS * clock.DAY}
