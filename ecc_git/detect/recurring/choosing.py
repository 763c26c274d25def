"""Choose, among the sentences that make one request, the sentence that states it best."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.detect.cues import stands_alone
from ecc_git.detect.cues.lasting import is_long
from ecc_git.detect.cues.markers import is_one_off
from ecc_git.detect.recurring import vocabulary
from ecc_git.detect.recurring.clauses import plain, terms_of
from ecc_git.detect.recurring.history import Mention

# A flaw costs this much of the fit, and a word such as "always" adds as much.
_STEP = 0.2
_PARTICULAR = re.compile(r"\d|[@$]\w|\w/\w")


class Statement(NamedTuple):
    sentence: str
    # About the share of the sentence's words that recur with the request. The rest belongs to one task.
    fit: float
    # The number of ways in which the sentence is tied to the moment at which it was said.
    flaws: int


def best_statement(mentions: Sequence[Mention]) -> Statement | None:
    """Return None if every sentence is too long to be proposed."""
    said = Counter(mention.sentence for mention in mentions)
    terms = {sentence: terms_of(plain(sentence)) for sentence in said}
    in_sessions = {(mention.session, term) for mention in mentions for term in terms[mention.sentence]}
    support = Counter(term for _, term in in_sessions)
    least_support = max(2, len({mention.session for mention in mentions}) / 2)

    def judge(sentence: str) -> Statement:
        share = sum(support[term] >= least_support for term in terms[sentence]) / (len(terms[sentence]) + 1)
        flaws = bool(_PARTICULAR.search(sentence)) + (not stands_alone(sentence)) + is_one_off(sentence)
        is_general = bool(vocabulary.ALWAYS.search(plain(sentence)))
        return Statement(sentence, share + _STEP * (is_general - flaws), flaws)

    statements = [judge(sentence) for sentence in said if not is_long(sentence)]
    return max(statements, key=lambda one: (one.fit, said[one.sentence], -len(one.sentence)), default=None)
