"""With no model: proposing the requests that the person makes in several sessions."""

from collections.abc import Collection, Sequence

from ecc_git.detect import cues, signals
from ecc_git.detect.cues.markers import is_marked_general
from ecc_git.detect.fingerprints import Saying
from ecc_git.detect.journal import PASTE, Journal
from ecc_git.detect.recurring import find_recurring
from ecc_git.detect.signals import signal_of
from ecc_git.proposals.intake import Intake
from ecc_git.proposals.signal import Detector, Link, Relation, Signal
from ecc_git.store import history
from ecc_git.store.workspace import Workspace

_MOST_MESSAGES = 3000
_SESSIONS_AFTER_REJECTION = 3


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


def count(batch: Intake, journal: Journal, new_keys: Collection[str]) -> None:
    """Add a proposal for each recurring request that one of the new messages takes part in."""
    # A script that sends the same prompt every night is no person who keeps saying something.
    said = [s for s in journal.messages() if not s.message.scripted and not journal.is_judged(s)]
    said = said[-_MOST_MESSAGES:]
    for request in find_recurring([(saying.message.session, saying.message.text) for saying in said]):
        if not any(said[index].key in new_keys for index, _ in request.mentions):
            continue
        if all(PASTE + request.sentence in said[index].message.text for index, _ in request.mentions):
            continue  # the closing line of a program's output
        signals = [
            signal_of(said[index].saying(), sentence, "pattern", request.sentence, Detector.COUNT)
            for index, sentence in request.mentions
        ]
        fresh = [signal for signal in signals if batch.is_fresh(signal)]
        link = _learned_from(journal.workspace, signals) if len(fresh) < len(signals) else None
        for signal in fresh:
            signal.link, signal.stands_alone = link, cues.stands_alone(request.sentence)
        is_undecided = len(fresh) == len(signals)
        if is_undecided or link or len({signal.session for signal in fresh}) >= _SESSIONS_AFTER_REJECTION:
            batch.add(journal.workspace, fresh)
            batch.absorb(fresh, lambda signal: not is_marked_general(signal.quote))


def _learned_from(workspace: Workspace, signals: list[Signal]) -> Link | None:
    """Find the stored lesson that earlier mentions became, however the reviewer reworded it."""
    learned = history.learned_signals(workspace.store)
    for name in dict.fromkeys(learned[mark] for s in signals for mark in s.marks if mark in learned):
        if workspace.index.find("instinct", name, workspace.scopes):
            return Link(Relation.REPEATS, "instinct", name)
        if workspace.index.find("edit", name, workspace.scopes):
            return Link(Relation.REPEATS, "edit", name)
    return None
