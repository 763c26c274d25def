"""The person had to repeat a stored lesson. What helps depends on whether the agent had been shown it."""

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
from ecc_git.store.index.reader import Row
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
    for row, event, signal in verdicts(session.workspace, [s for s in said if s.kind != "approval"]):
        if event == CONFIRM and (row.id, signal.message) not in noted:
            # The host loads an edited file, or the hook supplies what the file lacks.
            was_shown = row.kind == "edit" or _was_shown(session, row, signal)
            noted[row.id, signal.message] = Relapse(row.id, signal.time, was_shown, signal.message)
            if session.entries and (remedy := _remedy(session, row, signal, was_shown)):
                batch.offer(remedy)
    return list(noted.values())


def _was_shown(session: Session, row: Row, signal: Signal) -> bool | None:
    """Before the correction, whose own prompt may well have called the lesson up."""
    entries = session.entries
    prompts = [
        n
        for n, entry in enumerate(entries)
        if entry["event"] == "prompt" and signal.quote[:40] in " ".join(entry["text"].split())
    ]
    own = min(prompts, key=lambda n: abs(entries[n]["time"] - signal.time), default=None)
    earlier = [entry for entry in entries if entry["time"] <= signal.time]
    before = earlier if own is None else entries[:own]
    if any(row.id in entry.get("ids", ()) for entry in before):
        return True
    return False if any(entry["event"] in ("session_start", "prompt") for entry in before) else None


def _remedy(session: Session, row: Row, signal: Signal, was_shown: bool | None) -> Proposal | None:
    workspace = session.workspace
    if was_shown is None or (row.kind == "edit" and row.topic):
        return None
    if was_shown:
        return _stricter_guard(workspace, row) or _core_rule(workspace, row)
    return _stable_place(workspace, row, signal) or _wider_trigger(session, row, signal)


def _stricter_guard(workspace: Workspace, row: Row) -> Proposal | None:
    old = row.data.get("guard")
    guard = guard_fields("deny", old["commands"], old["paths"]) if old else guards.draft(row.text, "deny")
    if not guard or (old and old["mode"] == "deny"):
        return None
    summary = f"Guard {row.id}: {guards.described(guard)}"
    proposal = _change(workspace, row, "guard", {"guard": guard}, summary, _IGNORED)
    proposal.guard = guard
    return proposal


def _core_rule(workspace: Workspace, row: Row) -> Proposal | None:
    if row.kind != "instinct" or row.weight >= CEILING:
        return None
    fields = {"confidence": CEILING, **stated_now(workspace.index, row.id)}
    why = "Its guard did not prevent that." if row.data.get("guard") else "No guard can state it."
    return _change(workspace, row, "core", fields, f"Make {row.id} a core rule", f"{_IGNORED} {why}")


def _stable_place(workspace: Workspace, row: Row, signal: Signal) -> Proposal | None:
    if row.stable_until > clock.now() or (row.weight >= APPROVED and not row.stable_until):
        return None
    fields = {"confidence": max(APPROVED, row.weight), "origin": signal.origin}
    fields |= stated_now(workspace.index, row.id)
    return _change(workspace, row, "stable", fields, f"Show {row.id} in every session", _MISSED)


def _wider_trigger(session: Session, row: Row, signal: Signal) -> Proposal | None:
    """By the words of the request that came before the correction."""
    if not row.cue:  # it applies always
        return None
    others = (said.message for said in reversed(session.said) if said.key != signal.message)
    request = next((message.text for message in others if (message.time or 0) <= signal.time), "")
    known = gist(f"{row.cue} {row.text}")
    if not (new := list(dict.fromkeys(word for word in words(request[:300]) if gist(word) - known))):
        return None
    trigger = f"{row.cue}, or working on {' '.join(new[:_MOST_TRIGGER_WORDS])}"
    summary = f'Widen the trigger of {row.id} to "{trigger}"'
    return _change(session.workspace, row, "trigger", {"trigger": trigger}, summary, _MISSED)


def _change(
    workspace: Workspace, row: Row, kind: str, fields: Mapping[str, object], summary: str, reason: str
) -> Proposal:
    text = parse(workspace.store.read(row.path)).with_fields(fields).text
    return offers.of_files(
        workspace, kind, {row.path: text}, key=f"{row.path} {summary}", summary=summary, reason=reason
    )
