"""Signals from typed messages, and from an agent's report of them."""

import json
from typing import Any, NamedTuple

from ecc_git import clock
from ecc_git.detect.cues import Finding, Reading, detect, is_general
from ecc_git.detect.sayings import Saying, cleaned, sayings
from ecc_git.errors import EccError
from ecc_git.memory.wording import is_statement, statements_to_keep
from ecc_git.proposals.proposal import Signal
from ecc_git.records.schemas import violations
from ecc_git.sessions.events import Message
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

OFFLINE = "offline"
_HINTS = ("trigger", "domain", "scope", "skill", "section", "replaces", "target")
_QUOTE_LIMIT = 500
REPORT_LIMIT = 32 << 20
_MOST_REPORTED = 1000


class Heard(NamedTuple):
    saying: Saying
    reading: Reading
    signals: list[Signal]


def listen(said: list[Saying]) -> list[Heard]:
    """Run the offline detector."""
    heard: list[Heard] = []
    for saying in said:
        reading = detect(saying.message.text, after_rejection=saying.message.after_rejection)
        signals = [_signal(saying, f.quote, _kind_of(f), f.rule, OFFLINE) for f in reading.findings if f.rule]
        signals = _with_facts(saying, signals)
        previous = heard[-1].signals if heard else []
        if (
            reading.kind == "approval"
            and not signals
            and len(previous) == 1
            and previous[0].kind != "approval"
        ):
            # "Yes, like that" has no content of its own. It backs what was asked for just before.
            signals = [_signal(saying, saying.message.text, "approval", previous[0].rule, OFFLINE)]
            signals[0].hints["echo"] = "yes"
        heard.append(Heard(saying, reading, signals))
    return heard


def _with_facts(saying: Saying, signals: list[Signal]) -> list[Signal]:
    """What is to be remembered is a fact, unless it is an order of which the detector made a rule."""
    for sentence, text in statements_to_keep(saying.message.text):
        fact = _signal(saying, sentence, "rule", text, OFFLINE)
        fact.hints["target"] = "fact"
        others = [signal for signal in signals if not signal.is_same_saying(fact)]
        if len(others) == len(signals) or is_statement(text):
            signals = [*others, fact]
    return signals


def _kind_of(finding: Finding) -> str:
    """A rule is worth no less for being said again."""
    return "rule" if finding.kind == "pattern" and is_general(finding.quote) else finding.kind


def read_report(data: bytes) -> dict[str, Any]:
    if len(data) > REPORT_LIMIT:
        raise _bad_report(f"The input passes the limit of {REPORT_LIMIT >> 20} MiB.")
    try:
        return check_report(json.loads(data))
    except (ValueError, RecursionError) as error:
        raise _bad_report(f"The input is not JSON: {error}.") from None


def check_report(report: Any) -> dict[str, Any]:
    if not isinstance(report, dict) or not isinstance(report.get("signals"), list):
        raise _bad_report("The input has no list of `signals`.")
    if not isinstance(report.get("session"), str | None):
        raise _bad_report("`session` is not a string.")
    if len(report["signals"]) > _MOST_REPORTED:
        raise _bad_report(f"The input passes the limit of {_MOST_REPORTED:,} signals.")
    faults = [
        f"Signal {number}: {what}; {fix}."
        for number, signal in enumerate(report["signals"], 1)
        for _, what, fix in violations("signal", signal)
    ]
    if faults:
        raise _bad_report("\n".join(faults))
    return report


def reported(items: list[dict[str, Any]], session: str, said: list[Saying], detector: str) -> list[Signal]:
    """A quote counts as the person's only if it is among the words that they typed."""
    signals = []
    now = clock.now()
    for item in items:
        quote = cleaned(item["quote"])
        saying = next((saying for saying in reversed(said) if saying.holds(quote)), None)
        signal = _signal(
            saying or sayings([Message(quote, now, session, None, 0)])[0],
            quote,
            item["kind"],
            item["rule"],
            detector,
        )
        if saying is None:
            signal.origin, signal.message = "agent", digest(signal.message, *signal.marks)
        signal.hints |= {key: one_line(cleaned(item[key])) for key in _HINTS if (item.get(key) or "").strip()}
        signals.append(signal)
    return signals


def verify(signal: Signal, said: list[Saying]) -> None:
    """Credit an agent's quote to the person, now that the transcript has caught up."""
    quote = signal.quote.removesuffix("...")
    for saying in reversed(said):
        if signal.session in ("", saying.message.session) and saying.holds(quote):
            signal.origin, signal.session, signal.message = saying.origin, saying.message.session, saying.key
            signal.marks = sorted({*signal.marks, *saying.marks_of(quote, signal.rule)})
            return


def _signal(saying: Saying, quote: str, kind: str, rule: str, detector: str) -> Signal:
    message = saying.message
    return Signal(
        quote=one_line(quote, _QUOTE_LIMIT),
        kind=kind,
        rule=one_line(cleaned(rule)),
        origin=saying.origin,
        detector=detector,
        session=one_line(cleaned(message.session), 200),
        time=message.time or clock.now(),
        message=saying.key,
        marks=saying.marks_of(quote, rule),
        hints=dict(saying.setting),
    )


def _bad_report(message: str) -> EccError:
    example = '{"signals": [{"quote": "never use pip", "kind": "rule", "rule": "Never use pip."}]}'
    return EccError("bad-signals", message, f"Send JSON like {example}")
