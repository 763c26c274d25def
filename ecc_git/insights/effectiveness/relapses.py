"""Noticing that the person repeated or contradicted a stored lesson, and proposing a remedy."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.detect.sessions import Session
from ecc_git.insights.effectiveness import outcomes
from ecc_git.insights.effectiveness.outcomes import Relapse
from ecc_git.kinds.instincts.confidence import APPROVED, CEILING, CONFIRM, CONTRADICT
from ecc_git.proposals import guards, inbox, offers
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.known import linked_record, stored_neighbours
from ecc_git.proposals.proposal import Hold, Proposal
from ecc_git.proposals.signal import Detector, Relation, Signal
from ecc_git.records.document import parse
from ecc_git.records.guard import guard_fields
from ecc_git.sessions.log_index import LogIndex
from ecc_git.store.evidence import add_event, stated_now
from ecc_git.store.index.lessons import LESSON_KINDS, Lesson
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import UPKEEP
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers, gist, situated
from ecc_git.text.tokens import words

_MOST_TRIGGER_WORDS = 4
_IGNORED = "It was shown to the agent, and you had to say it again."
_MISSED = "You had to say it again, and the agent had not been shown it."


class Verdict(NamedTuple):
    row: Lesson
    event: str
    signal: Signal


def verdicts(workspace: Workspace, said: list[Signal]) -> Iterator[Verdict]:
    """Yield each lesson in force that these remarks confirm or contradict."""
    for signal in (signal for signal in said if signal.is_own_word):
        for row, event in _by_link(workspace, signal) or _by_words(workspace, signal):
            if not row.team and _was_in_force(lesson := Lesson(*row), signal):
                yield Verdict(lesson, event, signal)


def _by_link(workspace: Workspace, signal: Signal) -> list[tuple[Row, str]]:
    link = signal.link
    row = linked_record(workspace, link) if link and link.kind in LESSON_KINDS else None
    if not (link and row) or link.relation is Relation.REFINES:
        return []
    return [(row, CONFIRM if link.relation is Relation.REPEATS else CONTRADICT)]


def _by_words(workspace: Workspace, signal: Signal) -> Iterator[tuple[Row, str]]:
    for row in stored_neighbours(workspace, signal.rule, LESSON_KINDS):
        confined = situated(row.text, row.cue)
        if covers(row.text, signal.rule) or covers(confined, signal.rule):
            yield row, CONFIRM
        elif signal.kind != "approval" and contradicts(confined, signal.rule):
            yield row, CONTRADICT


def _was_in_force(lesson: Lesson, signal: Signal) -> bool:
    if not lesson.is_edit:
        return signal.time >= lesson.stated
    # An edit of a skill can only have been ignored where that skill was in use.
    active = {name.rpartition(":")[2] for name in signal.hints.get("active", "").split()}
    return signal.time > lesson.stated and lesson.skill in ("", *active)


def write_evidence(transaction: Transaction, found: list[Verdict]) -> None:
    """Record the verdicts. A confirmation counts once a session, and a contradiction once a message."""
    for lesson, event, signal in found:
        if not lesson.is_edit:  # an edit has no confidence
            add_event(transaction, lesson, event, signal.session if event == CONFIRM else signal.message)


def notice(batch: Intake, session: Session, said: list[Signal]) -> list[Relapse]:
    """Return all the session's relapses, those in `said` included, and propose a remedy for each new one.

    A session is read again as it grows. By then a remedy may have changed the lesson, so a relapse is
    judged only once.
    """
    noted = {(relapse.lesson, relapse.message): relapse for relapse in outcomes.noted_relapses(session)}
    for lesson, event, signal in verdicts(session.workspace, [s for s in said if s.kind != "approval"]):
        if event == CONFIRM and (lesson.id, signal.message) not in noted:
            # The host loads an edited file, or the hook supplies what the file lacks.
            was_shown = lesson.is_edit or _was_shown(session, lesson, signal)
            noted[lesson.id, signal.message] = Relapse(lesson.id, signal.time, was_shown, signal.message)
            if session.entries and (remedy := _remedy(session, lesson, signal, was_shown)):
                batch.offer(remedy)
    return list(noted.values())


def _was_shown(session: Session, lesson: Lesson, signal: Signal) -> bool | None:
    """Return whether the agent was shown the lesson before the correction, or None if that is unknown."""
    entries = session.entries
    prompts = [
        n
        for n, entry in enumerate(entries)
        if entry["event"] == "prompt" and signal.quote[:40] in " ".join(entry["text"].split())
    ]
    own = min(prompts, key=lambda n: abs(entries[n]["time"] - signal.time), default=None)
    earlier = [entry for entry in entries if entry["time"] <= signal.time]
    before = earlier if own is None else entries[:own]
    if any(lesson.id in entry.get("ids", ()) for entry in before):
        return True
    return False if any(entry["event"] in ("session_start", "prompt") for entry in before) else None


def _remedy(session: Session, lesson: Lesson, signal: Signal, was_shown: bool | None) -> Proposal | None:
    """Propose more force for a lesson that was ignored, and more reach for one that was not shown."""
    workspace = session.workspace
    if was_shown is None or lesson.skill:
        return None
    if was_shown:
        return _stricter_guard(workspace, lesson) or _core_rule(workspace, lesson)
    return _stable_place(workspace, lesson, signal) or _wider_trigger(session, lesson, signal)


def _stricter_guard(workspace: Workspace, lesson: Lesson) -> Proposal | None:
    old = lesson.guard
    guard = guard_fields("deny", old["commands"], old["paths"]) if old else guards.draft(lesson.text, "deny")
    if not guard or (old and old["mode"] == "deny"):
        return None
    summary = f"Guard {lesson.id}: {guards.described(guard)}"
    proposal = _change(workspace, lesson, "guard", {"guard": guard}, summary, _IGNORED)
    proposal.guard = guard
    return proposal


def _core_rule(workspace: Workspace, lesson: Lesson) -> Proposal | None:
    if lesson.is_edit or lesson.weight >= CEILING:
        return None
    fields = {"confidence": CEILING, **stated_now(workspace.index, lesson.id)}
    why = "Its guard did not prevent that." if lesson.guard else "No guard can state it."
    return _change(workspace, lesson, "core", fields, f"Make {lesson.id} a core rule", f"{_IGNORED} {why}")


def _stable_place(workspace: Workspace, lesson: Lesson, signal: Signal) -> Proposal | None:
    if lesson.paths or lesson.error:  # it is never shown in every session
        return None
    if lesson.stable_until > clock.now() or (lesson.weight >= APPROVED and not lesson.stable_until):
        return None
    fields = {"confidence": max(APPROVED, lesson.weight), "origin": signal.origin}
    fields |= stated_now(workspace.index, lesson.id)
    return _change(workspace, lesson, "stable", fields, f"Show {lesson.id} in every session", _MISSED)


def _wider_trigger(session: Session, lesson: Lesson, signal: Signal) -> Proposal | None:
    """Propose to add the words of the request before the correction to the lesson's trigger."""
    if not lesson.cue:  # it applies always
        return None
    others = (said.message for said in reversed(session.said) if said.key != signal.message)
    request = next((message.text for message in others if (message.time or 0) <= signal.time), "")
    known = gist(f"{lesson.cue} {lesson.text}")
    if not (new := list(dict.fromkeys(word for word in words(request[:300]) if gist(word) - known))):
        return None
    trigger = f"{lesson.cue}, or working on {' '.join(new[:_MOST_TRIGGER_WORDS])}"
    summary = f'Widen the trigger of {lesson.id} to "{trigger}"'
    return _change(session.workspace, lesson, "trigger", {"trigger": trigger}, summary, _MISSED)


def _change(
    workspace: Workspace, lesson: Lesson, kind: str, fields: Mapping[str, object], summary: str, reason: str
) -> Proposal:
    text = parse(workspace.store.read(lesson.path)).with_fields(fields).text
    key = f"{lesson.path} {summary}"
    return offers.of_files(workspace, kind, {lesson.path: text}, key=key, summary=summary, reason=reason)


def follow_up(store: Store, cues_too: bool = True) -> None:
    """Note each new relapse, propose its remedy, and commit the evidence.

    The background pass leaves out what the cues found, since it commits that when the session ends.
    """
    if not any(_due(proposal, cues_too) for proposal in inbox.load(store).values()):
        return
    with intake(store) as batch:
        workspaces: dict[str, Workspace] = {}
        by_session: dict[tuple[str, str], list[Signal]] = defaultdict(list)
        for proposal in batch.proposals.values():
            for signal in _due(proposal, cues_too):
                workspaces.setdefault(proposal.project["id"], Workspace(store, proposal.home))
                by_session[proposal.project["id"], signal.session].append(signal)
        found: list[Verdict] = []
        log = LogIndex(store.root)
        for (project_id, name), said in by_session.items():
            session = Session(workspaces[project_id], name, log=log)
            outcomes.note_relapses(session, notice(batch, session, said))
            found += verdicts(session.workspace, said)
        if found:
            with store.transaction() as transaction:
                write_evidence(transaction, found)
                transaction.commit(UPKEEP)
        for signal in (signal for said in by_session.values() for signal in said):
            signal.followed_up = True


def _due(proposal: Proposal, cues_too: bool) -> list[Signal]:
    if proposal.hold is not Hold.KNOWN and not proposal.supersedes:
        return []
    said = (signal for signal in proposal.signals if signal.is_own_word and not signal.followed_up)
    return [signal for signal in said if cues_too or signal.detector is not Detector.CUES]
