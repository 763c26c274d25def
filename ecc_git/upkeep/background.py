"""The background pass: one short process that learns from what the hook has logged since the last pass."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from ecc_git.core import clock
from ecc_git.core.locks import Busy, Lock
from ecc_git.detect.failures import log as failure_log
from ecc_git.detect.journal import Journal, all_journals
from ecc_git.detect.offline import count_requests
from ecc_git.detect.reading import by_model
from ecc_git.insights.distill.pipeline import distill
from ecc_git.insights.effectiveness import outcomes, relapses
from ecc_git.kinds.tasks.insights import Insights, write_notices
from ecc_git.model import call as model
from ecc_git.proposals import decide, inbox
from ecc_git.proposals.intake import intake
from ecc_git.proposals.router import Amendment
from ecc_git.sessions import health, observations
from ecc_git.sessions.log_index import LogIndex
from ecc_git.sessions.project import Project
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.suggest import habits
from ecc_git.text.secrets import redact
from ecc_git.text.unreviewed import is_plainly_safe
from ecc_git.upkeep import steps
from ecc_git.upkeep.backlog import Backlog
from ecc_git.upkeep.groups import in_groups, learn_from
from ecc_git.upkeep.rounds import Round


class Outcome(NamedTuple):
    sessions: int
    proposals: list[dict[str, Any]]  # the JSON summaries of the new proposals
    applied: list[dict[str, Any]]
    notices: list[str]


def run(store: Store, *, detached: bool = False, also: Sequence[Project] = ()) -> Outcome | None:
    """Run a pass, after waiting for any pass that is already running.

    Only one detached pass may wait; any further one has nothing to add and returns None. `also` names
    projects to include that the store may not know yet.
    """
    store.create()
    store.check_settings()
    limit = store.settings["observer.time_limit_seconds"]
    with ExitStack() as running:
        with ExitStack() as queue:
            try:
                if detached:
                    queue.enter_context(Lock(store.local("observer", "queue.lock"), wait=0))
            except Busy:
                return None
            running.enter_context(Lock(store.local("observer", "pass.lock"), wait=limit + 5))
        try:
            with _time_limit(store, limit):
                outcome = _learn(store, time.monotonic() + limit / 2, detached, also)
        except Exception as error:
            health.note(store.root, health.PASS, ok=False, message=redact(str(error) or repr(error))[:500])
            raise
    noted = outcome._replace(proposals=[{"id": new["id"]} for new in outcome.proposals])  # keep no quotes
    health.note(store.root, health.PASS, ok=True, message="", **noted._asdict())
    return outcome


@contextmanager
def _time_limit(store: Store, seconds: int) -> Iterator[None]:
    """End the process after `seconds`. That is safe, since saves recover and the backlog keeps its place."""

    def stop() -> None:
        health.note(store.root, health.PASS, ok=False, message=f"The pass exceeded its limit of {seconds} s.")
        os._exit(1)

    timer = threading.Timer(seconds, stop)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _learn(store: Store, model_deadline: float, detached: bool, also: Sequence[Project]) -> Outcome:
    backlog = Backlog(store, observations.projects(store.root))
    due = backlog.due()
    before = {proposal.id for proposal in inbox.waiting(store)}
    notices: list[str] = []
    heard: set[str] = set()
    new_keys: set[str] = set()
    log = LogIndex(store.root)
    for group in in_groups(due):
        learned = learn_from(store, group, backlog, log)
        heard.update(learned.offered)
        new_keys.update(saying.key for session in learned.sessions for saying in session.said)
        # Bookkeeping is one commit a session, so it waits for the end unless the person asks for it.
        over = [session for session in learned.sessions if session.has_ended or not detached]
        for item, session, said in zip(group, learned.sessions, learned.signals, strict=True):
            if session in over:
                backlog.start(item)
                chosen = steps.STEPS if session is over[-1] else steps.SESSION_STEPS
                steps.run(Round(store, model_deadline, notices, also, session, said), chosen)
            backlog.finish(item, for_good=session in over)
    if not due and not detached:
        steps.run(Round(store, model_deadline, notices, also))
    active = {item.project.id: Workspace(store, item.project) for item in due}
    if model.is_on(store.settings):
        journals = by_model.due_journals(store, retry_at_once=not detached)
        notices += by_model.send(store, journals, model_deadline).notices
    if active:
        with intake(store) as batch:  # closing it also compares the new proposals with each other
            for workspace in () if model.is_on(store.settings) else active.values():
                count_requests(batch, Journal(workspace), new_keys)
    relapses.follow_up(store, cues_too=False)
    for workspace in active.values() if detached else Round(store, model_deadline, also=also).workspaces:
        insights = Insights(workspace)
        distilled = distill(insights, use_model=model.is_on(store.settings), deadline=model_deadline)
        notices += distilled["notices"]
        write_notices(insights)
    _delete_old(store)  # last, so that what a long absence left in the log has been read
    new = [proposal.summary() for proposal in inbox.waiting(store) if proposal.id not in before]
    applied = _apply_unreviewed(store, heard) if store.settings["review.auto_apply_instincts"] else []
    return Outcome(len(due), new, applied, list(dict.fromkeys(notices)))


def _apply_unreviewed(store: Store, heard: set[str]) -> list[dict[str, Any]]:
    """Apply the instinct proposals that raise no question and rest on the user's own words.

    Only those that this pass `heard` in the hook's log count, since an agent can hand `propose` any file.
    """
    chosen = [
        proposal.id
        for proposal in inbox.waiting(store)
        if proposal.id in heard and proposal.kind == "instinct" and not proposal.question
        # A true quote does not vouch for a rule that an agent or a model worded.
        if proposal.is_quoted and proposal.origin in ("user", "observed")
        if all(is_plainly_safe(f"{signal.rule}\n{signal.quote}") for signal in proposal.signals)
    ]
    without_guard = decide.IF_CLEAR._replace(amendment=Amendment(guard="none"))  # only a person approves one
    return list(decide.apply_each(store, chosen, without_guard)["applied"])


def _delete_old(store: Store) -> None:
    observations.delete_old(store.root, clock.now())
    outcomes.delete_old(store)
    with inbox.editing(store):  # saving the inbox drops the expired proposals
        pass
    habits.delete_old(store)
    failure_log.delete_old(store)
    for journal in all_journals(store):
        journal.delete_old(keep_waiting=model.is_on(store.settings))
