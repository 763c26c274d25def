"""Counting the repeats and reversals of stored lessons that were found outside the pass over a session."""

from collections import defaultdict

from ecc_git.detect.sessions import Session
from ecc_git.insights.effectiveness import outcomes, relapses
from ecc_git.insights.effectiveness.verdicts import Verdict, verdicts, write_evidence
from ecc_git.proposals import inbox
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import Hold, Proposal
from ecc_git.proposals.signal import Detector, Signal
from ecc_git.store.messages import UPKEEP
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace


def follow_up(store: Store, cues_too: bool = True) -> None:
    """Note each new relapse, propose its remedy, and commit the evidence.

    The background pass leaves out what the cues found, since it commits that when the session ends.
    """
    if not any(_due(proposal, cues_too) for proposal in inbox.load(store).values()):
        return
    with intake(store) as batch:
        workspaces: dict[str, Workspace] = {}
        by_session: dict[tuple[str, str], list[Signal]] = defaultdict(list)
        for proposal in batch.proposals.values():
            for signal in _due(proposal, cues_too):
                workspaces.setdefault(proposal.project["id"], Workspace(store, proposal.home))
                by_session[proposal.project["id"], signal.session].append(signal)
        found: list[Verdict] = []
        for (project_id, name), said in by_session.items():
            session = Session(workspaces[project_id], name)
            outcomes.note_relapses(session, relapses.notice(batch, session, said))
            found += verdicts(session.workspace, said)
        if found:
            with store.transaction() as transaction:
                write_evidence(transaction, found)
                transaction.commit(UPKEEP)
        for signal in (signal for said in by_session.values() for signal in said):
            signal.followed_up = True


def _due(proposal: Proposal, cues_too: bool) -> list[Signal]:
    if proposal.hold is not Hold.KNOWN and not proposal.supersedes:
        return []
    said = (signal for signal in proposal.signals if signal.is_own_word and not signal.followed_up)
    return [signal for signal in said if cues_too or signal.detector is not Detector.CUES]
