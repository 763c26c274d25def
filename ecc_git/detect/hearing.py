"""What is done with every session's messages, with a model or without: the cues, and checking quotes."""

from collections.abc import Sequence

from ecc_git.detect import signals
from ecc_git.detect.fingerprints import Saying
from ecc_git.detect.journal import Journal
from ecc_git.proposals.intake import Intake
from ecc_git.store.workspace import Workspace


def hear(
    batch: Intake, workspace: Workspace, journal: Journal, said: Sequence[Saying]
) -> list[signals.Heard]:
    """Run the cues over one session. What they find in a message that a reader has judged is left out."""
    for proposal in batch.proposals.values():
        for signal in proposal.signals if proposal.project["id"] == workspace.project.id else ():
            if signal.origin == "agent":
                signals.verify(signal, said)
    heard = signals.listen(said)
    for item in heard:
        if journal.is_judged(item.saying):
            item.signals[:] = [signal for signal in item.signals if signal.hints.get("target") == "fact"]
        for signal in item.signals:
            batch.add(workspace, [signal])
    return heard
