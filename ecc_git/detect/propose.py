"""From sessions and reported signals to proposals."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from ecc_git.detect import signals, sources
from ecc_git.detect.sayings import Saying, sayings
from ecc_git.proposals import inbox, unverified
from ecc_git.proposals.assess import assess
from ecc_git.proposals.proposal import Proposal, Signal
from ecc_git.proposals.scorer import add_signal, spent_marks
from ecc_git.sessions import checkouts
from ecc_git.sessions.transcript import read_events
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

_SPENT = "dropped: it was learned, reverted or rejected before"


class Intake:
    """One batch of signals on its way into the inbox."""

    def __init__(self, store: Store, proposals: dict[str, Proposal], dry_run: bool) -> None:
        self.store = store
        self.proposals = proposals
        self.dry_run = dry_run
        self.spent = spent_marks(store)
        self.decided = unverified.decided(store)
        self.heard: list[signals.Heard] = []
        self.taken: list[tuple[Signal, Proposal | None]] = []

    def read(self, source: sources.Source, since: float | None = None) -> None:
        said = sayings(read_events(source.transcript.path), source.transcript.host)
        recent = [saying for saying in said if since is None or (saying.message.time or since) >= since]
        self.hear(Workspace(self.store, source.project), recent)

    def hear(self, workspace: Workspace, said: list[Saying]) -> None:
        for proposal in self.proposals.values():
            for signal in proposal.signals:
                if signal.origin == "agent" and proposal.project["id"] == workspace.project.id:
                    signals.verify(signal, said)
        heard = signals.listen(said)
        self.heard += heard
        self.add(workspace, [signal for item in heard for signal in item.signals])

    def add(self, workspace: Workspace, found: list[Signal]) -> None:
        if found and not self.dry_run:
            checkouts.remember(self.store.root, workspace.project)
        for signal in found:
            told = any(unverified.told_of(report, signal) for report in self.decided)
            fresh = self.spent.isdisjoint(signal.marks) and not told
            self.taken.append((signal, add_signal(self.proposals, workspace, signal) if fresh else None))

    def offer(self, proposal: Proposal) -> bool:
        """One from `offers`. False if it was decided before. A reviewer's rewording of it stays."""
        if not self.spent.isdisjoint(proposal.marks):
            return False
        earlier = self.proposals.get(proposal.id, proposal)
        proposal.updated = earlier.updated
        self.proposals[proposal.id] = kept = earlier if earlier.edited else proposal
        self.taken.append((kept.signals[0], kept))
        return True

    @property
    def offered(self) -> list[Proposal]:
        """The proposals that this batch is about."""
        taken = {proposal.id for _, proposal in self.taken if proposal}
        about = (p for p in self.proposals.values() if taken & {p.id, *p.change.get("members", ())})
        return inbox.in_review_order([proposal for proposal in about if not proposal.held])

    @property
    def dropped(self) -> list[dict[str, str]]:
        return [{"rule": s.rule, "reason": _verdict(p)} for s, p in self.taken if not p or p.held]

    def explanation(self) -> list[dict[str, Any]]:
        verdicts = {id(signal): _verdict(proposal) for signal, proposal in self.taken}
        return [
            {
                "text": item.saying.message.text,
                "kind": item.reading.kind,
                "reason": item.reading.reason,
                "outcomes": [
                    {"rule": signal.rule, "verdict": verdicts[id(signal)]} for signal in item.signals
                ],
                "line": item.saying.message.line,
                "session": item.saying.message.session,
            }
            for item in self.heard
        ]


@contextmanager
def intake(store: Store, dry_run: bool = False) -> Iterator[Intake]:
    with nullcontext(inbox.load(store)) if dry_run else inbox.editing(store) as proposals:
        batch = Intake(store, proposals, dry_run)
        try:
            yield batch
        finally:
            assess(store, proposals)


def from_sessions(store: Store, chosen: list[sources.Source], since: float | None, dry_run: bool) -> Intake:
    with intake(store, dry_run) as batch:
        for source in store.progress(chosen, "Reading sessions"):
            batch.read(source, since)
    return batch


def from_report(workspace: Workspace, report: dict[str, Any], dry_run: bool = False) -> Intake:
    session = report.get("session") or sources.current_session()
    said = sources.typed_in(workspace, session, or_recent=not report.get("session"))
    found = signals.reported(report["signals"], session, said, "agent")
    with intake(workspace.store, dry_run) as batch:
        batch.add(workspace, found)
    return batch


def _verdict(proposal: Proposal | None) -> str:
    if proposal is None:
        return _SPENT
    return f"held back: {proposal.held}" if proposal.held else f"proposed as {proposal.id}"
