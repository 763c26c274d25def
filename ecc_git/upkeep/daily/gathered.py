"""What each day's sessions said, kept on this machine until the day's note leaves.

A file for each project holds, by day: `sessions`, what each one said; `written`, the items that this
machine put into the note; `removed`, those that a person took out; `basis`, a digest of what the note
was made from; and `model`, the model's answer to the sentences whose digest is `asked`.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ecc_git.core import clock, files
from ecc_git.core.locks import Lock
from ecc_git.detect import sources
from ecc_git.detect.sessions import Session
from ecc_git.kinds.memory.daily import KEPT_DAYS, note_path, oldest_day
from ecc_git.kinds.memory.daily_text import MOST
from ecc_git.sessions import observations
from ecc_git.sessions.project import Project
from ecc_git.sessions.state import SessionState
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.upkeep.daily.items import Item, items_of

_MOST_ITEMS = 200  # of one session in a day

Day = dict[str, Any]


def gather(session: Session, since: str = "") -> None:
    """Keep what a session said, which then outlasts its log."""
    if not session.workspace.store.settings["memory.daily_notes"]:
        return
    by_day: dict[str, list[Item]] = defaultdict(list)
    for saying in session.said:
        if saying.message.time and (day := clock.local_date(saying.message.time)) >= since:
            by_day[day] += items_of(saying)
    with _editing(session.workspace) as days:
        for day, said in by_day.items():
            if said:
                days.setdefault(day, {}).setdefault("sessions", {})[session.name] = said[:_MOST_ITEMS]


def from_log(workspace: Workspace) -> None:
    """From the week's sessions in the hook's log, ended or not."""
    prompts = observations.entries(workspace.store.root, workspace.project.id, "event", "prompt")
    since = oldest_day()
    for name in dict.fromkeys(e["session"] for e in prompts if clock.local_date(e["time"]) >= since):
        gather(Session(workspace, name), since)


def from_transcripts(store: Store, wanted: Callable[[Project], bool]) -> None:
    """From the week's transcripts that the hook neither recorded nor was told to leave out."""
    if not store.settings["memory.daily_notes"]:
        return
    modified_since = min(clock.now(), time.time()) - (KEPT_DAYS + 1) * clock.DAY
    for transcript, project in sources.from_history(None, modified_since).sources:
        session = Session(Workspace(store, project), transcript.session, transcript.path)
        if wanted(project) and not session.entries and not SessionState(store.root, session.name).gaps:
            gather(session, oldest_day())


def forget_edits(workspace: Workspace, day: str) -> None:
    """Have the next round write this machine's part of a note afresh."""
    with _editing(workspace) as days:
        known = days.get(day, {})
        for key in ("basis", "removed", "asked"):
            known.pop(key, None)
        row = workspace.index.at(note_path(workspace.project.id, day))
        present = {item for name in MOST for item in (row.data[name] if row else ())}
        known["written"] = [item for item in known.get("written", ()) if item in present]


def read(workspace: Workspace) -> dict[str, Day]:
    return files.read_state(_state_path(workspace))


def items(known: Day) -> list[Item]:
    return [Item(*item) for said in known.get("sessions", {}).values() for item in said]


def remember(workspace: Workspace, day: str, known: Day | None) -> None:
    with _editing(workspace) as days:
        before = days.pop(day, {})
        if known is not None:
            days[day] = known | {"sessions": before.get("sessions", {})}


def _state_path(workspace: Workspace) -> str:
    return str(workspace.store.local("days", f"{workspace.project.id}.json"))


@contextmanager
def _editing(workspace: Workspace) -> Iterator[dict[str, Day]]:
    workspace.store.create()
    with Lock(workspace.store.local("days.lock")):
        days = read(workspace)
        yield days
        files.write_state(_state_path(workspace), days)
