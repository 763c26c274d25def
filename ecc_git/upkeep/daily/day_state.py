"""Local state that keeps the items of each day's sessions until that day's note expires."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace

from ecc_git.core import clock, files
from ecc_git.core.locks import Lock
from ecc_git.detect import sources
from ecc_git.detect.sessions import Session
from ecc_git.kinds.memory.daily import KEPT_DAYS, MOST, note_path, oldest_day
from ecc_git.sessions import observations, state
from ecc_git.sessions.project import Project
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.upkeep.daily.items import Item, items_of

_MOST_ITEMS = 200  # of one session in a day


@dataclass
class Day:
    sessions: dict[str, list[Item]] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)  # the items that this machine put into the note
    removed: list[str] = field(default_factory=list)  # those of them that the user took out
    basis: str = ""  # a digest of what the note was made from
    asked: str = ""  # a digest of the sentences that were sent to the model
    model: dict[str, list[str]] = field(default_factory=dict)  # the model's answer

    @property
    def items(self) -> list[Item]:
        return [Item(*item) for said in self.sessions.values() for item in said]


def gather(session: Session, since: str = "") -> None:
    """Save the items of a session under their days, so that they outlast the session's log."""
    if not session.workspace.store.settings["memory.daily_notes"]:
        return
    by_day: dict[str, list[Item]] = defaultdict(list)
    for saying in session.said:
        if saying.message.time and (day := clock.local_date(saying.message.time)) >= since:
            by_day[day] += items_of(saying)
    with _editing(session.workspace) as days:
        for day, said in by_day.items():
            if said:
                days.setdefault(day, Day()).sessions[session.name] = said[:_MOST_ITEMS]


def from_log(workspace: Workspace) -> None:
    """Gather the past week's sessions from the hook's log, including those that have not ended."""
    prompts = observations.entries(workspace.store.root, workspace.project.id, "event", "prompt")
    since = oldest_day()
    for name in dict.fromkeys(e["session"] for e in prompts if clock.local_date(e["time"]) >= since):
        gather(Session(workspace, name), since)


def from_transcripts(store: Store, wanted: Callable[[Project], bool]) -> None:
    """Gather the past week's transcripts that the hook neither recorded nor was told to leave out."""
    if not store.settings["memory.daily_notes"]:
        return
    modified_since = min(clock.now(), time.time()) - (KEPT_DAYS + 1) * clock.DAY
    for transcript, project in sources.from_history(None, modified_since).sources:
        session = Session(Workspace(store, project), transcript.session, transcript.path)
        if wanted(project) and not session.entries and not state.read(store.root, session.name)["gaps"]:
            gather(session, oldest_day())


def forget_edits(workspace: Workspace, day: str) -> None:
    """Forget the user's removals, so that the next round writes this machine's part of a note afresh."""
    with _editing(workspace) as days:
        known = days.get(day, Day())
        known.basis, known.removed, known.asked = "", [], ""
        row = workspace.index.at(note_path(workspace.project.id, day))
        present = {item for name in MOST for item in (row.data[name] if row else ())}
        known.written = [item for item in known.written if item in present]


def read(workspace: Workspace) -> dict[str, Day]:
    return {day: Day(**fields) for day, fields in files.read_state(_state_path(workspace)).items()}


def remember(workspace: Workspace, day: str, known: Day | None) -> None:
    """Save a day's state, keeping any sessions that were gathered meanwhile. None deletes the day."""
    with _editing(workspace) as days:
        before = days.pop(day, Day())
        if known is not None:
            days[day] = replace(known, sessions=before.sessions)


def _state_path(workspace: Workspace) -> str:
    return str(workspace.store.local("days", f"{workspace.project.id}.json"))


@contextmanager
def _editing(workspace: Workspace) -> Iterator[dict[str, Day]]:
    workspace.store.create()
    with Lock(workspace.store.local("days.lock")):
        days = read(workspace)
        yield days
        files.write_state(_state_path(workspace), {day: asdict(known) for day, known in days.items()})
