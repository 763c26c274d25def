"""The one scorer: signals of every detector add up to proposals."""

from ecc_git import clock
from ecc_git.detect.cues import describe_rule
from ecc_git.detect.signals import OFFLINE
from ecc_git.locations import GLOBAL
from ecc_git.memory.fact import id_for
from ecc_git.proposals.proposal import Proposal, Signal
from ecc_git.store import history
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, read_advice, same_advice, situated
from ecc_git.text.digest import digest


def spent_marks(store: Store) -> set[str]:
    """What was said and has been learned, reverted or rejected."""
    rejected = {mark for row in store.index.of_kind("declined") for mark in row.data["signals"]}
    return rejected | history.learned_signals(store)


def add_signal(proposals: dict[str, Proposal], workspace: Workspace, signal: Signal) -> Proposal:
    """Put a signal into the proposal that it is about, or into a new one."""
    proposal = _home_of(signal, list(proposals.values()), workspace)
    if proposal is None:
        name = digest(workspace.project.id, signal.rule, signal.marks[0], length=8)
        proposal = proposals[name] = Proposal(name, workspace.project.state(), "", "", "", "", 0)
    twins = [other for other in proposal.signals if other.is_same_saying(signal)]
    if not any(other.detector == signal.detector and other.points >= signal.points for other in twins):
        signal.message = twins[0].message if twins else signal.message
        proposal.signals.append(signal)
        proposal.updated = clock.now()
        _word(proposal)
    return proposal


def _home_of(signal: Signal, proposals: list[Proposal], workspace: Workspace) -> Proposal | None:
    scopes = workspace.scopes
    heard = [(p, other) for p in proposals for other in p.signals if other.is_same_saying(signal)]
    if again := next((p for p, other in heard if other.rule == signal.rule), None):
        return again
    near = [p for p in proposals if p.scope_id in scopes and p.signals and not p.change.get("fixed")]
    advice = situated(signal.rule, signal.hints.get("trigger", ""))
    if signal.hints.get("target") == "fact":  # one word more makes another fact
        near = [p for p in near if id_for(p.rule) == id_for(signal.rule)]
    else:
        near = [p for p in near if p.hint("target") != "fact"]
    if alike := next((p for p in near if p.rule == signal.rule or same_advice(p.advice, advice)), None):
        return alike
    # Two detectors word one sentence differently. One detector's two rules from it are two rules.
    reported = {p.id for p, other in heard if other.detector == signal.detector}
    return next((p for p, other in heard if p.id not in reported and retells(signal, other)), None)


def retells(first: Signal, second: Signal) -> bool:
    """Whether an agent's signal and the offline one are about the same words of a sentence."""
    offline, told = (first, second) if first.detector == OFFLINE else (second, first)
    subject = read_advice(offline.rule).terms
    shared = subject & (read_advice(told.rule).terms | read_advice(told.quote).terms)
    return 2 * len(shared) >= len(subject) and not contradicts(offline.rule, told.rule)


def _word(proposal: Proposal) -> None:
    """Take the wording of the best signal. An agent or model has read the whole conversation."""
    if proposal.edited:
        return
    best = max(proposal.signals, key=lambda s: (s.detector != OFFLINE, s.points, len(s.rule)))
    hints = {key: value for signal in [*proposal.signals, best] for key, value in signal.hints.items()}
    facets = describe_rule(best.rule, best.quote)
    proposal.rule = best.rule
    proposal.trigger = hints.get("trigger", facets.trigger)
    proposal.domain = hints.get("domain", facets.domain)
    proposal.scope = GLOBAL if proposal.project["id"] == GLOBAL else hints.get("scope", facets.scope)
