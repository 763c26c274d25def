"""The person had to repeat a stored lesson. What helps depends on whether the agent had been shown it."""

from ecc_git import clock
from ecc_git.index.reader import Row
from ecc_git.instincts.confidence import APPROVED, CEILING, CONFIRM
from ecc_git.learning import offers
from ecc_git.learning.assess import stored_neighbours
from ecc_git.learning.proposal import Proposal, Signal
from ecc_git.learning.propose import Intake
from ecc_git.learning.sessions import Session
from ecc_git.learning.sticking import guarding, outcomes
from ecc_git.learning.sticking.outcomes import Relapse
from ecc_git.learning.sticking.verdicts import is_own_word, verdicts
from ecc_git.records.document import parse
from ecc_git.records.guard import guard_fields
from ecc_git.store.evidence import stated_now
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import covers, gist
from ecc_git.text.tokens import words

_MOST_TRIGGER_WORDS = 4


def notice(batch: Intake, session: Session) -> None:
    workspace = session.workspace
    fresh = [signal for signal, proposal in batch.taken if proposal and signal.kind != "approval"]
    repeated = {(v.row.path, v.signal.message): v for v in verdicts(workspace, fresh) if v.event == CONFIRM}
    relapses = []
    for row, _, signal in repeated.values():
        relapses.append(Relapse(row.id, signal.time, was_shown := _was_shown(session, row, signal)))
        remedy = (
            _after_ignoring(workspace, row) if was_shown else _after_missing(session, row, signal, was_shown)
        )
        if remedy:
            batch.offer(remedy)
    for row, signal in _repeated_edits(workspace, fresh):
        # The host loads the file, or the hook supplies what the file lacks.
        relapses.append(Relapse(row.id, signal.time, True))
        if not row.topic and (remedy := _after_ignoring(workspace, row)):
            batch.offer(remedy)
    outcomes.note(session, [signal for signal, _ in batch.taken], relapses)


def _repeated_edits(workspace: Workspace, said: list[Signal]) -> list[tuple[Row, Signal]]:
    """An edit of a skill can only have been ignored where that skill was in use."""
    found = {}
    for signal in filter(is_own_word, said):
        active = {name.rpartition(":")[2] for name in signal.hints.get("active", "").split()}
        for row in stored_neighbours(workspace, signal.rule, ("edit",)):
            in_force = signal.time > (clock.parse(row.data["created"]) or 0) and row.topic in ("", *active)
            if in_force and "team" not in row.data and covers(row.text, signal.rule):
                found[row.path, signal.message] = row, signal
    return list(found.values())


def _was_shown(session: Session, row: Row, signal: Signal) -> bool | None:
    """Before the correction, whose own prompt may well have called the lesson up."""
    entries = session.entries
    prompts = [
        n
        for n, entry in enumerate(entries)
        if entry["event"] == "prompt" and signal.quote[:40] in " ".join(entry["text"].split())
    ]
    own = min(prompts, key=lambda n: abs(entries[n]["time"] - signal.time), default=None)
    before = (
        entries[:own] if own is not None else [entry for entry in entries if entry["time"] <= signal.time]
    )
    if any(row.id in entry.get("ids", ()) for entry in before):
        return True
    return False if any(entry["event"] in ("session_start", "prompt") for entry in before) else None


def _after_ignoring(workspace: Workspace, row: Row) -> Proposal | None:
    reason = "It was shown to the agent, and you had to say it again."
    guard = row.data.get("guard")
    fields = (
        guard_fields("deny", guard["commands"], guard["paths"]) if guard else guarding.draft(row.text, "deny")
    )
    if fields and not (guard and guard["mode"] == "deny"):
        proposal = _change(
            workspace,
            row,
            "guard",
            {"guard": fields},
            f"Guard {row.id}: {guarding.described(fields)}",
            reason,
        )
        proposal.change["guard"] = fields
        return proposal
    if row.kind != "instinct" or row.weight >= CEILING:
        return None
    core = {"confidence": CEILING, **stated_now(workspace.index, row.id)}
    return _change(
        workspace, row, "core", core, f"Make {row.id} a core rule", f"{reason} No guard can state it."
    )


def _after_missing(session: Session, row: Row, signal: Signal, was_shown: bool | None) -> Proposal | None:
    workspace, reason = session.workspace, "You had to say it again, and the agent had not been shown it."
    if was_shown is None:
        return None
    if row.stable_until <= clock.now() and (row.weight < APPROVED or row.stable_until):
        stable = {
            "confidence": max(APPROVED, row.weight),
            "origin": signal.origin,
            **stated_now(workspace.index, row.id),
        }
        return _change(workspace, row, "stable", stable, f"Show {row.id} in every session", reason)
    earlier = [
        s.message.text
        for s in session.said
        if s.key != signal.message and (s.message.time or 0) <= signal.time
    ]
    known = gist(f"{row.cue} {row.text}")
    new = (
        list(dict.fromkeys(word for word in words(earlier[-1][:300]) if gist(word) - known))
        if earlier
        else []
    )
    if not new:
        return None
    trigger = f"{row.cue}, or working on {' '.join(new[:_MOST_TRIGGER_WORDS])}"
    return _change(
        workspace,
        row,
        "trigger",
        {"trigger": trigger},
        f'Widen the trigger of {row.id} to "{trigger}"',
        reason,
    )


def _change(
    workspace: Workspace, row: Row, kind: str, fields: dict[str, object], summary: str, reason: str
) -> Proposal:
    text = parse(workspace.store.read(row.path)).with_fields(fields).text
    return offers.of_files(
        workspace, kind, {row.path: text}, key=f"{row.path} {summary}", summary=summary, reason=reason
    )
