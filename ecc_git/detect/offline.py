"""Finding lessons without a model: by cues in a single prompt, and by counting requests across sessions."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ecc_git.detect import cues
from ecc_git.detect.cues.markers import is_marked_general, was_resent
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.journal import PASTE, Journal
from ecc_git.detect.recurring.requests import find_recurring
from ecc_git.detect.sessions import Session
from ecc_git.detect.signals import signal_of, verify
from ecc_git.kinds.memory.statements import is_statement, statements_to_keep
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Detector, Link, Relation, Signal
from ecc_git.store import history
from ecc_git.store.workspace import Workspace
from ecc_git.text.secrets import REDACTED

_MOST_MESSAGES = 3000
_SESSIONS_AFTER_REJECTION = 3


class CueResult(NamedTuple):
    prompt: Prompt
    reading: cues.Reading
    signals: list[Signal]


def run_cues(
    batch: Intake, workspace: Workspace, journal: Journal, said: Sequence[Prompt]
) -> list[CueResult]:
    """Add the cues' signals for one session to the batch, and verify the agent's earlier quotes against it.

    From a prompt that a model or an agent has judged, only facts are taken.
    """
    for proposal in batch.proposals.values():
        for signal in proposal.signals if proposal.project["id"] == workspace.project.id else ():
            if signal.origin == "agent":
                verify(signal, said)
    cue_results = _find_cues(said)
    for item in cue_results:
        if journal.is_judged(item.prompt):
            item.signals[:] = [signal for signal in item.signals if signal.hints.get("target") == "fact"]
        for signal in item.signals:
            batch.add(workspace, [signal])
    return cue_results


def propose_facts(session: Session) -> list[Proposal]:
    """Propose only the facts that a session asked to have remembered, ahead of the background pass."""
    asking = [prompt for prompt in session.said if statements_to_keep(prompt.message.text)]
    with intake(session.workspace.store, assess_all=False) as batch:
        for signal in (signal for found in _find_cues(asking) for signal in found.signals):
            if signal.hints.get("target") == "fact":
                batch.add(session.workspace, [signal])
    return batch.offered


def _find_cues(said: Sequence[Prompt]) -> list[CueResult]:
    cue_results: list[CueResult] = []
    seen: set[str] = set()
    for prompt in said:
        reading = cues.detect(prompt.message.text, after_rejection=prompt.message.after_rejection)
        signals = [] if was_resent(prompt.message.text, seen) else _signals_in(prompt, reading)
        seen.add(prompt.message.text)
        previous = cue_results[-1].signals if cue_results else []
        if reading.kind == "approval" and not signals and len(previous) == 1 and not previous[0].is_echo:
            # "Yes, like that" has no content of its own. It backs what was asked for just before.
            signals = [signal_of(prompt, prompt.message.text, "approval", previous[0].rule, Detector.CUES)]
            signals[0].hints["echo"] = "yes"
        cue_results.append(CueResult(prompt, reading, signals))
    return cue_results


def _signals_in(prompt: Prompt, reading: cues.Reading) -> list[Signal]:
    signals = []
    for finding in (finding for finding in reading.findings if finding.rule):
        signal = signal_of(prompt, finding.quote, finding.kind, finding.rule, Detector.CUES)
        signal.lasting, signal.stands_alone = finding.lasting, cues.stands_alone(finding.rule)
        signals.append(signal)
    # A sentence that asks to be remembered is a fact, unless the cues read it as an order.
    for sentence, text in statements_to_keep(prompt.message.text):
        if REDACTED in text:  # what was to be remembered is gone
            continue
        fact = signal_of(prompt, sentence, "rule", text, Detector.CUES)
        fact.hints["target"] = "fact"
        others = [signal for signal in signals if not signal.shares_a_mark(fact)]
        if len(others) == len(signals) or is_statement(text):
            signals = [*others, fact]
    return signals


def count_requests(batch: Intake, journal: Journal, new_keys: Collection[str]) -> None:
    """Add a proposal for each recurring request that one of the new prompts takes part in."""
    # A script that sends the same prompt every night is not a person who repeats a request.
    said = [s for s in journal.messages() if not s.message.scripted and not journal.is_judged(s)]
    said = said[-_MOST_MESSAGES:]
    for request in find_recurring([(entry.message.session, entry.message.text) for entry in said]):
        if not any(said[index].key in new_keys for index, _ in request.mentions):
            continue
        if all(PASTE + request.sentence in said[index].message.text for index, _ in request.mentions):
            continue  # the closing line of a program's output
        signals = [
            signal_of(said[index].prompt(), sentence, "pattern", request.sentence, Detector.COUNT)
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
        for kind in ("instinct", "edit"):
            if workspace.index.find(kind, name, workspace.scopes):
                return Link(Relation.REPEATS, kind, name)
    return None
