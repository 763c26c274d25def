"""Signals from typed messages: by the cues, and from the quotes of an agent or a model."""

from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL
from ecc_git.detect import cues
from ecc_git.detect.sayings import Saying, sayings
from ecc_git.kinds.memory.statements import is_statement, statements_to_keep
from ecc_git.proposals.signal import Detector, Signal, SignalKind
from ecc_git.sessions.events import Message
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

_QUOTE_LIMIT = 500


class Heard(NamedTuple):
    saying: Saying
    reading: cues.Reading
    signals: list[Signal]


def listen(said: Sequence[Saying]) -> list[Heard]:
    """Run the cues over the messages of one session."""
    heard: list[Heard] = []
    for saying in said:
        reading = cues.detect(saying.message.text, after_rejection=saying.message.after_rejection)
        signals = _with_facts(saying, [_of_finding(saying, f) for f in reading.findings if f.rule])
        previous = heard[-1].signals if heard else []
        if reading.kind == "approval" and not signals and len(previous) == 1 and not previous[0].is_echo:
            # "Yes, like that" has no content of its own. It backs what was asked for just before.
            signals = [signal_of(saying, saying.message.text, "approval", previous[0].rule, Detector.CUES)]
            signals[0].hints["echo"] = "yes"
        heard.append(Heard(saying, reading, signals))
    return heard


def _of_finding(saying: Saying, finding: cues.Finding) -> Signal:
    signal = signal_of(saying, finding.quote, finding.kind, finding.rule, Detector.CUES)
    signal.lasting, signal.stands_alone = finding.lasting, cues.stands_alone(finding.rule)
    return signal


def _with_facts(saying: Saying, signals: list[Signal]) -> list[Signal]:
    """What is to be remembered is a fact, unless it is an order in which the cues found a rule."""
    for sentence, text in statements_to_keep(saying.message.text):
        fact = signal_of(saying, sentence, "rule", text, Detector.CUES)
        fact.hints["target"] = "fact"
        others = [signal for signal in signals if not signal.is_same_saying(fact)]
        if len(others) == len(signals) or is_statement(text):
            signals = [*others, fact]
    return signals


def signal_of(saying: Saying, quote: str, kind: SignalKind, rule: str, detector: Detector) -> Signal:
    """Make a signal of words that are known to be in this message."""
    message, rule = saying.message, one_line(cleaned(rule))
    facets, said = cues.describe(rule), cues.describe(quote)
    return Signal(
        quote=one_line(quote, _QUOTE_LIMIT),
        kind=kind,
        rule=rule,
        origin=saying.origin,
        detector=detector,
        session=one_line(cleaned(message.session), 200),
        time=message.time or clock.now(),
        message=saying.key,
        marks=saying.marks_of(quote, rule),
        hints=saying.setting | ({"scope": "project"} if said.names_project else {}),
        likely_domain=facets.domain,
        likely_scope=GLOBAL if GLOBAL in (facets.scope, said.scope) else "project",
        before=saying.before,
    )


def unverified_signal(session: str, quote: str, kind: SignalKind, rule: str, detector: Detector) -> Signal:
    """Make a signal of a quote that is not among the person's typed words. Its origin is the agent."""
    (pretended,) = sayings([Message(quote, clock.now(), session, None, 0)])
    signal = signal_of(pretended, quote, kind, rule, detector)
    signal.origin, signal.message = "agent", digest(signal.message, *signal.marks)
    return signal


def verify(signal: Signal, said: Sequence[Saying]) -> None:
    """Credit an unverified quote to the person, if the transcript has now caught up."""
    quote = signal.quote.removesuffix("...")
    for saying in reversed(said):
        if signal.session in ("", saying.message.session) and saying.holds(quote):
            signal.origin, signal.session, signal.message = saying.origin, saying.message.session, saying.key
            signal.time, signal.before = saying.message.time or signal.time, saying.before
            signal.marks = sorted({*signal.marks, *saying.marks_of(quote, signal.rule)})
            return
