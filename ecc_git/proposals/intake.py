"""Taking a batch of signals, or of the tool's own proposals, into the inbox.

An agent's report may be decided on before its quote is verified. It then lacks the marks of the prompt that
it quotes, so it is kept on this machine, and that prompt is later recognised by its words and its time.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext

import msgspec

from ecc_git.core import files
from ecc_git.proposals import inbox
from ecc_git.proposals.assess import assess
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.scorer import Scorer, retells, spent_marks
from ecc_git.proposals.signal import Signal
from ecc_git.sessions import checkouts
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.quotes import plain

_STATE = "unverified.json"
_MOST_KEPT = 500

Taken = tuple[Signal, Proposal | None]  # a signal, and the proposal that took it in


def remember(store: Store, settled: Iterable[Proposal]) -> None:
    """Keep the unverified signals of these proposals. Call this with the inbox locked."""
    reports = (s for proposal in settled for s in proposal.signals if s.origin == "agent" and s.quote)
    if new := list(reports):
        kept = [*decided(store), *new][-_MOST_KEPT:]
        files.write_state(store.local(_STATE), {"signals": msgspec.to_builtins(kept)})


def decided(store: Store) -> list[Signal]:
    try:
        return msgspec.convert(files.read_state(store.local(_STATE)).get("signals", []), list[Signal])
    except msgspec.ValidationError:
        return []  # at worst, a report that was decided on is proposed once more


def quotes_message_of(report: Signal, signal: Signal) -> bool:
    """Tell whether the report quoted the signal's prompt. A later prompt counts as saying it anew."""
    if signal.time > report.time or report.session not in ("", signal.session):
        return False
    shorter, longer = sorted((plain(report.quote), plain(signal.quote)), key=len)
    return shorter in longer and retells(signal, report)


class Intake:
    def __init__(self, store: Store, proposals: dict[str, Proposal], dry_run: bool) -> None:
        self.store = store
        self.proposals = proposals
        self.dry_run = dry_run
        self.spent = spent_marks(store)
        self.taken: list[Taken] = []
        self._decided = decided(store)
        self._scorer = Scorer(proposals)
        self._remembered: set[str] = set()

    def is_fresh(self, signal: Signal) -> bool:
        """Tell whether the person has yet to decide on the words that the signal quotes."""
        was_reported = any(quotes_message_of(report, signal) for report in self._decided)
        return self.spent.isdisjoint(signal.marks) and not was_reported

    def add(self, workspace: Workspace, signals: list[Signal]) -> None:
        """Take in the signals of one lesson."""
        if not self.dry_run and workspace.project.root not in self._remembered:
            checkouts.remember(self.store.root, workspace.project)
            self._remembered.add(workspace.project.root)
        fresh = [signal for signal in signals if self.is_fresh(signal)]
        proposal = self._scorer.add(workspace, fresh) if fresh else None
        self.taken += [(signal, proposal if signal in fresh else None) for signal in signals]

    def absorb(self, counted: list[Signal], is_absorbed: Callable[[Signal], bool]) -> None:
        """Move the cues' signals for the same sentences into the recurring request that was just added."""
        if counted and (home := self.taken[-1][1]):
            moved = self._scorer.absorb(home, counted, is_absorbed)
            self.taken = [(s, home if p and p.id in moved else p) for s, p in self.taken]

    def offer(self, proposal: Proposal) -> bool:
        """Take in a proposal from `offers`, unless it was decided before. A reviewer's rewording stays."""
        if not self.spent.isdisjoint(proposal.marks):
            return False
        earlier = self.proposals.get(proposal.id, proposal)
        proposal.updated = earlier.updated
        self.proposals[proposal.id] = kept = earlier if earlier.edited else proposal
        self.taken.append((kept.signals[0], kept))
        return True

    @property
    def offered(self) -> list[Proposal]:
        """Return the proposals of this batch that await review, best first."""
        taken = {proposal.id for _, proposal in self.taken if proposal}
        return inbox.best_first(p for p in self.proposals.values() if p.id in taken and not p.hold)


@contextmanager
def intake(store: Store, dry_run: bool = False, assess_all: bool = True) -> Iterator[Intake]:
    """Open a batch. At its end, assess all proposals, or else only those that it touched."""
    with nullcontext(inbox.load(store)) if dry_run else inbox.editing(store) as proposals:
        batch = Intake(store, proposals, dry_run)
        try:
            yield batch
        finally:
            touched = {p.id: p for _, p in batch.taken if p and p.id in proposals}
            assess(store, proposals if assess_all else touched)


def outcome(proposal: Proposal | None) -> str:
    """Say what became of a signal, given the proposal that took it in."""
    if proposal is None:
        return "dropped: it was learned, reverted or rejected before"
    return f"held back: {proposal.held}" if proposal.hold else f"proposed as {proposal.id}"


def dropped(taken: Iterable[Taken]) -> list[dict[str, str | None]]:
    """List the lessons that did not reach review, each once, with the reason."""
    left = {
        (signal.rule, outcome(proposal)): proposal.id if proposal else None
        for signal, proposal in taken
        if not proposal or proposal.hold
    }
    return [{"id": name, "rule": rule, "reason": reason} for (rule, reason), name in left.items()]
