"""Waiting proposals that contradict each other."""

from collections.abc import Iterator

from ecc_git.proposals.proposal import Hold, Proposal
from ecc_git.proposals.signal import Relation
from ecc_git.text.advice import contradicts, possible_contradictions

_EXPLICITNESS = {"rule": 2, "pattern": 1, "correction": 1, "approval": 0}


def settle(proposals: list[Proposal]) -> None:
    """Let the stronger of two opposite proposals overrule the other, or else ask the person."""
    offered = {proposal.id for proposal in proposals if not proposal.hold}
    for first, second in _opposed(proposals):
        if offered & {first.id, second.id}:
            _resolve(first, second, offered)


def _opposed(proposals: list[Proposal]) -> Iterator[tuple[Proposal, Proposal]]:
    places = {proposal.id: place for place, proposal in enumerate(proposals)}
    reversals = set()
    for place, proposal in enumerate(proposals):
        for link in proposal.links:
            if link.kind == "proposal" and link.relation is Relation.REVERSES and link.name in places:
                reversals.add((min(place, places[link.name]), max(place, places[link.name])))
    for one, other in sorted({*reversals, *possible_contradictions([p.advice for p in proposals])}):
        first, second = proposals[one], proposals[other]
        share_a_place = first.project["id"] == second.project["id"] or first.scope_id == second.scope_id
        if (one, other) in reversals or (share_a_place and contradicts(first.advice, second.advice)):
            yield first, second


def _strength(proposal: Proposal) -> tuple[float, int, bool, int]:
    """Recency counts first, then explicitness, then repetition, then the score."""
    signals = [signal for signal in proposal.counted if not signal.is_echo] or proposal.counted
    explicitness = max(_EXPLICITNESS[signal.kind] for signal in signals)
    return max(signal.time for signal in signals), explicitness, len(signals) >= 3, proposal.score


def _resolve(first: Proposal, second: Proposal, offered: set[str]) -> None:
    loser, winner = sorted((first, second), key=_strength)
    winner.rivals.append(loser.id)
    # What a reader reported always reaches review, and an agent's unverified word never silences the person.
    may_be_overruled = loser.id not in offered or (loser.is_quoted and winner.origin != "agent")
    if may_be_overruled and winner.id in offered and _strength(loser) != _strength(winner):
        if loser.id in offered:
            loser.hold, loser.held = Hold.OVERRULED, f'overruled by "{winner.rule}"'
        return
    loser.rivals.append(winner.id)
    for proposal, other in ((loser, winner), (winner, loser)):
        if not proposal.supersedes:  # that question says what applying it would remove
            proposal.question = f'The opposite was said too: "{other.rule}" Which holds?'
