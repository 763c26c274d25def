"""Adding up a batch of signals to proposals, one for each lesson, and taking these into the inbox.

An agent's report may be decided on before its quote is verified. It then lacks the marks of the prompt that
it quotes, so it is kept on this machine, and that prompt is later recognised by its words and its time.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache

import msgspec

from ecc_git.core import clock, files
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.memory.fact import id_for
from ecc_git.proposals import inbox
from ecc_git.proposals.assess import assess
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Detector, Relation, Signal
from ecc_git.sessions import checkouts
from ecc_git.store import history
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, read_advice, same_advice, situated
from ecc_git.text.choices import FILLER
from ecc_git.text.digest import digest
from ecc_git.text.everyday import is_everyday
from ecc_git.text.quotes import plain

_STATE = "unverified.json"
_MOST_KEPT = 500

Taken = tuple[Signal, Proposal | None]  # a signal, and the proposal that took it in


def spent_marks(store: Store) -> set[str]:
    """Return the marks of everything that was said and has since been learned, reverted or rejected."""
    rejected = {mark for row in store.index.of_kind("declined") for mark in row.data["signals"]}
    return rejected | history.learned_signals(store).keys()


def remember(store: Store, settled: Iterable[Proposal]) -> None:
    """Keep the unverified signals of these proposals. Call this with the inbox locked."""
    if new := [s for proposal in settled for s in proposal.signals if s.origin == "agent" and s.quote]:
        kept = [*decided(store), *new][-_MOST_KEPT:]
        files.write_state(store.local(_STATE), {"signals": msgspec.to_builtins(kept)})


def decided(store: Store) -> list[Signal]:
    try:
        return msgspec.convert(files.read_state(store.local(_STATE)).get("signals", []), list[Signal])
    except msgspec.ValidationError:
        return []  # at worst, a report that was decided on is proposed once more


def _quotes_prompt_of(report: Signal, signal: Signal) -> bool:
    """Tell whether the report quoted the signal's prompt. A later prompt counts as saying it anew."""
    if signal.time > report.time or report.session not in ("", signal.session):
        return False
    shorter, longer = sorted((plain(report.quote), plain(signal.quote)), key=len)
    return shorter in longer and _retells(signal, report)


class Intake:
    def __init__(self, store: Store, proposals: dict[str, Proposal], dry_run: bool) -> None:
        self.store = store
        self.proposals = proposals
        self.dry_run = dry_run
        self.spent = spent_marks(store)
        self.taken: list[Taken] = []
        self._decided = decided(store)
        self._remembered: set[str] = set()
        self._ids_by_mark: dict[str, dict[str, None]] = defaultdict(dict)
        for proposal in proposals.values():
            self._index(proposal, proposal.marks)

    def is_fresh(self, signal: Signal) -> bool:
        """Tell whether the person has yet to decide on the words that the signal quotes."""
        was_reported = any(_quotes_prompt_of(report, signal) for report in self._decided)
        return self.spent.isdisjoint(signal.marks) and not was_reported

    def add(self, workspace: Workspace, signals: list[Signal]) -> None:
        """Take in the signals of one lesson."""
        if not self.dry_run and workspace.project.root not in self._remembered:
            checkouts.remember(self.store.root, workspace.project)
            self._remembered.add(workspace.project.root)
        fresh = [signal for signal in signals if self.is_fresh(signal)]
        proposal = self._score(workspace, fresh) if fresh else None
        self.taken += [(signal, proposal if signal in fresh else None) for signal in signals]

    def absorb(self, counted: list[Signal], is_absorbed: Callable[[Signal], bool]) -> None:
        """Move the cues' signals for the same sentences into the recurring request that was just added."""
        if not counted or not (home := self.taken[-1][1]):
            return
        marks = {mark for signal in counted for mark in signal.marks}
        holders = {p.id: p for signal in counted for p, _ in self._same_words(signal) if p.is_quoted}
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
                self.taken = [(s, home if p and p.id == proposal.id else p) for s, p in self.taken]
        _take_best_wording(home)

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

    def _score(self, workspace: Workspace, signals: list[Signal]) -> Proposal:
        """Put the signals of one lesson into the proposal that they are about, or into a new proposal."""
        proposal = self._home_of(signals, workspace)
        if proposal is None:
            name = digest(workspace.project.id, signals[0].rule, signals[0].marks[0], length=8)
            proposal = self.proposals[name] = Proposal(name, workspace.project.state())
        _align_wording(proposal, signals)
        for signal in signals:
            marks = set(signal.marks)
            twins = [other for other in proposal.signals if not marks.isdisjoint(other.marks)]
            for twin in twins if signal.is_own_word else ():
                if twin.source:  # these very words have turned out to be the person's
                    twin.origin, twin.source = signal.origin, ""
                if marks > set(twin.marks) and twin.quote == signal.quote:  # the transcript has caught up
                    twin.marks = list(signal.marks)
                    self._index(proposal, twin.marks)
            if signal.source and any(twin.is_own_word for twin in twins):
                continue
            if not any(_outweighs(other, signal) for other in twins):
                signal.message = twins[0].message if twins else signal.message
                proposal.signals.append(signal)
                proposal.updated = clock.now()
                self._index(proposal, signal.marks)
        _take_best_wording(proposal)
        return proposal

    def _index(self, proposal: Proposal, marks: Iterable[str]) -> None:
        for mark in marks:
            self._ids_by_mark[mark][proposal.id] = None

    def _same_words(self, signal: Signal) -> list[tuple[Proposal, Signal]]:
        """Return the signals that were drawn from the same sentence before, each with its proposal."""
        names = dict.fromkeys(name for mark in signal.marks for name in self._ids_by_mark.get(mark, ()))
        holders = (self.proposals[name] for name in names if name in self.proposals)
        return [(p, other) for p in holders for other in p.signals if other.shares_a_mark(signal)]

    def _home_of(self, signals: list[Signal], workspace: Workspace) -> Proposal | None:
        first, link = signals[0], signals[0].link
        continues = link and link.kind == "proposal" and link.relation is not Relation.REVERSES
        if link and continues and link.name in self.proposals:
            return self.proposals[link.name]
        overlaps = [(p, other, signal) for signal in signals for p, other in self._same_words(signal)]
        for proposal, other, _ in overlaps:
            # A sentence that is quoted whole holds one lesson, whereas a reader may draw two from it.
            if other.rule == first.rule or (first.is_quoted and other.detector == first.detector):
                return proposal
        if alike := self._near_copy(first, workspace):
            return alike
        own = {p.id for p, other, _ in overlaps if other.detector == first.detector}
        return next((p for p, other, signal in overlaps if p.id not in own and _retells(signal, other)), None)

    def _near_copy(self, signal: Signal, workspace: Workspace) -> Proposal | None:
        scopes, is_fact = workspace.scopes, signal.hints.get("target") == "fact"
        opposite = signal.link.name if signal.link and signal.link.relation is Relation.REVERSES else None
        trigger = signal.hints.get("trigger", "")
        advice, (terms, rare) = situated(signal.rule, trigger), _terms_and_rare(signal.rule, trigger)
        for proposal in self.proposals.values():
            if not is_fact and proposal.rule != signal.rule:
                # Of two near copies, one has all the rare words of the other. That is far quicker to test.
                its_terms, its_rare = _terms_and_rare(proposal.rule, proposal.trigger)
                if not (rare <= its_terms or its_rare <= terms):
                    continue
            if proposal.fixed or proposal.scope_id not in scopes or proposal.id == opposite:
                continue
            if is_fact and _fact_id(proposal.rule) == _fact_id(signal.rule):  # one word more is another fact
                return proposal
            is_same = not is_fact and (proposal.rule == signal.rule or same_advice(proposal.advice, advice))
            if is_same and proposal.hint("target") != "fact":
                return proposal
        return None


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


_fact_id = lru_cache(maxsize=65536)(id_for)


@lru_cache(maxsize=65536)
def _terms_and_rare(rule: str, trigger: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return the terms of a lesson, and those of them that are not everyday words."""
    terms = read_advice(situated(rule, trigger)).terms
    return terms, frozenset(term for term in terms - FILLER if not is_everyday(term))


def _retells(first: Signal, second: Signal) -> bool:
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
    own = [signal for signal in proposal.signals if not (signal.source or signal.is_echo)]
    best = max(
        own if own and proposal.sources else proposal.signals,
        key=lambda s: (not s.is_quoted, not s.is_echo, s.stands_alone, s.points, len(s.rule)),
    )
    hints = {key: value for signal in [*proposal.signals, best] for key, value in signal.hints.items()}
    proposal.rule = best.rule
    proposal.trigger = hints.get("trigger", "")
    proposal.domain = hints.get("domain", best.likely_domain)
    proposal.scope = GLOBAL if proposal.project["id"] == GLOBAL else hints.get("scope", best.likely_scope)
