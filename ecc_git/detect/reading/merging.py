"""Taking the checked lessons of an answer into the inbox."""

from collections.abc import Sequence

from ecc_git.detect.sayings import Saying
from ecc_git.proposals.intake import Intake
from ecc_git.proposals.proposal import Hold
from ecc_git.proposals.signal import Signal
from ecc_git.store.workspace import Workspace


def merge(batch: Intake, workspace: Workspace, lessons: list[list[Signal]], judged: Sequence[Saying]) -> None:
    """Add the lessons, and withdraw what the cues or the count made of messages that a reader has now judged.

    A fact that the person asked to have remembered stays, and so does a repeat of a stored lesson.
    """
    for signals in lessons:
        batch.add(workspace, signals)
    keys = {saying.key for saying in judged}
    for proposal in list(batch.proposals.values()):
        stays = proposal.hint("target") == "fact" or proposal.hold is Hold.KNOWN
        if proposal.is_quoted and not stays and all(signal.message in keys for signal in proposal.signals):
            del batch.proposals[proposal.id]
