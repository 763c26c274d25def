"""Noting a relapse, in which the person had to repeat a stored lesson, and proposing a remedy."""

from collections.abc import Mapping

from ecc_git.core import clock
from ecc_git.detect.sessions import Session
from ecc_git.insights.effectiveness import outcomes
from ecc_git.insights.effectiveness.outcomes import Relapse
from ecc_git.insights.effectiveness.verdicts import verdicts
from ecc_git.kinds.instincts.confidence import APPROVED, CEILING, CONFIRM
from ecc_git.proposals import guards, offers
from ecc_git.proposals.intake import Intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Signal
from ecc_git.records.document import parse
from ecc_git.records.guard import guard_fields
from ecc_git.store.evidence import stated_now
from ecc_git.store.index.lessons import Lesson
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import gist
from ecc_git.text.tokens import words

_MOST_TRIGGER_WORDS = 4
_IGNORED = "It was shown to the agent, and you had to say it again."
_MISSED = "You had to say it again, and the agent had not been shown it."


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
    return offers.of_files(
        workspace, kind, {lesson.path: text}, key=f"{lesson.path} {summary}", summary=summary, reason=reason
    )
