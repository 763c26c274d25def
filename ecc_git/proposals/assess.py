"""Deciding which proposals are offered for review, which are held back, and which raise a question."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.memory import likeness
from ecc_git.kinds.memory.statements import why_passing
from ecc_git.kinds.memory.storage import Facts
from ecc_git.proposals import guards, known
from ecc_git.proposals.proposal import Hold, Proposal
from ecc_git.proposals.router import Router
from ecc_git.proposals.signal import Detector, Relation
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, possible_contradictions, read_advice
from ecc_git.text.phrases import comparable

_LEAST_SCORE = 2
_HERE = re.compile(r"\b(here|in this case|this one)\b|这里|这种情况", re.IGNORECASE)
_EVERYWHERE = re.compile(
    r"\b(always|never|ever|every\w*|from now on|we)\b|总是|永远|以后|一律|始终", re.IGNORECASE
)

_EXPLICITNESS = {"rule": 2, "pattern": 1, "correction": 1, "approval": 0}


def assess(store: Store, proposals: dict[str, Proposal]) -> None:
    """Judge every proposal afresh, against the store and against the others."""
    spoken = [proposal for proposal in proposals.values() if not proposal.fixed]
    by_worktree = {proposal.project["worktree"]: proposal for proposal in spoken}
    routers = {worktree: Router(Workspace(store, p.home)) for worktree, p in by_worktree.items()}
    for proposal in spoken:
        assess_alone(routers[proposal.project["worktree"]], proposal)
    lessons = [proposal for proposal in spoken if proposal.kind != "fact"]
    offered = {proposal.id for proposal in lessons if not proposal.hold}
    for first, second in _opposed(lessons):
        if offered & {first.id, second.id}:
            _resolve(first, second, offered)
    _flag_overlaps([proposal for proposal in proposals.values() if not proposal.hold])


def assess_alone(router: Router, proposal: Proposal) -> None:
    """Judge one proposal against the store, as if no other proposal were waiting."""
    proposal.hold, proposal.held, proposal.question, proposal.must_answer = None, "", "", False
    proposal.rivals, proposal.supersedes = [], []
    too_weak = _weakness(proposal)
    if not too_weak:
        _route(router, proposal)
        _ask_about_wording(proposal)
    if not too_weak or proposal.links:
        known.compare_with_lessons(router.workspace, proposal)
    if too_weak and not proposal.hold:
        proposal.hold, proposal.held = too_weak
    if proposal.kind == "fact" and not proposal.hold:
        _compare_with_facts(router.workspace, proposal)
    if not proposal.hold and not proposal.needs_answer:
        _ask_about_reach(proposal)


def _weakness(proposal: Proposal) -> tuple[Hold, str] | None:
    if proposal.edited:
        return None
    if proposal.score < _LEAST_SCORE:
        return Hold.LOW_SCORE, f"it scores {proposal.score}, and needs {_LEAST_SCORE}"
    said = [signal for signal in proposal.signals if not signal.is_echo]
    if len({signal.message for signal in said}) < 2 and not any(signal.lasting for signal in said):
        return Hold.SAID_ONCE, "said once, and not as a general rule"
    return None


def _route(router: Router, proposal: Proposal) -> None:
    """Choose the target and the guard. Only a new signal moves the target, so a review stays valid."""
    if proposal.routing.signals != len(proposal.signals) and not proposal.routing.chosen_by_reviewer:
        router.route(proposal)
        proposal.routing.signals = len(proposal.signals)
    mode = proposal.hint("guard") or "warn"
    guardable = mode != "none" and proposal.kind in ("instinct", "edit") and not proposal.skill
    proposal.guard = guards.draft(proposal.advice, mode) if guardable else None
    if proposal.routing.known and not proposal.routing.chosen_by_reviewer:
        proposal.hold, proposal.held = Hold.KNOWN, proposal.routing.known
    proposal.question = proposal.routing.doubt


def _ask_about_wording(proposal: Proposal) -> None:
    if proposal.needs_rewording:
        proposal.question = (
            "This sentence is unclear without its conversation. How should it read (--action)?"
        )
        proposal.must_answer = True
    elif proposal.is_only_counted:
        how_often = "This was said again and again." if proposal.sources else "You keep saying this."
        proposal.question = f"{how_often} Should the agent do it without being asked?"
    elif not (proposal.edited or proposal.question or proposal.kind == "fact"):
        said, advice = [s for s in proposal.signals if not s.is_echo], read_advice(proposal.rule)
        if all(_HERE.search(signal.quote) and not _EVERYWHERE.search(signal.quote) for signal in said):
            proposal.question = 'It was said of "here". Does it hold in general?'
        elif advice.unwanted and not advice.wanted and all(signal.kind == "correction" for signal in said):
            proposal.question = "No alternative was stated. What should be done instead (--action)?"


def _ask_about_reach(proposal: Proposal) -> None:
    """Ask before a lesson about a folder outside git, which has no project, is kept for every project."""
    if proposal.project["id"] == GLOBAL and proposal.hint("scope") == "project":
        proposal.question = (
            "This was said of one folder, which is no git repository. Should it hold in every project?"
        )
        proposal.must_answer = True


def _flag_overlaps(proposals: list[Proposal]) -> None:
    by_place = defaultdict(list)
    for proposal in proposals:
        if edit := proposal.edit:
            by_place[edit.file, comparable(edit.replaces or edit.section)].append((proposal.id, edit))
    for edits in by_place.values():
        for name, edit in edits:
            edit.overlaps = [other for other, _ in edits if other != name]


def _compare_with_facts(workspace: Workspace, proposal: Proposal) -> None:
    """Hold back a fact that is stored or will not last, and ask about the facts that it would replace."""
    facts = Facts(workspace, proposal.scope_id)
    is_reported = any(signal.detector in (Detector.AGENT, Detector.MODEL) for signal in proposal.signals)
    passing = "" if proposal.edited else why_passing(proposal.rule)
    if stored := facts.duplicate(proposal.rule):
        known.hold_as_known(proposal, stored.id)
    elif known.was_known(proposal):
        proposal.hold, proposal.held = Hold.TAKEN_BACK, "said before the fact was forgotten"
    elif passing and not is_reported:
        proposal.hold, proposal.held = Hold.PASSING, f"passing state: {passing}"
    elif proposal.must_answer:
        return
    elif rivals := likeness.rivals(workspace, proposal.rule, facts.scopes):
        verb = "contradicts" if likeness.Relation.CONTRADICTION in rivals.values() else "nearly repeats"
        known.ask_to_replace(proposal, verb, list(rivals))
    elif passing:
        proposal.question = f"This may be passing state: {passing}. Will it last?"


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
    """Rank a proposal by recency, then explicitness, then repetition, then score."""
    signals = [signal for signal in proposal.counted if not signal.is_echo] or proposal.counted
    explicitness = max(_EXPLICITNESS[signal.kind] for signal in signals)
    return max(signal.time for signal in signals), explicitness, len(signals) >= 3, proposal.score


def _resolve(first: Proposal, second: Proposal, offered: set[str]) -> None:
    """Let the stronger of two opposite proposals overrule the other, or else ask the person."""
    loser, winner = sorted((first, second), key=_strength)
    winner.rivals.append(loser.id)
    # What a reader reported always reaches review, and an agent's unverified word never silences the person.
    # Nor does a teammate's word.
    may_silence = winner.origin != "agent" and not winner.sources
    may_be_overruled = loser.id not in offered or (loser.is_quoted and may_silence)
    if may_be_overruled and winner.id in offered and _strength(loser) != _strength(winner):
        if loser.id in offered:
            loser.hold, loser.held = Hold.OVERRULED, f'overruled by "{winner.rule}"'
        return
    loser.rivals.append(winner.id)
    for proposal, other in ((loser, winner), (winner, loser)):
        if not proposal.supersedes:  # that question says what applying it would remove
            proposal.question = f'The opposite was said too: "{other.rule}" Which holds?'
