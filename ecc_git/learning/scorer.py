"""The one scorer: signals of every detector add up to proposals."""

from ecc_git import clock
from ecc_git.learning.detect import describe_rule
from ecc_git.learning.proposal import Proposal, Signal
from ecc_git.learning.signals import OFFLINE
from ecc_git.locations import GLOBAL
from ecc_git.store import history
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import same_advice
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
    if alike := next((p for p in near if same_advice(p.rule, signal.rule)), None):
        return alike
    # Two detectors word one sentence differently. One detector's two rules from it are two rules.
    reported = {p.id for p, other in heard if other.detector == signal.detector}
    return next((p for p, _ in heard if p.id not in reported), None)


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
