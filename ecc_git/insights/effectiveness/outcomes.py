"""A local record of what happened to lessons in each session. It holds no text, so it outlives the log."""

from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.core import clock, files
from ecc_git.detect.sessions import Session
from ecc_git.proposals.signal import Signal
from ecc_git.store.store import Store
from ecc_git.text.advice import gist
from ecc_git.text.digest import digest

KEPT_DAYS = 365


class Relapse(NamedTuple):
    lesson: str
    time: float
    was_shown: bool | None  # None where the hook did not see the session start
    message: str = ""


class Outcome(NamedTuple):
    session: str
    project: str
    time: float
    shown: list[str]
    matched: list[str]  # called for by a prompt
    corrections: list[tuple[float, list[str]]]  # when, and the subject
    relapses: list[Relapse]
    guard_hits: list[tuple[str, float, str]]  # lesson, when, mode
    recorded: bool = True  # False if the hook never saw the session, so that only its relapses are known


def subject_of(rule: str) -> list[str]:
    """Return hashes of a rule's main words, by which corrections are compared without keeping text."""
    return sorted(digest(term, length=8) for term in gist(rule))


def note(session: Session, said: list[Signal], relapses: list[Relapse]) -> None:
    """Record a session's outcome, in place of any that an earlier reading of it recorded."""
    entries = session.entries
    if not any(entry["event"] == "prompt" for entry in entries):
        return
    corrections = {s.message: (s.time, subject_of(s.rule)) for s in said if s.kind != "approval" and s.quote}
    outcome = Outcome(
        session.name,
        session.workspace.project.id,
        entries[0]["time"],
        sorted({name for entry in entries for name in entry.get("ids", ())}),
        sorted({name for entry in entries for name in entry.get("matched", ())}),
        list(corrections.values()),
        relapses,
        [(entry["id"], entry["time"], entry["mode"]) for entry in entries if entry["event"] == "guard"],
    )
    files.write_state(_path(session, outcome.time), outcome._asdict())


def note_relapses(session: Session, relapses: list[Relapse]) -> None:
    """Replace the relapses alone, for a session that is read again or that the hook never saw."""
    if relapses:
        began = min(relapse.time for relapse in relapses)
        blank = Outcome(session.name, session.workspace.project.id, began, [], [], [], [], [], recorded=False)
        path = _path(session, began)
        files.write_state(path, (files.read_state(path) or blank._asdict()) | {"relapses": relapses})


def noted_relapses(session: Session) -> list[Relapse]:
    return _relapses(files.read_state(_path(session, 0)))


def all_outcomes(store: Store) -> list[Outcome]:
    """Return the outcome of every session, the oldest first."""
    names = (name for name in files.names_in(store.local("outcomes")) if name.endswith(".json"))
    states = filter(None, (files.read_state(store.local("outcomes", name)) for name in names))
    required = set(Outcome._fields) - Outcome._field_defaults.keys()
    found = (
        Outcome(**state)._replace(relapses=_relapses(state)) for state in states if state.keys() >= required
    )
    return sorted(found, key=lambda outcome: outcome.time)


def _relapses(state: dict[str, Any]) -> list[Relapse]:
    return [Relapse(*item) for item in state.get("relapses", ())]


def _path(session: Session, began: float) -> Path:
    """Return a session's file. Its name begins with the day of the first note, by which it expires."""
    store, ending = session.workspace.store, f"-{digest(session.workspace.project.id, session.name)}.json"
    existing = (name for name in files.names_in(store.local("outcomes")) if name.endswith(ending))
    return store.local("outcomes", next(existing, f"{clock.stamp(began)[:10]}{ending}"))


def delete_old(store: Store) -> None:
    oldest = clock.stamp(clock.now() - KEPT_DAYS * clock.DAY)
    for name in files.names_in(store.local("outcomes")):
        if name < oldest:
            files.remove(store.local("outcomes", name))
