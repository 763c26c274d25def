"""Count the sessions in which each request is made."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import terms


@dataclass(frozen=True)
class Recurring:
    # The person's own whole sentence that best states the request.
    sentence: str
    # For each message that makes the request, its index and the verbatim sentence.
    mentions: list[tuple[int, str]]


def find_recurring(messages: Sequence[tuple[str, str]]) -> list[Recurring]:
    """Find the requests that recur in `messages`, which are (session, typed text), oldest first."""
    said: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
    for index, (_, text) in enumerate(messages):
        for sentence in split_sentences(text):
            if len(terms(sentence)) >= 3 and not sentence.endswith("?"):
                said[tuple(sentence.casefold().split())].setdefault(index, sentence)
    counted = [(len({messages[index][0] for index in own}), own) for own in said.values()]
    ranked = [own for sessions, own in sorted(counted, key=lambda pair: -pair[0]) if sessions >= 3]
    return [Recurring(own[min(own)], list(own.items())) for own in ranked]
