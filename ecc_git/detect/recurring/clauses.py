"""Pick the clauses of a message that may be requests, and reduce each to terms that can be compared."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from ecc_git.detect.cues.markers import is_one_off
from ecc_git.detect.cues.patterns import fold
from ecc_git.detect.recurring import vocabulary
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import terms

# Inflected languages change the end of a word, so only its start is compared.
_STEM_LENGTH = 6
_RUSSIAN_ENDINGS = "аеиоуыяюьй"
_LONGEST_SENTENCE = 300
# A longer message is mostly a paste or a specification, and people type before and after those.
_MOST_SENTENCES = 8
_SENTENCES_AT_EACH_END = 2
_ADDRESS = re.compile(r"@?https?://[!-~]+")
_CODE_SPAN = re.compile(r"`[^`]*`")
_PATH = re.compile(r"(?<![\w./-])[\w.-]*[_/.][\w./-]*\w", re.ASCII)
_NOT_PROSE = re.compile(r"^[/$\[<{]|[:：]\W*$|[={}|\\\t]|\w\(|\*\*[:：]|^[!-~]+$")
# A line in title case, such as "High Severity", labels a part of a pasted report.
_HEADING = re.compile(r"^[# ]*((?:[A-Z][a-z]+ ){1,3}[A-Z][a-z]+) *\r?\n *\r?\n", re.MULTILINE)
# These stand in for words that `terms` drops although they change what is asked.
_USE, _NOT, _BEFORE = "<use>", "<not>", "<before>"


class Clause(NamedTuple):
    terms: frozenset[str]
    # The terms that say more than "go on", "commit" or "run the tests".
    distinctive: frozenset[str]
    # The terms that speak of how the work is done.
    practice: frozenset[str]
    # Whether the clause is negated, says "without" and takes something away.
    stance: tuple[bool, ...]
    # The terms on the far side of "without", "before" or "instead of".
    trailing: frozenset[str]
    # What the clause says to use, if anything.
    choice: str
    sets_task: bool

    def opposes(self, other: "Clause") -> bool:
        """Tell whether one clause forbids what the other asks, reverses it or chooses something else."""
        if self.stance != other.stance or (self.choice and other.choice and self.choice != other.choice):
            return True
        shared = self.terms & other.terms
        if self.trailing and other.trailing and (self.trailing ^ other.trailing) & shared:
            return True
        mine, theirs = self.terms - shared, other.terms - shared
        if len(mine) != 1 or len(theirs) != 1:
            return False
        is_number = all(term.isdigit() for term in mine | theirs)
        return is_number or (mine <= self.practice and theirs <= other.practice)


def typed_sentences(message: str) -> list[str]:
    """Return the sentences of a message, except those that look pasted or belong to a slash command."""
    if message.lstrip().startswith("/"):
        return []
    sentences = split_sentences(message)
    if len(sentences) > _MOST_SENTENCES:
        sentences = sentences[:_SENTENCES_AT_EACH_END] + sentences[-_SENTENCES_AT_EACH_END:]
    headings = [line for line in _HEADING.findall(message) if not _speaks_of_practice(line)]
    return [sentence for sentence in sentences if _is_prose(sentence) and sentence not in headings]


@lru_cache(maxsize=4096)
def request_clauses(sentence: str) -> tuple[Clause, ...]:
    text = plain(sentence)
    if vocabulary.QUESTION.search(text) and not vocabulary.PLEA.search(text):
        return ()
    return tuple(clause for part in _parts(text) if (clause := _read(part)))


def plain(sentence: str) -> str:
    """Put a sentence in lower case, without its links, and with each path as one word: its file's name."""
    text = _ADDRESS.sub(" ", fold(sentence).lower())
    return _PATH.sub(lambda path: PurePosixPath(path[0]).stem.replace("_", ""), text)


@lru_cache(maxsize=4096)
def terms_of(text: str) -> frozenset[str]:
    """Return the stems of the words that carry the subject of a `plain` text."""
    return frozenset(_stems(text))


def _stems(text: str) -> list[str]:
    kept = vocabulary.FILLER.sub(" ", vocabulary.NEGATION.sub(" ", text))
    return [term[:_STEM_LENGTH].rstrip(_RUSSIAN_ENDINGS) or term for term in terms(kept)]


def _is_prose(sentence: str) -> bool:
    if len(sentence) > _LONGEST_SENTENCE:
        return False
    return not _NOT_PROSE.search(_ADDRESS.sub("", _CODE_SPAN.sub("code", sentence)).strip())


def _speaks_of_practice(sentence: str) -> bool:
    return any(clause.practice for clause in request_clauses(sentence))


def _parts(text: str) -> Iterator[str]:
    """Yield the clauses of a text, reading "before pushing, run ruff" as "run ruff before pushing"."""
    condition = ""
    for part in filter(None, map(str.strip, vocabulary.JOINT.split(text))):
        if vocabulary.BEFORE.match(part) and len(part) < len(text) and not condition:
            condition = part
        else:
            yield f"{part} {condition}".strip()
            condition = ""


def _read(text: str) -> Clause | None:
    if vocabulary.NO_REQUEST.match(text) or vocabulary.REPORT.search(text) or not (own := terms_of(text)):
        return None
    forbids = bool(vocabulary.PROHIBITION.search(text))
    # An order needs two things to put in order, which "commit after that" has not.
    orders = len(own) > 1 and bool(vocabulary.BEFORE.search(text) or vocabulary.AFTER.search(text))
    is_repair = bool(vocabulary.REPAIR.search(text)) and not (forbids or orders)
    if is_repair or (forbids and is_one_off(text)):
        return None
    # In "write tests" it is the noun that names the practice.
    practice = {term for found in vocabulary.PRACTICE.findall(text) for term in _stems(found.split()[-1])}
    uncommon = terms_of(vocabulary.ROUTINE_UNSPACED.sub(" ", text)) - terms_of(vocabulary.ROUTINE)
    distinctive = {term for term in uncommon if not term.isdigit()}
    negated = bool(vocabulary.NEGATION.search(text))
    marks = {mark for mark, holds in ((_NOT, negated), (_BEFORE, orders)) if holds}
    if forbids:
        practice.add(_NOT)
    if choice := _choice(text):
        practice.add(_USE + choice)
    return Clause(
        terms=own | marks | practice,
        distinctive=frozenset(distinctive | (marks if forbids else marks - {_NOT})),
        practice=frozenset(practice),
        stance=(negated, bool(vocabulary.WITHOUT.search(text)), bool(vocabulary.REMOVAL.search(text))),
        trailing=_trailing(text),
        choice=choice,
        sets_task=bool(vocabulary.BUILDING.search(text)) and not (orders or vocabulary.ALWAYS.search(text)),
    )


def _choice(text: str) -> str:
    """Return the first term of the object of "use", which Japanese puts before the verb."""
    verb = vocabulary.CHOICE.search(text)
    return next(chain(_stems(text[verb.end() :]), _stems(text[: verb.start()])), "") if verb else ""


def _trailing(text: str) -> frozenset[str]:
    for pivot in (vocabulary.WITHOUT, vocabulary.INSTEAD, vocabulary.BEFORE):
        if found := pivot.search(text):
            return terms_of(text[found.end() :])
    found = vocabulary.AFTER.search(text)
    return terms_of(text[: found.start()]) if found else frozenset()
