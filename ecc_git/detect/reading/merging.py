"""Taking the checked lessons of an answer into the inbox."""

from collections.abc import Sequence

from ecc_git.detect.fingerprints import Saying
from ecc_git.detect.journal import Journal
from ecc_git.proposals.intake import Intake
from ecc_git.proposals.proposal import Hold
from ecc_git.proposals.signal import Signal


def merge(batch: Intake, journal: Journal, lessons: list[list[Signal]], judged: Sequence[Saying]) -> None:
    """Add the lessons, and withdraw what the cues or the count made of messages that a reader has now judged.

    A fact that the person asked to have remembered stays, and so does a repeat of a stored lesson.
    """
    for signals in lessons:
        batch.add(journal.workspace, signals)
    keys = {saying.key for saying in judged} | {m.key for m in journal.messages() if journal.is_judged(m)}
    for proposal in list(batch.proposals.values()):
        stays = proposal.hint("target") == "fact" or proposal.hold is Hold.KNOWN
        if proposal.is_quoted and not stays and all(signal.message in keys for signal in proposal.signals):
            del batch.proposals[proposal.id]
