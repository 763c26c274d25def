"""A project's episodes, kept on this machine, and the failures that recur among them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from ecc_git.core import clock, files
from ecc_git.core.locks import Lock
from ecc_git.detect.failures.checks import failed_checks
from ecc_git.detect.failures.episodes import Episode, episodes
from ecc_git.sessions.events import Event
from ecc_git.sessions.observations import KEPT_DAYS
from ecc_git.sessions.steps import read_steps
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.error_lines import signature

_FOLDER = "failures"
_FEWEST_SESSIONS = 2
_FEWEST_UNFIXED_SESSIONS = 3  # for an error that no command fixed
_MOST_EPISODES = 50  # of each sort, in one session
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
    key: str  # the mark of that error in this project
    seen: list[Seen]

    @property
    def identity(self) -> list[str]:
        """Return the marks by which the journal and the proposals know this failure."""
        return [self.key]

    @property
    def name(self) -> str:
        return Counter(one.episode.name for one in self.seen).most_common(1)[0][0]

    @property
    def needs_reader(self) -> bool:
        return any(one.episode.needs_reader for one in self.seen)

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
        steps = read_steps(events, root)
        fixed = episodes(steps, root)
        others = failed_checks(events, steps, root, {episode.call for episode in fixed})
        found = [
            episode
            for episode in (*fixed[-_MOST_EPISODES:], *others[-_MOST_EPISODES:])
            if not since or (episode.time or since) >= since or episode.call in kept
        ]
        self._put(session, _Session(clock.now(), found, old.may_send))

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
        """Return the failures of several sessions. Those that commands fixed come first."""
        every = self._every()
        fixed = self._grouped([one for one in every if not one.episode.needs_reader], _FEWEST_SESSIONS)
        known = {failure.key for failure in fixed}
        rest = [one for one in every if known.isdisjoint(map(self._mark, one.episode.errors))]
        others = self._grouped(rest, _FEWEST_UNFIXED_SESSIONS)
        return fixed + [failure for failure in others if any(one.episode.passed for one in failure.seen)]

    def _grouped(self, every: list[Seen], fewest: int) -> list[Failure]:
        """Group episodes by error, the most widespread first. Each episode is in only one group."""
        places: dict[str, list[int]] = defaultdict(list)
        lines = [{self._mark(line): line for line in one.episode.errors} for one in every]
        for place, own in enumerate(lines):
            for mark in own:
                places[mark].append(place)
        # A line that only ever follows others is a tool's closing words, which unlike errors share.
        leading = dict.fromkeys(next(iter(own)) for own in lines if own)
        found: list[Failure] = []
        taken: set[int] = set()
        for mark in sorted(leading, key=lambda mark: -len({every[place].session for place in places[mark]})):
            free = [place for place in places[mark] if place not in taken]
            if len({every[place].session for place in free}) < fewest:
                continue
            found.append(Failure(lines[free[0]][mark], mark, [every[place] for place in free]))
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
