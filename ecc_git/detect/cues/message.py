"""Classifying a whole prompt: each sentence is judged, and then weighed against its neighbours."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from ecc_git.detect.cues import chinese, english, markers
from ecc_git.detect.cues.patterns import is_chinese, is_long, mask, pattern
from ecc_git.detect.cues.verdict import Kind, Reason, Verdict
from ecc_git.detect.cues.vocabulary import CRAFT, IDENTIFIER, MALFUNCTION
from ecc_git.text.sentences import split_sentences

# Longer than this, a "sentence" is pasted data.
_LONGEST_SENTENCE = 2000
# People type before and after what they paste. Between these two ends only explicit rules are read.
_CHARACTERS_AT_EACH_END = 6000
_EXPLICIT = re.compile("always|never|from now on|going forward|prefer|以后|以後|一律|永远")
_LONGEST_ALTERNATIVE = 12
_LONGEST_REMARK = 500
_OPENING_SENTENCES = 3
_STRENGTH: tuple[Kind, ...] = ("rule", "correction", "approval", "none")
_NEGATIVE = pattern(r"(?:we\ )?(?:never|do\ not|don'?t|avoid|stop)\b|.{0,12}(?:不要|禁止|避免|别)")
_CHOICE = pattern(r"(?:we\ |always\ |only\ )?(?:use|prefer|stick)\b|.*\binstead\b|(?:请|[使改要]|统一)?用")
_REFUSAL = pattern(r"(?:we\ )?(?:never|do\ not|don'?t|stop)\ us(?:e|ing)\b|(?:不要|别)使?用")

_MOST_UNMARKED_WORDS = 20
_REPLIES = ("or ", "but ", "if so")


class Finding(NamedTuple):
    # The person's whole sentence, verbatim, or two adjacent sentences that are the halves of one rule.
    quote: str
    kind: Literal["rule", "pattern", "correction", "approval"]
    # The quote on one line. It is empty for feedback that holds no instruction.
    rule: str
    # Whether the finding deserves a proposal even if it is said only once.
    lasting: bool = False


class Reading(NamedTuple):
    kind: Kind
    reason: str
    findings: tuple[Finding, ...] = ()


class _Judged(NamedTuple):
    position: int
    quote: str
    verdict: Verdict
    is_pair: bool = False


def detect(message: str, *, after_rejection: bool = False) -> Reading:
    """Find the rules, corrections and approvals in a message.

    `after_rejection` says that it was typed into a tool rejection, which makes any instruction a correction.
    """
    sentences = _worth_reading(split_sentences(message))
    judged = list(_judge_all(sentences))
    sets_task = any(item.verdict.sets_task for item in judged)
    if sets_task and any(item.verdict.kind == "rule" for item in judged):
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
    return Reading(kind, reason.value, _findings(judged, kind, is_brief=_is_brief(sentences)))


def _is_brief(sentences: list[str]) -> bool:
    """Tell whether the prompt is the brief of a task: it is long, and introduces no list of rules."""
    lists_rules = any(markers.RULES_FOLLOW.search(mask(line)) for line in sentences[:_OPENING_SENTENCES])
    return sum(map(len, sentences)) > _LONGEST_REMARK and not lists_rules


def _worth_reading(sentences: list[str]) -> list[str]:
    sentences = [sentence for sentence in dict.fromkeys(sentences) if len(sentence) <= _LONGEST_SENTENCE]
    head = _within_budget(sentences)
    tail = _within_budget(sentences[len(head) :][::-1])[::-1]
    middle = sentences[len(head) : len(sentences) - len(tail)]
    explicit = [line for line in middle if _EXPLICIT.search(line.lower())]
    return [*head, *_within_budget(explicit), *tail]


def _within_budget(sentences: list[str]) -> list[str]:
    return sentences[: bisect(list(accumulate(map(len, sentences))), _CHARACTERS_AT_EACH_END)]


def _judge_all(sentences: list[str], bonus: int = 0) -> Iterator[_Judged]:
    listing_rules = False
    for position, sentence in enumerate(sentences):
        following = sentences[position + 1] if position + 1 < len(sentences) else ""
        kept = markers.KEEP_THAT.search(mask(sentence)) or markers.KEEP_THAT.search(mask(following))
        for verdict in _judge(sentence, bonus + (3 if kept else 2 * listing_rules)):
            yield _Judged(position, sentence, verdict)
        if sentence.endswith((":", "：")):
            listing_rules = bool(markers.RULES_FOLLOW.search(mask(sentence)))


def _judge(sentence: str, bonus: int) -> list[Verdict]:
    line = " ".join(sentence.split())
    masked = mask(line)
    if markers.QUOTED.search(masked):
        return [Verdict("none", Reason.QUOTED)]
    if markers.BRIEF.match(masked):
        return [Verdict("none", Reason.ONE_OFF, sets_task=True)]
    judge = chinese.judge if is_chinese(line) else english.judge
    verdicts = judge(line, bonus)
    if markers.REPEATED.search(masked):
        verdicts.append(Verdict("correction", Reason.REPEATED, repeated=True))
    elif markers.OBJECTION.search(masked):
        verdicts.append(Verdict("correction", Reason.CORRECTION))
    elif markers.APPROVAL.search(masked) and not masked.endswith(("?", "？")):
        verdicts.append(Verdict("approval", Reason.APPROVAL))
    if MALFUNCTION.search(masked):
        verdicts.append(Verdict("none", Reason.BUG))
    return verdicts


def _join_alternatives(judged: list[_Judged], message: str) -> list[_Judged]:
    """Join two sentences such as "Don't use pip." and "Use uv.", in either order, into one rule."""
    joined: list[_Judged] = []
    last = -1
    for item in judged:
        completes = item.verdict.instruction and last >= 0 and _completes(joined[last], item)
        if completes and (pair := _join(joined[last], item, message)):
            joined[last] = pair
            continue
        if item.verdict.instruction:
            last = len(joined)
        joined.append(item)
    return joined


def _completes(first: _Judged, second: _Judged) -> bool:
    one, other = first.verdict, second.verdict
    said, then = mask(one.instruction), mask(other.instruction)
    if second.position != first.position + 1 or Reason.PRODUCT in (one.reason, other.reason):
        return False
    if markers.is_one_off(first.quote) or markers.is_one_off(second.quote):
        return False
    if len(then.split()) > _LONGEST_ALTERNATIVE or first.is_pair:
        return False
    if _NEGATIVE.match(said):
        answers = _REFUSAL.match(said) or other.kind != "rule" or "instead" in then
        return bool(answers and _CHOICE.match(then))
    return bool(_CHOICE.match(said) and _REFUSAL.match(then)) and len(then.split()) <= 4


def _join(first: _Judged, second: _Judged, message: str) -> _Judged | None:
    """Return the two sentences as one quote, or None if something stands between them."""
    pair = re.search(rf"{re.escape(first.quote)}\s*{re.escape(second.quote)}", message)
    stronger = min(first.verdict, second.verdict, key=lambda verdict: _STRENGTH.index(verdict.kind))
    return pair and _Judged(first.position, pair[0], stronger, is_pair=True)


def _as_corrections(judged: list[_Judged], after_rejection: bool) -> list[_Judged]:
    """Turn an instruction in or right after an objection ("No. Use uv.") into a correction."""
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
            verdict = verdict._replace(repeated=verdict.repeated or objection.repeated)
            if verdict.kind == "none":
                content = "" if verdict.reason is Reason.PRODUCT else verdict.instruction
                verdict = Verdict("correction", objection.reason, content, verdict.repeated)
        result.append(item._replace(verdict=verdict))
    return result


def _findings(judged: list[_Judged], strongest: Kind, *, is_brief: bool) -> tuple[Finding, ...]:
    """Give each sentence that holds an instruction one finding, from its strongest clause."""
    instructing = [i for i in judged if i.verdict.instruction and i.verdict.kind in ("rule", "correction")]
    by_position: dict[int, _Judged] = {}
    for item in sorted(instructing, key=lambda item: (not item.is_pair, _STRENGTH.index(item.verdict.kind))):
        for position in range(item.position, item.position + 1 + item.is_pair):
            by_position.setdefault(position, item)
    if by_position or strongest == "none":
        return tuple(dict.fromkeys(_finding(by_position[at], is_brief) for at in sorted(by_position)))
    bare = [item for item in judged if item.verdict.kind == strongest]
    return (_finding(min(bare, key=lambda item: item.verdict.reason.rank), is_brief),)


def _finding(item: _Judged, is_brief: bool) -> Finding:
    verdict = item.verdict
    rule = " ".join(item.quote.split()) if verdict.instruction else ""
    lasting = bool(rule) and _is_lasting(rule, verdict, in_brief=is_brief)
    kind = "correction" if verdict.kind == "none" else verdict.kind
    return Finding(item.quote, "pattern" if verdict.repeated else kind, rule, lasting)


def _is_lasting(sentence: str, verdict: Verdict, *, in_brief: bool) -> bool:
    """Tell whether an instruction deserves a proposal although it was said only once.

    `in_brief` says that the sentence is part of a task's brief, where most instructions hold for that task
    only.
    """
    masked = mask(sentence)
    if sentence.endswith((":", "：")) or "for now" in masked.lower():
        return False
    if markers.STANDING.search(masked):
        return True
    if markers.is_one_off(sentence):
        return False
    if markers.UNIVERSAL.search(masked):
        return not in_brief or bool(CRAFT.search(masked) or IDENTIFIER.search(masked))
    # No word marks the sentence as lasting, so it must be short, and must not continue an earlier thought.
    is_plain = len(sentence.split()) <= _MOST_UNMARKED_WORDS and not sentence.lower().startswith(_REPLIES)
    return verdict.kind == "rule" and is_plain and not in_brief and not is_long(sentence)
