"""Making a signal from a prompt and the words quoted from it, whichever detector found them."""

from collections.abc import Sequence

from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL
from ecc_git.detect import cues
from ecc_git.detect.fingerprints import Prompt, prompts_in
from ecc_git.proposals.signal import Detector, Signal, SignalKind
from ecc_git.sessions.events import Message
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

_QUOTE_LIMIT = 500


def signal_of(prompt: Prompt, quote: str, kind: SignalKind, rule: str, detector: Detector) -> Signal:
    """Make a signal from a quote that is known to be in this prompt."""
    message, rule = prompt.message, one_line(cleaned(rule))
    facets, said = cues.describe(rule), cues.describe(quote)
    return Signal(
        quote=one_line(quote, _QUOTE_LIMIT),
        kind=kind,
        rule=rule,
        origin=prompt.origin,
        detector=detector,
        session=one_line(cleaned(message.session), 200),
        time=message.time or clock.now(),
        message=prompt.key,
        marks=prompt.marks_of(quote, rule),
        hints=prompt.setting | ({"scope": "project"} if said.names_project else {}),
        likely_domain=facets.domain,
        likely_scope=GLOBAL if GLOBAL in (facets.scope, said.scope) else "project",
        before=prompt.before,
        source=message.source,
    )


def unverified_signal(session: str, quote: str, kind: SignalKind, rule: str, detector: Detector) -> Signal:
    """Make a signal of a quote that is not among the person's typed words. Its origin is the agent."""
    (pretended,) = prompts_in([Message(quote, clock.now(), session, None, 0)])
    signal = signal_of(pretended, quote, kind, rule, detector)
    signal.origin, signal.message = "agent", digest(signal.message, *signal.marks)
    return signal


def verify(signal: Signal, said: Sequence[Prompt]) -> None:
    """Credit an unverified quote to the person, if the transcript has now caught up."""
    quote = signal.quote.removesuffix("...")
    for prompt in reversed(said):
        if signal.session in ("", prompt.message.session) and prompt.holds(quote):
            signal.origin, signal.session, signal.message = prompt.origin, prompt.message.session, prompt.key
            signal.time, signal.before = prompt.message.time or signal.time, prompt.before
            signal.source = prompt.message.source
            signal.marks = sorted({*signal.marks, *prompt.marks_of(quote, signal.rule)})
            return
