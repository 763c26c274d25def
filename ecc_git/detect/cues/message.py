"""Read a whole message: judge its sentences, and let them bear on one another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from ecc_git.detect.cues import chinese, english, feedback, markers
from ecc_git.detect.cues.patterns import is_chinese, mask, pattern
from ecc_git.detect.cues.rewording import with_alternative
from ecc_git.detect.cues.verdict import Kind, Reason, Verdict
from ecc_git.detect.cues.vocabulary import MALFUNCTION
from ecc_git.text.sentences import split_sentences

# Longer than this, a "sentence" is pasted data.
_LONGEST_SENTENCE = 2000
# People type before and after what they paste. Between these two ends only explicit rules are read.
_CHARACTERS_AT_EACH_END = 6000
_EXPLICIT_WORDS = (
    "always",
    "never",
    "from now on",
    "going forward",
    "prefer",
    "以后",
    "以後",
    "一律",
    "永远",
)
_LONGEST_ALTERNATIVE = 12
_STRENGTH: tuple[Kind, ...] = ("rule", "correction", "approval", "none")
_NEGATIVE = pattern(r"(?:never|do\ not|avoid)\b|.{0,12}(?:不要|禁止|避免|别)")
_CHOICE = pattern(r"(?:always\ |only\ )?(?:use|prefer|stick)\b|.*\binstead\b|(?:使用|改用|统一用|要用)")
_REFUSAL = pattern(r"(?:never|do\ not)\ use\b|不要使?用")


@dataclass(frozen=True)
class Finding:
    quote: str
    kind: Literal["rule", "pattern", "correction", "approval"]
    # A self-contained instruction; empty for feedback with no content of its own.
    rule: str


@dataclass(frozen=True)
class Reading:
    kind: Kind
    reason: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class _Judged:
    position: int
    quote: str
    verdict: Verdict


def detect(message: str, *, after_rejection: bool = False) -> Reading:
    """Find the rules, corrections and approvals in a message.

    `after_rejection` says that it was typed into a tool rejection, which makes any instruction a correction.
    """
    sentences = _worth_reading(split_sentences(message))
    judged = list(_judge_all(sentences))
    if any(item.verdict.sets_task for item in judged) and any(item.verdict.kind == "rule" for item in judged):
        # What comes with a task is mostly a term of that task, so a rule must be plainer there.
        judged = list(_judge_all(sentences, bonus=-1))
    judged = _as_corrections(_join_alternatives(judged, message), after_rejection)
    if after_rejection and sentences and all(item.verdict.reason is not Reason.QUESTION for item in judged):
        judged.append(_Judged(0, sentences[0], Verdict("correction", Reason.REJECTION)))
    if not judged:
        return Reading("none", Reason.NOTHING.value)
    verdicts = [item.verdict for item in judged]
    kind = min((verdict.kind for verdict in verdicts), key=_STRENGTH.index)
    reason = min((v.reason for v in verdicts if v.kind == kind), key=lambda reason: reason.rank)
    return Reading(kind, reason.value, _findings(judged, kind))


@lru_cache(maxsize=4096)  # every decision asks it again of each held remark
def is_general(quote: str) -> bool:
    """Whether the quote is stated as holding beyond this once, by its words or by its grammar."""
    reading = detect(quote)
    if reading.kind == "rule":
        return True
    if reading.reason in (Reason.BUG.value, Reason.QUESTION.value):
        return False
    return markers.is_marked_general(quote) and not markers.is_one_off(quote)


def _worth_reading(sentences: list[str]) -> list[str]:
    sentences = [sentence for sentence in dict.fromkeys(sentences) if len(sentence) <= _LONGEST_SENTENCE]
    head = list(_within_budget(sentences))
    tail = list(_within_budget(reversed(sentences[len(head) :])))[::-1]
    middle = sentences[len(head) : len(sentences) - len(tail)]
    explicit = (line for line in middle if any(word in line.lower() for word in _EXPLICIT_WORDS))
    return [*head, *_within_budget(explicit), *tail]


def _within_budget(sentences: Iterable[str]) -> Iterator[str]:
    spent = 0
    for sentence in sentences:
        spent += len(sentence)
        if spent > _CHARACTERS_AT_EACH_END:
            return
        yield sentence


def _judge_all(sentences: list[str], bonus: int = 0) -> Iterator[_Judged]:
    listing_rules = False
    for position, sentence in enumerate(sentences):
        following = sentences[position + 1] if position + 1 < len(sentences) else ""
        kept = feedback.KEEP_THAT.search(mask(sentence)) or feedback.KEEP_THAT.search(mask(following))
        for verdict in _judge(sentence, bonus + (3 if kept else 2 * listing_rules)):
            yield _Judged(position, sentence, verdict)
        if sentence.endswith((":", "：")):
            listing_rules = bool(feedback.RULES_FOLLOW.search(mask(sentence)))


def _judge(sentence: str, bonus: int) -> list[Verdict]:
    line = " ".join(sentence.split())
    masked = mask(line)
    if feedback.QUOTED.search(masked):
        return [Verdict("none", Reason.QUOTED)]
    if feedback.BRIEF.match(masked):
        return [Verdict("none", Reason.ONE_OFF, sets_task=True)]
    judge = chinese.judge if is_chinese(line) else english.judge
    verdicts = judge(line, bonus=bonus)
    if markers.REPEATED.search(masked):
        verdicts.append(Verdict("correction", Reason.REPEATED, repeated=True))
    elif feedback.OBJECTION.search(masked):
        verdicts.append(Verdict("correction", Reason.CORRECTION))
    elif feedback.APPROVAL.search(masked) and not masked.endswith(("?", "？")):
        verdicts.append(Verdict("approval", Reason.APPROVAL))
    if MALFUNCTION.search(masked):
        verdicts.append(Verdict("none", Reason.BUG))
    return verdicts


def _join_alternatives(judged: list[_Judged], message: str) -> list[_Judged]:
    """Make one of "Don't use pip." and "Use uv.", in either order."""
    joined: list[_Judged] = []
    last = -1
    for item in judged:
        if item.verdict.instruction and last >= 0 and _completes(joined[last], item):
            joined[last] = _join(joined[last], item, message)
            continue
        if item.verdict.instruction:
            last = len(joined)
        joined.append(item)
    return joined


def _completes(first: _Judged, second: _Judged) -> bool:
    one, other = first.verdict, second.verdict
    if second.position != first.position + 1 or Reason.PRODUCT in (one.reason, other.reason):
        return False
    if markers.is_one_off(first.quote) or markers.is_one_off(second.quote):
        return False
    if len(other.instruction.split()) > _LONGEST_ALTERNATIVE:
        return False
    if _NEGATIVE.match(one.instruction):
        answers = _REFUSAL.search(one.instruction) or other.kind != "rule" or "instead" in other.instruction
        return bool(answers and _CHOICE.match(other.instruction)) and ";" not in one.instruction
    is_brief = len(other.instruction.split()) <= 4
    return bool(_CHOICE.match(one.instruction) and _REFUSAL.match(other.instruction)) and is_brief


def _join(first: _Judged, second: _Judged, message: str) -> _Judged:
    start = message.find(first.quote)
    end = message.find(second.quote, start) + len(second.quote)
    adjacent = 0 < end - start <= len(first.quote) + len(second.quote) + 10
    quote = message[start:end] if adjacent else first.quote
    stronger = min(first.verdict, second.verdict, key=lambda verdict: _STRENGTH.index(verdict.kind))
    instruction = with_alternative(first.verdict.instruction, second.verdict.instruction)
    return _Judged(first.position, quote, replace(stronger, instruction=instruction))


def _as_corrections(judged: list[_Judged], after_rejection: bool) -> list[_Judged]:
    """An instruction in or right after an objection ("No. Use uv.") says what should have been done."""
    objections = {
        item.position + step: item.verdict
        for step in (1, 0)
        for item in judged
        if item.verdict.kind == "correction" and not item.verdict.instruction
    }
    rejection = Verdict("correction", Reason.REJECTION) if after_rejection else None
    result = []
    for item in judged:
        verdict, objection = item.verdict, objections.get(item.position, rejection)
        if objection and verdict.instruction:
            verdict = replace(verdict, repeated=verdict.repeated or objection.repeated)
            if verdict.kind == "none":
                content = "" if verdict.reason is Reason.PRODUCT else verdict.instruction
                verdict = Verdict("correction", objection.reason, content, verdict.repeated)
        result.append(replace(item, verdict=verdict))
    return result


def _findings(judged: list[_Judged], strongest: Kind) -> tuple[Finding, ...]:
    with_content: dict[str, Finding] = {}
    for item in judged:
        if item.verdict.kind in ("rule", "correction") and item.verdict.instruction:
            with_content.setdefault(item.verdict.instruction.casefold(), _finding(item))
    if with_content or strongest == "none":
        return tuple(with_content.values())
    bare = [item for item in judged if item.verdict.kind == strongest]
    return (_finding(min(bare, key=lambda item: item.verdict.reason.rank)),)


def _finding(item: _Judged) -> Finding:
    verdict = item.verdict
    if verdict.repeated:
        return Finding(item.quote, "pattern", verdict.instruction)
    kind = "correction" if verdict.kind == "none" else verdict.kind
    return Finding(item.quote, kind, verdict.instruction)
