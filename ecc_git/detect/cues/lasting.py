"""Whether a sentence that gives an instruction deserves a proposal although it was said only once."""

from ecc_git.detect.cues import markers
from ecc_git.detect.cues.patterns import is_chinese, mask
from ecc_git.detect.cues.verdict import Verdict
from ecc_git.detect.cues.vocabulary import CRAFT, IDENTIFIER

# The whole sentence is proposed, and a long one is mostly about the task at hand.
_MOST_WORDS = 25
_MOST_CHINESE_CHARACTERS = 30
_MOST_UNMARKED_WORDS = 20
_REPLIES = ("or ", "but ", "if so")


def is_lasting(sentence: str, verdict: Verdict, *, in_brief: bool) -> bool:
    """`in_brief` says that the sentence is one of many that describe a task, and so mostly a term of it."""
    masked = mask(sentence)
    if sentence.endswith((":", "：")) or "for now" in masked.lower():
        return False
    if markers.STANDING.search(masked):
        return True
    if markers.is_one_off(sentence):
        return False
    if markers.UNIVERSAL.search(masked):
        return not in_brief or bool(CRAFT.search(masked) or IDENTIFIER.search(masked))
    # Only its grammar speaks for the sentence now, so it must be short and open a thought of its own.
    is_plain = len(sentence.split()) <= _MOST_UNMARKED_WORDS and not sentence.lower().startswith(_REPLIES)
    return verdict.kind == "rule" and is_plain and not in_brief and not is_long(sentence)


def is_long(sentence: str) -> bool:
    if is_chinese(sentence):
        return sum(not character.isascii() for character in sentence) > _MOST_CHINESE_CHARACTERS
    return len(sentence.split()) > _MOST_WORDS
