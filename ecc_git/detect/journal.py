"""A project's typed messages, kept on this machine for counting and for the model to read.

Each session has a file of its messages, and `read.json` says which messages have been answered for.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from ecc_git import clock, files
from ecc_git.detect.sayings import Saying
from ecc_git.locks import Lock
from ecc_git.sessions.observations import KEPT_DAYS
from ecc_git.sessions.project import Project
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.quotes import plain
from ecc_git.text.sentences import split_sentences

FOLDER = "messages"
MESSAGE_LIMIT = 4000
PASTE = "\n```\n[pasted text]\n```\n"  # stands in for a long paste
_LONGEST_PASTE = 200  # a shorter paste, such as a command, helps to understand the sentence around it
_PROGRESS = "read.json"
_MOST_ANSWERED, _MOST_REQUESTS = 100_000, 100

_State = TypeVar("_State")


class _Session(msgspec.Struct):
    said: list[Saying] = []
    queued: dict[str, float] = {}  # by key, when a message began to wait for the model
    heard: float = 0


class _Progress(msgspec.Struct):
    project: dict[str, str] = {}
    answered: dict[str, bool] = {}  # by mark: whether the answer took the place of the cues
    requests: dict[str, list[str]] = {}  # by the id of a printed request, the keys of its messages
    failure: tuple[float, str] | None = None  # when and why the last call failed, until a call succeeds


class Journal:
    def __init__(self, workspace: Workspace, dry_run: bool = False) -> None:
        self.workspace = workspace
        self.dry_run = dry_run
        self.folder = workspace.store.local(FOLDER, workspace.project.id)
        self._unsaved: dict[str, _Session] = {}  # what a dry run would have written

    def record(self, said: Sequence[Saying], since: float | None = None) -> list[Saying]:
        """Keep the messages of one session from `since` on, and return those messages.

        A message that the session no longer holds, such as a turn that was rolled back, is dropped.
        """
        new = [_excerpt(s) for s in said if s.sentences and (s.message.time or clock.now()) >= (since or 0)]
        if said:
            name = _file_of(said)
            old, earlier = self._session(name), {s.key for s in said} - {s.key for s in new}
            kept = [saying for saying in old.said if saying.key in earlier] + new
            if kept != old.said:
                self._save(name, _Session(kept, old.queued, clock.now()))
        return new

    def enqueue(self, said: Sequence[Saying]) -> None:
        """Line up these recorded messages of one session for the model."""
        keys = [saying.key for saying in said if saying.sentences and not self.is_answered(saying)]
        session = self._session(_file_of(said)) if keys else _Session()
        if not session.queued.keys() >= set(keys):
            session.queued = dict.fromkeys(keys, clock.now()) | session.queued
            self._save(_file_of(said), session)

    @cached_property
    def progress(self) -> _Progress:
        return _read(self.folder / _PROGRESS, _Progress)

    def is_answered(self, saying: Saying) -> bool:
        return any(mark in self.progress.answered for mark in saying.identity)

    def is_judged(self, saying: Saying) -> bool:
        """Whether a reader has said which lessons this message holds, so that the cues can only add junk."""
        return any(self.progress.answered.get(mark) for mark in saying.identity)

    def messages(self) -> list[Saying]:
        """All kept messages by session, oldest first. What a fork copied is listed once."""
        return _in_order(self._sessions())

    def waiting(self) -> list[tuple[Saying, float]]:
        """The messages that wait for the model, each with the time since when it has waited."""
        sessions = self._sessions()
        queued = {key: time for session in sessions for key, time in session.queued.items()}
        return [
            (s, queued[s.key]) for s in _in_order(sessions) if s.key in queued and not self.is_answered(s)
        ]

    def note_answer(self, said: Iterable[Saying], is_complete: bool) -> None:
        with self._updating() as progress:
            progress.answered |= {mark: is_complete for saying in said for mark in saying.identity}
            progress.failure = None

    def note_failure(self, notice: str) -> None:
        with self._updating() as progress:
            progress.failure = clock.now(), notice

    def note_request(self, request_id: str, said: Iterable[Saying]) -> None:
        if not self.dry_run:
            with self._updating() as progress:
                progress.requests[request_id] = [saying.key for saying in said]

    def reload(self) -> None:
        """Forget what was read of `read.json`, which another process may have changed."""
        self.__dict__.pop("progress", None)

    def delete_old(self, keep_waiting: bool) -> None:
        for name in self._names():
            session = _read(self.folder / name, _Session)
            waits = (s.key in session.queued and not self.is_answered(s) for s in session.said)
            if clock.now() - session.heard >= KEPT_DAYS * clock.DAY and not (keep_waiting and any(waits)):
                files.remove(self.folder / name)

    @contextmanager
    def _updating(self) -> Iterator[_Progress]:
        with Lock(self.workspace.store.local("messages.lock")):
            self.reload()
            yield (progress := self.progress)
            progress.project = self.workspace.project.state()
            progress.answered = dict(list(progress.answered.items())[-_MOST_ANSWERED:])
            progress.requests = dict(list(progress.requests.items())[-_MOST_REQUESTS:])
            files.write_state(self.folder / _PROGRESS, msgspec.to_builtins(progress))

    def _names(self) -> list[str]:
        return [name for name in files.names_in(self.folder) if name.endswith(".json") and name != _PROGRESS]

    def _session(self, name: str) -> _Session:
        return self._unsaved.get(name) or _read(self.folder / name, _Session)

    def _sessions(self) -> list[_Session]:
        return [self._session(name) for name in sorted({*self._names(), *self._unsaved})]

    def _save(self, name: str, session: _Session) -> None:
        if self.dry_run:
            self._unsaved[name] = session
            return
        if not self.progress.project:
            with self._updating():  # which names the project
                pass
        files.write_state(self.folder / name, msgspec.to_builtins(session))


def all_journals(store: Store) -> list[Journal]:
    folders = (store.local(FOLDER, name) for name in files.names_in(store.local(FOLDER)))
    projects = (_read(folder / _PROGRESS, _Progress).project for folder in folders)
    return [Journal(Workspace(store, Project(**project))) for project in projects if project]


def _file_of(said: Sequence[Saying]) -> str:
    """A fork begins with the lines of its parent, so the last message names the session."""
    return f"{digest(said[-1].message.session)}.json"


def _read(path: Path, shape: type[_State]) -> _State:
    """A damaged file counts as empty, since reading the sessions again restores it."""
    try:
        return msgspec.convert(files.read_state(path), shape)
    except msgspec.ValidationError:
        return shape()


def _in_order(sessions: list[_Session]) -> list[Saying]:
    seen: set[str] = set()
    found = []
    for session in sorted((s for s in sessions if s.said), key=lambda s: s.said[0].message.time or 0):
        for saying in session.said:
            if seen.isdisjoint(saying.identity):
                found.append(saying)
            seen.update(saying.identity)
    return found


def _excerpt(saying: Saying) -> Saying:
    """Leave out long pastes, and the middle of a message that is still too long."""
    text, parts, position = saying.message.text, [], 0
    for sentence in [*split_sentences(text), ""]:
        start = text.find(sentence, position) if sentence else len(text)
        gap = text[position:start]
        parts += [gap if len(gap) <= _LONGEST_PASTE else PASTE, sentence]
        position = start + len(sentence)
    short = "".join(parts)
    if len(short) > MESSAGE_LIMIT:
        short = f"{short[: MESSAGE_LIMIT // 2]}\n[...]\n{short[-MESSAGE_LIMIT // 2 :]}"
    if short == text:
        return saying
    words = plain(short)
    sentences = saying.sentences[:1] + [item for item in saying.sentences[1:] if item[0] in words]
    return saying._replace(message=saying.message._replace(text=short), sentences=sentences)
