"""A project's typed messages, kept on this machine for counting and for the model to read.

Each session has a file in its project's folder. One file for all projects says which messages a reader has
answered for, so that a project that changes its id sends nothing again."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from ecc_git.core import clock, files
from ecc_git.core.locks import Lock
from ecc_git.detect.failures.log import Failure, FailureLog
from ecc_git.detect.fingerprints import Prompt, plain_clauses
from ecc_git.model.call import is_on
from ecc_git.sessions.events import Message
from ecc_git.sessions.observations import KEPT_DAYS
from ecc_git.sessions.project import Project
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.sentences import split_sentences

PASTE = "\n```\n[pasted text]\n```\n"  # stands in for a long paste
_LONGEST_PASTE = 200  # a shorter paste, such as a command, helps to understand the sentence around it
_LONGEST_MESSAGE = 4000

_FOLDER, _PROGRESS, _ANSWERED = "messages", "read.json", "answered.json"
_MOST_ANSWERED, _MOST_REQUESTS = 200_000, 100

_State = TypeVar("_State")


class Entry(msgspec.Struct):
    """A prompt as the journal keeps it, with long pastes left out."""

    message: Message
    key: str
    identity: list[str]
    # By the hash of each clause. A second copy of the words, in another spelling, would survive a purge.
    marks: dict[str, list[str]]
    setting: dict[str, str]
    before: str
    model_was_on: bool  # whether the model was on when the prompt was first read
    queued: float = 0  # the time at which it was queued for the model

    @classmethod
    def of(cls, prompt: Prompt, model_is_on: bool) -> "Entry":
        message = prompt.message._replace(text=_excerpt(prompt.message.text))
        marks = {digest(text): own for text, own in reversed(prompt.clauses)}
        return cls(message, prompt.key, prompt.identity, marks, prompt.setting, prompt.before, model_is_on)

    def prompt(self) -> Prompt:
        marked = ((text, self.marks.get(digest(text))) for text in plain_clauses(self.message.text))
        clauses = [(text, marks) for text, marks in marked if marks]
        return Prompt(self.message, self.key, self.identity, clauses, self.setting, self.before)


def _excerpt(text: str) -> str:
    """Leave out long pastes, and the middle of a message that is still too long."""
    parts, position = [], 0
    for sentence in [*split_sentences(text), ""]:
        start = text.find(sentence, position) if sentence else len(text)
        gap = text[position:start]
        parts += [gap if len(gap) <= _LONGEST_PASTE else PASTE, sentence]
        position = start + len(sentence)
    short, half = "".join(parts), _LONGEST_MESSAGE // 2
    return short if len(short) <= _LONGEST_MESSAGE else f"{short[:half]}\n[...]\n{short[-half:]}"


class _Session(msgspec.Struct):
    messages: list[Entry] = []
    heard: float = 0  # when the messages last changed


class _Progress(msgspec.Struct):
    project: dict[str, str] = {}
    requests: dict[str, list[str]] = {}  # by a printed request's id, the keys of its messages and failures
    failures: int = 0  # the calls that have failed since nothing last waited
    failed_at: float = 0


class Journal:
    def __init__(self, workspace: Workspace, dry_run: bool = False) -> None:
        self.workspace = workspace
        self.dry_run = dry_run
        self.folder = workspace.store.local(_FOLDER, workspace.project.id)
        self.failures = FailureLog(workspace)
        self._unsaved: dict[str, _Session] = {}  # what a dry run would have written

    def record(self, said: Sequence[Prompt], since: float | None = None) -> None:
        """Keep the messages of one session from `since` on.

        A message that the session no longer holds, such as a turn that was rolled back, is dropped.
        """
        if not said:
            return
        name, model_is_on = file_of(said), is_on(self.workspace.store.settings)
        old = self._session(name).messages
        by_key = {message.key: message for message in old}
        for prompt in said:
            if (entry := by_key.get(prompt.key)) and entry.message.source and not prompt.message.source:
                own = entry.message._replace(source="")  # it has turned out to be the person's
                by_key[prompt.key] = msgspec.structs.replace(entry, message=own)
        messages = [
            by_key.get(prompt.key) or Entry.of(prompt, model_is_on)
            for prompt in said
            if prompt.key in by_key or (prompt.clauses and prompt.is_since(since))
        ]
        if messages != old:
            self._save(name, _Session(messages, clock.now()))

    def enqueue(self, said: Sequence[Prompt], was_asked: bool) -> None:
        """Queue recorded prompts of one session for the model.

        A prompt that was first read while the model was off is queued only if the person asks for that.
        """
        keys = {prompt.key for prompt in said if not self.is_answered(prompt)}
        session = self._session(file_of(said)) if keys else _Session()
        due = [
            m for m in session.messages if m.key in keys and not m.queued and (was_asked or m.model_was_on)
        ]
        for message in due:
            message.queued = clock.now()
        if due:
            self._save(file_of(said), session)

    @cached_property
    def progress(self) -> _Progress:
        return _read(self.folder / _PROGRESS, _Progress)

    @cached_property
    def _answered(self) -> dict[str, bool]:
        """Map the marks of each answered prompt to whether the answer replaces what the cues found."""
        return files.read_state(self.folder.parent / _ANSWERED)

    def reload(self) -> None:
        """Drop the cached state, which another process or journal may have changed."""
        for name in ("progress", "_answered"):
            vars(self).pop(name, None)

    def is_answered(self, message: Prompt | Entry | Failure) -> bool:
        return any(mark in self._answered for mark in message.identity)

    def is_judged(self, message: Prompt | Entry | Failure) -> bool:
        """Tell whether a model or an agent has listed this prompt's lessons, which overrules the cues."""
        return any(self._answered.get(mark) for mark in message.identity)

    def messages(self) -> list[Entry]:
        """Return all entries by session, oldest first. A prompt that a fork copied is listed once."""
        sessions = [self._session(name).messages for name in sorted({*self._names(), *self._unsaved})]
        seen: set[str] = set()
        found = []
        for messages in sorted(filter(None, sessions), key=lambda messages: messages[0].message.time or 0):
            for message in messages:
                if seen.isdisjoint(message.identity):
                    found.append(message)
                seen.update(message.identity)
        return found

    def entries_in(self, file_name: str) -> list[Entry]:
        """Return the entries of one session, given the name that `file_of` chose."""
        return self._session(file_name).messages

    def waiting(self) -> list[Entry]:
        """Return the entries that are queued for the model."""
        return [message for message in self.messages() if self._waits(message)]

    def note_answer(self, said: Iterable[Prompt | Failure], is_complete: bool) -> None:
        with self._updating() as progress:
            self._answered.update({mark: is_complete for prompt in said for mark in prompt.identity})
            latest = dict(list(self._answered.items())[-_MOST_ANSWERED:])
            files.write_state(self.folder.parent / _ANSWERED, latest)
            if progress.failures and not self.waiting():
                progress.failures = 0

    def note_failure(self) -> None:
        with self._updating() as progress:
            progress.failures, progress.failed_at = progress.failures + 1, clock.now()

    def note_request(self, request_id: str, said: Iterable[Prompt | Failure]) -> None:
        if not self.dry_run:
            with self._updating() as progress:
                progress.requests[request_id] = [prompt.key for prompt in said]
                progress.requests = dict(list(progress.requests.items())[-_MOST_REQUESTS:])

    def save_failures(self) -> None:
        if not self.dry_run:
            self._describe_project()
            self.failures.save()

    def delete_old(self, keep_waiting: bool) -> None:
        for name in self._names():
            session = self._session(name)
            is_old = clock.now() - session.heard >= KEPT_DAYS * clock.DAY
            if is_old and not (keep_waiting and any(map(self._waits, session.messages))):
                files.remove(self.folder / name)

    def _waits(self, message: Entry) -> bool:
        return bool(message.queued) and not self.is_answered(message)

    @contextmanager
    def _updating(self) -> Iterator[_Progress]:
        with Lock(self.workspace.store.local("messages.lock")):
            self.reload()
            yield (progress := self.progress)
            progress.project = self.workspace.project.state()
            files.write_state(self.folder / _PROGRESS, msgspec.to_builtins(progress))

    def _names(self) -> list[str]:
        return [name for name in files.names_in(self.folder) if name.endswith(".json") and name != _PROGRESS]

    def _session(self, name: str) -> _Session:
        return self._unsaved.get(name) or _read(self.folder / name, _Session)

    def _save(self, name: str, session: _Session) -> None:
        if self.dry_run:
            self._unsaved[name] = session
            return
        self._describe_project()
        files.write_state(self.folder / name, msgspec.to_builtins(session))

    def _describe_project(self) -> None:
        if self.progress.project != self.workspace.project.state():
            with self._updating():  # this writes the project's description
                pass


def all_journals(store: Store) -> list[Journal]:
    folders = (store.local(_FOLDER, name) for name in files.names_in(store.local(_FOLDER)))
    projects = (_read(folder / _PROGRESS, _Progress).project for folder in folders)
    whole = (project for project in projects if project.keys() == set(Project.__slots__))
    return [Journal(Workspace(store, Project(**project))) for project in whole]


def file_of(said: Sequence[Prompt]) -> str:
    """Name a session's file after its last prompt, since a fork begins with the lines of its parent."""
    return f"{digest(said[-1].message.session)}.json"


def _read(path: Path, shape: type[_State]) -> _State:
    """Read a state file. A damaged file counts as empty, since reading the sessions again restores it."""
    try:
        return msgspec.convert(files.read_state(path), shape)
    except msgspec.ValidationError:
        return shape()
