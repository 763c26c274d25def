"""Telling, without a model, whether something that the person typed repeats a written rule."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecc_git.detect import cues
from ecc_git.instructions.rules import is_order
from ecc_git.sessions.events import Message
from ecc_git.text.advice import contradicts, gist, is_exception, is_stated_by, read_advice
from ecc_git.text.choices import FILLER
from ecc_git.text.sentences import split_sentences

_REMINDER = re.compile(
    r"(?i)^.*?\b(?:you (?:forgot|need to remember) to|(?<!I )remember to|(?:don['’]?t|do not) forget to"
    r"|why didn['’]?t you|you didn['’]?t|I (?:already )?(?:told|asked) you to)\b|^\W*(?:again|reminder)[,:]"
    r"|^.*?(?:你又?忘了|别忘了|记得)"
)
_SHARE_OF_RULE = 0.75


class Remark(NamedTuple):
    quote: str
    text: str  # what it asks for
    is_correction: bool  # if not, it may be just the next step of a task


def remarks_in(message: Message) -> Iterator[Remark]:
    found = cues.detect(message.text, after_rejection=message.after_rejection).findings
    cued = [finding.quote for finding in found if finding.rule and finding.kind != "approval"]
    for sentence in dict.fromkeys([*cued, *split_sentences(message.text)]):
        if reminder := _REMINDER.match(sentence):
            yield Remark(sentence, sentence[reminder.end() :], True)
            if not read_advice(reminder[0]).unwanted:  # the request may come before the reminder
                yield Remark(sentence, sentence, True)
        elif sentence in cued or not sentence.endswith(("?", "？")):
            yield Remark(sentence, sentence, sentence in cued)


def repeats(remark: Remark, written: str) -> bool:
    """Tell whether a remark asks for what is written. Words that correct nothing must be a copy of it."""
    rule, said = read_advice(written), read_advice(remark.text)
    if not remark.is_correction:
        is_copy = len(said.terms) > 1 and said.terms == rule.terms
        return is_copy and is_order(written) and is_stated_by(written, remark.text)
    if is_stated_by(written, remark.text):
        return True
    if not is_order(written) or bool(rule.unwanted) != bool(said.unwanted):
        return False
    # It names the rule's action and leaves out when to do it, or it holds most of the rule and some more.
    action, own = (rule.wanted | rule.unwanted) - rule.omitted - FILLER, said.terms - FILLER
    is_part = len(action) > 1 and action <= own <= rule.terms and said.links <= rule.links
    shared = len(rule.terms & own)
    is_most = shared >= max(3, _SHARE_OF_RULE * len(rule.terms), len(own) / 2) and gist(written) <= said.terms
    is_turned = rule.wanted & said.unwanted or rule.unwanted & said.wanted
    is_opposed = is_turned or contradicts(written, remark.text) or is_exception(written, remark.text)
    return (is_part or is_most) and not is_opposed
