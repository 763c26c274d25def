"""Proposing a lesson for a recurring failure: in a reader's words, or else as quotes under fixed labels."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence

from ecc_git.detect.failures.log import Failure, Seen
from ecc_git.detect.journal import Journal
from ecc_git.kinds.instincts.confidence import of_sightings
from ecc_git.kinds.skills.discovery import all_skills, find_skill
from ecc_git.proposals import offers
from ecc_git.proposals.intake import Intake
from ecc_git.proposals.known import is_settled
from ecc_git.proposals.proposal import FailedCommand, NewInstinct, Proposal
from ecc_git.proposals.router import Router
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.harm import is_harmful

_PLAIN_SESSIONS = 3  # two are enough if the error's own output names the fix
_MOST_WAITING = 5


def propose_plain(batch: Intake, journal: Journal, sessions: Container[str]) -> None:
    """Propose the failures of these sessions that no reader has judged, and that one fix keeps ending."""
    workspace = journal.workspace
    for failure in journal.failures.recurring():
        if not any(name in sessions for name in failure.sessions):
            continue
        earlier = _waiting(batch, failure)
        if journal.is_judged(failure):
            if earlier:
                batch.offer(earlier)  # so that this run lists it too
            continue
        if failure.needs_reader or not (same := _with_usual_fix(failure)):
            continue
        fixes = [one.episode.fix for one in same if one.episode.fix]
        fix = fixes[0].text if len({fix.text for fix in fixes}) == 1 else fixes[0].general
        waiting = [p for p in batch.proposals.values() if p.failure and p.scope_id in workspace.scopes]
        if earlier or (
            len(waiting) < _MOST_WAITING and not is_settled(workspace, batch.proposals.values(), fix)
        ):
            label = "" if failure.error.lower().startswith("error") else "Error: "
            quote = "" if is_harmful(failure.error) else f'{label}"{failure.error}". '
            rule = f"{quote}Fix: {fix}."
            offer(batch, workspace, failure._replace(seen=same), rule)


def offer(batch: Intake, workspace: Workspace, failure: Failure, rule: str) -> None:
    """Propose a rule for a failure, in place of any wording that waits."""
    example = (_with_usual_fix(failure) or [one for one in failure.seen if one.episode.passed])[-1].episode
    count = len(failure.seen)
    what = "appeared" if failure.needs_reader else f"was fixed without an edit {count} times"
    proposal = offers.of_lesson(
        workspace,
        rule,
        mark=failure.key,
        reason=f"This error {what} in {len(failure.sessions)} sessions.",
        trigger=f"when `{failure.name}` fails",
        domain=example.domain,
        sessions=failure.sessions[-10:],
    )
    proposal.signals[0].marks = [*failure.identity]
    if example.fix:  # the mark by which the first release knew a fix, so that its decisions still hold
        proposal.signals[0].marks.append(digest("habit", workspace.project.id, f"fix | {example.fix.key}"))
    if earlier := _waiting(batch, failure):
        proposal.id = earlier.id
    proposal.mined, proposal.change = "fix", NewInstinct(of_sightings(count))
    proposal.failure = FailedCommand(failure.error, example.failed, example.between, example.passed)
    name, uses = Counter(one.episode.skill for one in failure.seen).most_common(1)[0]
    if name and 2 * uses > count and (skill := find_skill(all_skills(workspace), name)):
        proposal.rule = f"When `{failure.name}` fails: {rule}"
        Router(workspace).to_file(proposal, skill.target)
    batch.offer(proposal)


def withdraw(batch: Intake, failure: Failure) -> None:
    """Drop the quoted lesson of a failure in which a reader has found nothing worth keeping."""
    if (proposal := _waiting(batch, failure)) and not proposal.edited:
        del batch.proposals[proposal.id]


def _waiting(batch: Intake, failure: Failure) -> Proposal | None:
    marks = set(failure.identity)
    return next((p for p in batch.proposals.values() if p.failure and not marks.isdisjoint(p.marks)), None)


def _with_usual_fix(failure: Failure) -> list[Seen]:
    """Return the episodes that the same fix ended, if they are most of them and are evidence enough."""
    by_fix: dict[str, list[Seen]] = defaultdict(list)
    for one in failure.seen:
        if one.episode.fix:
            by_fix[one.episode.fix.key].append(one)
    same = max(by_fix.values(), key=_sessions, default=[])
    is_named = all(one.episode.fix and one.episode.fix.is_named for one in same)
    is_usual = 2 * _sessions(same) > len(failure.sessions)
    return same if is_usual and _sessions(same) >= _PLAIN_SESSIONS - is_named else []


def _sessions(seen: Sequence[Seen]) -> int:
    return len({one.session for one in seen})
