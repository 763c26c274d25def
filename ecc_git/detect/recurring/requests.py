"""Count the sessions in which each request is made, and keep the requests that recur."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ecc_git.detect.recurring.choosing import Statement, best_statement
from ecc_git.detect.recurring.clauses import Clause
from ecc_git.detect.recurring.history import History, Mention

# Two sessions are enough only for a request about the way of working that has a plain sentence of its own.
_FEWEST_SESSIONS = 2
_SEVERAL_SESSIONS = 3
_PLAIN_FIT = 0.4
_LEAST_FIT = 0.2
# Shorter than this, a request that is always a whole message is a step such as "run it again".
_WORDS_BEYOND_CHATTER = 4
# These keep the work linear: every request gets a quick count, and the promising ones a thorough one.
_QUICK_COUNT = 20
_THOROUGH_COUNT = 200


@dataclass(frozen=True)
class Recurring:
    # The person's own whole sentence that best states the request.
    sentence: str
    # For each message that makes the request, its index and the verbatim sentence.
    mentions: list[tuple[int, str]]


def find_recurring(messages: Sequence[tuple[str, str]]) -> list[Recurring]:
    """Find the requests that recur in `messages`, which are (session, typed text), oldest first.

    The request that is made in the most sessions comes first.
    """
    history = History(messages)
    found: dict[Clause, tuple[int, Recurring]] = {}
    taken: set[str] = set()
    for request in _most_repeated_first(history):
        if all(mention.sentence in taken for mention in history.said[request]):
            continue
        mentions = [m for m in history.repeats_of(request, _THOROUGH_COUNT) if m.sentence not in taken]
        if not _recurs(history, request, mentions) or any(_is_same(request, earlier) for earlier in found):
            continue
        statement = best_statement(mentions)
        if statement and _is_worth_proposing(history, request, mentions, statement):
            found[request] = _sessions(mentions), _recurring(statement.sentence, mentions)
            taken.update(mention.sentence for mention in mentions)
    return [recurring for _, recurring in sorted(found.values(), key=lambda pair: -pair[0])]


def _sessions(mentions: Iterable[Mention]) -> int:
    return len({mention.session for mention in mentions})


def _most_repeated_first(history: History) -> list[Clause]:
    counts = {clause: _sessions(history.repeats_of(clause, _QUICK_COUNT)) for clause in history.said}
    repeated = [clause for clause, sessions in counts.items() if sessions >= _FEWEST_SESSIONS]
    return sorted(repeated, key=lambda clause: (-counts[clause], -len(clause.terms)))


def _recurs(history: History, request: Clause, mentions: list[Mention]) -> bool:
    if request.practice:
        return _sessions(mentions) >= _FEWEST_SESSIONS
    if _sessions(mentions) < _SEVERAL_SESSIONS or history.is_subject_matter(request, mentions):
        return False
    length = max(len(request.terms), len(mentions[0].sentence.split()))
    return length >= _WORDS_BEYOND_CHATTER or not all(mention.is_alone for mention in mentions)


def _is_same(one: Clause, other: Clause) -> bool:
    """Whether two requests, which are too far apart to be counted together, still say much the same."""
    shared = one.terms & other.terms
    overlaps = len(shared) > 1 and 2 * len(shared) > min(len(one.terms), len(other.terms))
    return overlaps and not shared.isdisjoint(one.telling) and not one.opposes(other)


def _is_worth_proposing(history: History, request: Clause, mentions: list[Mention], best: Statement) -> bool:
    """The more of the best sentence belongs to one task, the surer the request itself must be."""
    if _sessions(mentions) < _SEVERAL_SESSIONS:
        return best.fit >= _PLAIN_FIT and not best.flaws
    in_the_same_words = _sessions(history.said[request]) >= _SEVERAL_SESSIONS
    return in_the_same_words or best.fit >= (_LEAST_FIT if request.practice else _PLAIN_FIT)


def _recurring(sentence: str, mentions: list[Mention]) -> Recurring:
    # A message that says it twice is listed once, and with the chosen sentence if it holds that one.
    by_message = {m.message: m.sentence for m in sorted(mentions, key=lambda m: m.sentence == sentence)}
    return Recurring(sentence, sorted(by_message.items()))
