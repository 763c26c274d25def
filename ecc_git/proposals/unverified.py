"""Remembering an agent's reports that were decided on before their quote was verified.

Such a report lacks the marks of the prompt that it quotes, so that prompt would be proposed again once a
transcript brings it. The reports are therefore kept on this machine, and the prompt is recognised by its
words and its time.
"""

from collections.abc import Iterable

import msgspec

from ecc_git.core import files
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.scorer import retells
from ecc_git.proposals.signal import Signal
from ecc_git.store.store import Store
from ecc_git.text.quotes import plain

_STATE = "unverified.json"
_MOST_KEPT = 500


def remember(store: Store, settled: Iterable[Proposal]) -> None:
    """Keep the unverified signals of these proposals. Call this with the inbox locked."""
    reports = (s for proposal in settled for s in proposal.signals if s.origin == "agent" and s.quote)
    if new := list(reports):
        kept = [*decided(store), *new][-_MOST_KEPT:]
        files.write_state(store.local(_STATE), {"signals": msgspec.to_builtins(kept)})


def decided(store: Store) -> list[Signal]:
    try:
        return msgspec.convert(files.read_state(store.local(_STATE)).get("signals", []), list[Signal])
    except msgspec.ValidationError:
        return []  # at worst, a report that was decided on is proposed once more


def quotes_message_of(report: Signal, signal: Signal) -> bool:
    """Tell whether the report quoted the signal's prompt. A later prompt counts as saying it anew."""
    if signal.time > report.time or report.session not in ("", signal.session):
        return False
    shorter, longer = sorted((plain(report.quote), plain(signal.quote)), key=len)
    return shorter in longer and retells(signal, report)
