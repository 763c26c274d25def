"""Which proposals are offered: the four checks, and contradictions."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ecc_git.detect.cues import is_common_practice, is_general, is_marked_general, is_one_off, is_specific
from ecc_git.detect.signals import OFFLINE
from ecc_git.index.reader import Row
from ecc_git.index.search import search
from ecc_git.locations import GLOBAL
from ecc_git.proposals import abilities, guarding
from ecc_git.proposals.facts import compare_with_facts
from ecc_git.proposals.proposal import Proposal, Signal
from ecc_git.proposals.routing import Router
from ecc_git.skills.instructions import comparable
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers, is_exception, read_advice, situated, with_rivals
from ecc_git.text.choices import CHOICES
from ecc_git.text.phrases import one_line

_LEAST_SCORE = 2
_EXPLICITNESS = {"rule": 2, "pattern": 1, "correction": 1, "approval": 0}
_NEIGHBOURS = 30
_HERE = re.compile(r"\b(here|in this case|this one)\b|这里|这种情况", re.IGNORECASE)
# In "we use pnpm now", the "now" lasts.
_CHANGED_WAYS = re.compile(r"(\bwe\b[^.;!?]*?)(?<!for)(?<!right) now\b", re.IGNORECASE)
_EVERYWHERE = re.compile(
    r"\b(always|never|ever|every\w*|from now on|we)\b|总是|永远|以后|一律|始终", re.IGNORECASE
)


def assess(store: Store, proposals: dict[str, Proposal]) -> None:
    """Work out afresh what is held back and what raises a question."""
    spoken = [proposal for proposal in proposals.values() if not proposal.change.get("fixed")]
    by_worktree = {proposal.project["worktree"]: proposal for proposal in spoken}
    routers = {worktree: Router(Workspace(store, p.home)) for worktree, p in by_worktree.items()}
    for proposal in spoken:
        proposal.held, proposal.question = _failed_check(proposal), ""
        proposal.rivals, proposal.supersedes = [], []
        if not proposal.held:
            router = routers[proposal.project["worktree"]]
            _route(router, proposal)
            _compare_with_store(router.workspace, proposal)
            if proposal.kind == "fact" and not proposal.held:
                proposal.question, proposal.supersedes = "", []  # a fact never replaces a lesson
                compare_with_facts(router.workspace, proposal)
    offered = {proposal.id for proposal in spoken if not proposal.held}
    for first, second in _possible_rivals([p for p in spoken if p.kind != "fact"], offered):
        if contradicts(first.advice, second.advice):
            _resolve(first, second, offered)
    abilities.gather(store, proposals)
    _flag_overlaps(
        [proposal for proposal in proposals.values() if proposal.kind == "edit" and not proposal.held]
    )


def _route(router: Router, proposal: Proposal) -> None:
    """Only on a new signal, so that what is applied is what was reviewed."""
    if proposal.change.get("routed") != len(proposal.signals) and not proposal.change.get("redirected"):
        router.route(proposal)
        proposal.change["routed"] = len(proposal.signals)
    mode = proposal.hint("guard") or "warn"
    guardable = mode != "none" and proposal.kind in ("instinct", "edit") and not proposal.skill
    proposal.change["guard"] = guarding.draft(proposal.advice, mode) if guardable else None
    proposal.held = proposal.change.get("known", "") if not proposal.change.get("redirected") else ""
    proposal.question = proposal.change.get("doubt") or ("" if proposal.edited else _doubt(proposal))


def _doubt(proposal: Proposal) -> str:
    said = [signal for signal in proposal.signals if "echo" not in signal.hints]
    if all(_HERE.search(signal.quote) and not _EVERYWHERE.search(signal.quote) for signal in said):
        return 'It was said of "here". Does it hold in general?'
    advice = read_advice(proposal.rule)
    if advice.unwanted and not advice.wanted and all(signal.kind == "correction" for signal in said):
        return "No alternative was stated. What should be done instead (--action)?"
    return ""


def _flag_overlaps(edits: list[Proposal]) -> None:
    def spot(proposal: Proposal) -> tuple[str, str]:
        edit = proposal.change["edit"]
        return edit["file"], comparable(edit["replaces"] or edit["section"])

    by_spot = defaultdict(list)
    for proposal in edits:
        by_spot[spot(proposal)].append(proposal.id)
    for proposal in edits:
        proposal.change["overlaps"] = [name for name in by_spot[spot(proposal)] if name != proposal.id]


def stored_neighbours(workspace: Workspace, rule: str, kinds: Sequence[str] = ("instinct",)) -> list[Row]:
    return [m.row for m in search(workspace.index, with_rivals(rule), workspace.reach, kinds, _NEIGHBOURS)]


def _failed_check(proposal: Proposal) -> str:
    said = [signal for signal in proposal.counted if "echo" not in signal.hints]
    if proposal.edited:
        return ""
    if proposal.score < _LEAST_SCORE:
        return f"it scores {proposal.score}, and needs {_LEAST_SCORE}"
    if proposal.hint("target") == "fact":
        return ""  # the other checks are about advice
    if len(said) < 2 and not any(_is_lasting(signal) for signal in said):
        return abilities.SAID_ONCE
    if all(_is_for_once(signal.quote) for signal in said) and len(said) < 2:
        return "meant for this once"
    if not is_specific(proposal.rule):
        return "too vague to act on"
    return "general good practice, which agents follow anyway" if is_common_practice(proposal.rule) else ""


def _is_lasting(signal: Signal) -> bool:
    """The offline detector has weighed a correction's grammar already, and with its whole message."""
    general = is_marked_general if signal.detector == OFFLINE else is_general
    return signal.kind in ("rule", "pattern") or general(signal.quote)


def _is_for_once(quote: str) -> bool:
    return is_one_off(_CHANGED_WAYS.sub(r"\1", quote)) and not is_general(quote)


def _compare_with_store(workspace: Workspace, proposal: Proposal) -> None:
    stored_anywhere = stored_neighbours(workspace, proposal.rule, ("instinct", "edit"))
    neighbours = [
        row for row in stored_anywhere if row.kind == "instinct" or row.topic in ("", proposal.skill)
    ]
    wide_enough = [row for row in neighbours if row.scope.endswith(GLOBAL) or not _asked_for_global(proposal)]
    stored = {row: situated(row.text, row.cue) for row in neighbours}
    wordings = (proposal.rule, situated(proposal.rule, proposal.trigger))
    if known := next(
        (row for row in wide_enough if any(covers(stored[row], text) for text in wordings)), None
    ):
        proposal.held = f"already known as {known.id}"
        for signal in proposal.signals:
            signal.hints["known"] = known.id
    elif all("known" in signal.hints for signal in proposal.signals):
        proposal.held = "said before the lesson was taken back"
    elif clashing := [row for row in neighbours if any(contradicts(stored[row], text) for text in wordings)]:
        proposal.supersedes = [row.path for row in clashing]
        proposal.question = f"This contradicts {_named(clashing)}. Should it take its place?"
    elif wider := [row for row in neighbours if is_exception(stored[row], proposal.advice)]:
        proposal.question = (
            f"This differs in part from {_named(wider)}. Should both hold? Applying it keeps both."
        )


def _named(rows: list[Row]) -> str:
    return " and ".join(f'{row.id} ("{one_line(row.text, 80)}")' for row in rows)


def _asked_for_global(proposal: Proposal) -> bool:
    return any(signal.hints.get("scope") == GLOBAL for signal in proposal.signals)


def _possible_rivals(proposals: list[Proposal], offered: set[str]) -> list[tuple[Proposal, Proposal]]:
    """Pairs that can hold in one place and share a term or a choice, with at least one of them offered."""
    by_subject = defaultdict(list)
    for number, proposal in enumerate(proposals):
        own = read_advice(proposal.advice).terms
        for subject in (*own, *(choice.words for choice in CHOICES if own & choice.options)):
            by_subject[subject].append(number)
    numbers = {
        (min(one, other), max(one, other))
        for group in by_subject.values()
        for one in group
        if proposals[one].id in offered
        for other in group
        if other != one
    }
    pairs = ((proposals[one], proposals[other]) for one, other in sorted(numbers))
    return [(a, b) for a, b in pairs if a.project["id"] == b.project["id"] or a.scope_id == b.scope_id]


def _strength(proposal: Proposal) -> tuple[float, int, bool, int]:
    signals = [signal for signal in proposal.counted if "echo" not in signal.hints] or proposal.counted
    explicitness = max(_EXPLICITNESS[signal.kind] for signal in signals)
    return max(signal.time for signal in signals), explicitness, len(signals) >= 3, proposal.score


def _resolve(first: Proposal, second: Proposal, offered: set[str]) -> None:
    """By recency, then explicitness, then repetition, then score. What that leaves open is asked."""
    loser, winner = sorted((first, second), key=_strength)
    winner.rivals.append(loser.id)
    # An agent's unverified word never silences the person's own.
    decided = _strength(loser) != _strength(winner) and (winner.origin != "agent" or loser.origin == "agent")
    if decided and winner.id in offered:
        loser.held = f'overruled by "{winner.rule}"'
        return
    loser.rivals.append(winner.id)
    for proposal, other in ((loser, winner), (winner, loser)):
        proposal.question = f'The opposite was said too: "{other.rule}" Which holds?'
