"""Whether a sentence can be understood without the conversation in which it was said."""

from ecc_git.detect.cues.english_clauses import POLITE_REQUEST
from ecc_git.detect.cues.markers import REPEATED
from ecc_git.detect.cues.patterns import mask, pattern
from ecc_git.detect.cues.specificity import is_specific

_LISTED_CHOICE = pattern(
    r"""\#\d{1,2}\b | \b(?:option|approach|alternative)\ (?:\d|[b-d]\b|(?-i:A)\b) | ^(?-i:[A-D])[.)]
      | \b(?:this|that|the\ (?:first|second|third|last|other))\ ones?\b | \bthe\ (?:former|latter|above)\b
      | 方案\s*[a-d\d一二三] | 第[一二三\d]+[个种] | 刚才 | 上面"""
)
_PRONOUN = pattern(
    r"""\b(?:it|them)\b(?!'?s\b|\ is\b|\ when\b|\ simple\b)
      | \b(?:this|that|these|those)(?=\s*(?:[,.;!?]|$)
        |\ (?:in|to|for|on|with|again|way|here|from|every|before|after)\b)
      | 它 | [这那][样么]"""
)
_QUESTION = pattern(r"(?:[?？]|吗)\W*$")
_ASKS_FOR_SOMETHING = pattern(rf"\b{POLITE_REQUEST} | \b(?:ok(?:ay)?|got\ it)\W*$ | 能不能 | [好行]吗")


def stands_alone(sentence: str) -> bool:
    """Return False for a question, and for a sentence that points at something which it does not name."""
    masked = mask(sentence)
    if _QUESTION.search(masked) and not (_ASKS_FOR_SOMETHING.search(masked) or REPEATED.search(masked)):
        return False
    pronoun = _PRONOUN.search(masked)
    # A pronoun may refer to an earlier noun of the sentence, but the first word or two are its verb.
    return not _LISTED_CHOICE.search(masked) and (not pronoun or _names_a_thing(sentence[: pronoun.start()]))


def _names_a_thing(opening: str) -> bool:
    words = opening.split()
    return is_specific(" ".join(words[:-1]) if opening.isascii() else opening[:-2])
