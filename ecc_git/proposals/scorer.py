"""Adding up the signals of every detector into proposals, one for each lesson."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.memory.fact import id_for
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Detector, Relation, Signal
from ecc_git.store import history
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, read_advice, same_advice, situated
from ecc_git.text.digest import digest


def spent_marks(store: Store) -> set[str]:
    """Return the marks of everything that was said and has since been learned, reverted or rejected."""
    rejected = {mark for row in store.index.of_kind("declined") for mark in row.data["signals"]}
    return rejected | history.learned_signals(store).keys()


class Scorer:
    def __init__(self, proposals: dict[str, Proposal]) -> None:
        self.proposals = proposals
        self._ids_by_mark: dict[str, dict[str, None]] = defaultdict(dict)
        for proposal in proposals.values():
            self._index(proposal, proposal.marks)

    def add(self, workspace: Workspace, signals: list[Signal]) -> Proposal:
        """Put the signals of one lesson into the proposal that they are about, or into a new proposal."""
        first = signals[0]
        proposal = self._linked(first) or self._home_of(signals, workspace)
        if proposal is None:
            name = digest(workspace.project.id, first.rule, first.marks[0], length=8)
            proposal = self.proposals[name] = Proposal(name, workspace.project.state())
        _align_wording(proposal, signals)
        for signal in signals:
            twins = [other for other in proposal.signals if other.shares_a_mark(signal)]
            if not any(_outweighs(other, signal) for other in twins):
                signal.message = twins[0].message if twins else signal.message
                proposal.signals.append(signal)
                proposal.updated = clock.now()
                self._index(proposal, signal.marks)
        _take_best_wording(proposal)
        return proposal

    def absorb(
        self, home: Proposal, counted: list[Signal], is_absorbed: Callable[[Signal], bool]
    ) -> set[str]:
        """Move into `home` the proposals that only quote counted sentences, and return their ids."""
        marks = {mark for signal in counted for mark in signal.marks}
        holders = {p.id: p for signal in counted for p, _ in self._same_words(signal) if p.is_quoted}
        moved = set()
        for proposal in holders.values():
            said = [s for s in proposal.signals if s.detector is Detector.CUES and not s.is_echo]
            takeable = [s for s in said if is_absorbed(s) and not marks.isdisjoint(s.marks)]
            if proposal.hint("target") or (proposal is not home and len(takeable) < len(proposal.counted)):
                continue
            for signal in takeable:
                signal.rule, signal.stands_alone = counted[0].rule, counted[0].stands_alone
            if proposal is not home:
                home.signals += self.proposals.pop(proposal.id).signals
                self._index(home, proposal.marks)
                moved.add(proposal.id)
        _take_best_wording(home)
        return moved

    def _index(self, proposal: Proposal, marks: Iterable[str]) -> None:
        for mark in marks:
            self._ids_by_mark[mark][proposal.id] = None

    def _linked(self, signal: Signal) -> Proposal | None:
        link = signal.link
        if link and link.kind == "proposal" and link.relation is not Relation.REVERSES:
            return self.proposals.get(link.name)
        return None

    def _same_words(self, signal: Signal) -> list[tuple[Proposal, Signal]]:
        """Return the signals that were drawn from the same sentence before, each with its proposal."""
        names = dict.fromkeys(name for mark in signal.marks for name in self._ids_by_mark.get(mark, ()))
        holders = (self.proposals[name] for name in names if name in self.proposals)
        return [(p, other) for p in holders for other in p.signals if other.shares_a_mark(signal)]

    def _home_of(self, signals: list[Signal], workspace: Workspace) -> Proposal | None:
        first = signals[0]
        overlaps = [(p, other, signal) for signal in signals for p, other in self._same_words(signal)]
        for proposal, other, _ in overlaps:
            # A sentence that is quoted whole holds one lesson, whereas a reader may draw two from it.
            if other.rule == first.rule or (first.is_quoted and other.detector == first.detector):
                return proposal
        if alike := self._near_copy(first, workspace):
            return alike
        own = {p.id for p, other, _ in overlaps if other.detector == first.detector}
        return next((p for p, other, signal in overlaps if p.id not in own and retells(signal, other)), None)

    def _near_copy(self, signal: Signal, workspace: Workspace) -> Proposal | None:
        scopes, is_fact = workspace.scopes, signal.hints.get("target") == "fact"
        opposite = signal.link.name if signal.link and signal.link.relation is Relation.REVERSES else None
        advice = situated(signal.rule, signal.hints.get("trigger", ""))
        for proposal in self.proposals.values():
            if proposal.fixed or proposal.scope_id not in scopes or proposal.id == opposite:
                continue
            if is_fact and id_for(proposal.rule) == id_for(signal.rule):  # one word more makes another fact
                return proposal
            is_same = not is_fact and (proposal.rule == signal.rule or same_advice(proposal.advice, advice))
            if is_same and proposal.hint("target") != "fact":
                return proposal
        return None


def retells(first: Signal, second: Signal) -> bool:
    """Tell whether two detectors' signals from one sentence are about the same words of that sentence."""
    quoted, told = (first, second) if first.is_quoted else (second, first)
    subject, retold = read_advice(quoted.rule).terms, read_advice(told.rule).terms
    shared = subject & (retold if told.is_quoted else retold | read_advice(told.quote).terms)
    return 2 * len(shared) >= len(subject) and not contradicts(quoted.rule, told.rule)


def _outweighs(known: Signal, new: Signal) -> bool:
    """Tell whether a new signal adds nothing to a known signal from the same words."""
    adds_link = new.link is not None and new.link != known.link
    is_stronger = known.detector == new.detector and known.points >= new.points
    return (is_stronger or new.detector is Detector.COUNT) and not adds_link


def _align_wording(proposal: Proposal, signals: list[Signal]) -> None:
    """Keep the waiting wording for a repeat, and replace it for a refinement or a new count."""
    first = signals[0]
    relation = first.link.relation if first.link and first.link.name == proposal.id else None
    worded = [signal for signal in proposal.signals if not signal.is_quoted]
    if relation is Relation.REPEATS and any(signal.lasting for signal in worded):
        for signal in signals:
            signal.rule = proposal.rule
            signal.hints.pop("trigger", None)
    elif relation:
        for signal in worded:
            signal.rule = first.rule
            signal.hints.pop("trigger", None)
    elif first.detector is Detector.COUNT:
        for signal in (signal for signal in proposal.signals if signal.detector is Detector.COUNT):
            signal.rule, signal.stands_alone = first.rule, first.stands_alone


def _take_best_wording(proposal: Proposal) -> None:
    """Word the proposal as its best signal does. An agent's or a model's wording beats a quoted sentence."""
    if proposal.edited:
        return
    best = max(
        proposal.signals,
        key=lambda s: (not s.is_quoted, not s.is_echo, s.stands_alone, s.points, len(s.rule)),
    )
    hints = {key: value for signal in [*proposal.signals, best] for key, value in signal.hints.items()}
    proposal.rule = best.rule
    proposal.trigger = hints.get("trigger", "")
    proposal.domain = hints.get("domain", best.likely_domain)
    proposal.scope = GLOBAL if proposal.project["id"] == GLOBAL else hints.get("scope", best.likely_scope)
