"""Recording each piece of work in a session, as a new task or as figures on the task that it served."""

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from ecc_git.core import clock
from ecc_git.detect.sessions import Session
from ecc_git.insights.work_items import WorkItem, work_items
from ecc_git.kinds.tasks.record import CANCELLED, DONE, ITEMS, last_active, subject_terms
from ecc_git.kinds.tasks.runs import own_scopes, runs
from ecc_git.kinds.tasks.storage import write_task
from ecc_git.sessions.log_index import LogIndex
from ecc_git.store.index.queries import PROFILE, TaskIndex
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import UPKEEP
from ecc_git.store.projects import register
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.unreviewed import masked
from ecc_git.upkeep.rounds import Round, Write

_JUST_STARTED = 3600  # seconds for which a task started by hand takes any work


def write_profiles(round_: Round) -> Iterator[Write]:
    session = round_.session
    wanted = round_.store.settings["insights.profiles"]
    if wanted and session and (found := work_items(session.name, session.events, session.entries)):
        yield partial(_write, round_, session, found)


def profile_sessions(workspace: Workspace, names: list[str]) -> None:
    """Record these sessions' work in one commit, without waiting for the background pass."""
    round_ = Round(workspace.store, time.monotonic())
    writes: list[Write] = []
    log = LogIndex(workspace.store.root)
    for name in names:
        round_.session = Session(workspace, name, log=log)
        writes += write_profiles(round_)
    round_.commit(writes, UPKEEP)


def _write(round_: Round, session: Session, found: list[WorkItem], transaction: Transaction) -> None:
    workspace = session.workspace
    scopes = own_scopes(workspace)
    explicit = TaskIndex(workspace.index, scopes).open_during(clock.stamp(found[0].started), found[-1].ended)
    served: dict[str, dict[str, Any]] = defaultdict(dict)
    for turn, piece in enumerate(found):
        figures = piece.figures(workspace.project.worktree)
        key = ITEMS["work"] + piece.id
        if row := workspace.index.find("task", key, scopes):
            served[row.path] |= {key: figures} | _ending(piece)
        elif row := _task_served(piece, session.name, explicit):
            served[row.path][key] = figures
        elif not _is_copy(piece, session):
            register(transaction, workspace.project)
            fields = {"id": key, "goal": piece.summary, "origin": "observed", PROFILE: True}
            fields |= {"session": session.name, "started": clock.stamp(piece.started), "turn": turn or None}
            write_task(transaction, workspace.project.id, fields | _ending(piece) | {"work": [figures]})
    for path, changes in served.items():
        document = transaction.document(path)
        changed = {key: value for key, value in changes.items() if document.fields.get(key) != value}
        if changed and round_.may_change(path):
            transaction.write(path, document.with_fields(changed).text)


def _ending(piece: WorkItem) -> dict[str, Any]:
    status, ended = CANCELLED if piece.outcome == CANCELLED else DONE, clock.stamp(piece.ended)
    return {"status": status, "updated": ended, "ended": ended, "failed": piece.outcome == "failed" or None}


def _task_served(piece: WorkItem, session: str, explicit: list[Row]) -> Row | None:
    """Return the explicit task that already holds this piece of work, or else one that the work served."""
    tasks = [(row, row.data) for row in explicit]
    held = (row for row, task in tasks if any(work.get("id") == piece.id for work in task["work"]))
    return next(held, None) or next((row for row, task in tasks if _serves(piece, session, task)), None)


def _serves(piece: WorkItem, session: str, task: dict[str, Any]) -> bool:
    started, ended = clock.parse(task.get("started")) or 0, clock.parse(task.get("ended")) or float("inf")
    if started > piece.ended or ended < int(piece.started):
        return False
    if task.get("session") == session or piece.updates_a_task:
        return True
    is_current = piece.started - started < _JUST_STARTED or piece.started <= last_active(task) <= piece.ended
    if is_current and not task.get("session"):
        return True
    goal, asked = set(subject_terms(task["goal"])), set(subject_terms(piece.summary))
    return bool(goal and asked) and 2 * len(goal & asked) > min(len(goal), len(asked))


def _is_copy(piece: WorkItem, session: Session) -> bool:
    """Return whether the work is already recorded, as when a forked session repeats its parent's start."""
    if not session.entries or piece.ended >= session.entries[0]["time"]:
        return False
    workspace = session.workspace
    same_time = runs(workspace.index, own_scopes(workspace), piece.started - 2, piece.started + 2)
    return any(piece.summary in (run.summary, masked(run.summary)) for run in same_time)
