"""Deciding whether a fact repeats or contradicts another. In doubt they count as different, and both stay."""

import re
from difflib import SequenceMatcher
from enum import StrEnum

from ecc_git.store.index.reader import Row
from ecc_git.store.index.search import search
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import with_rivals
from ecc_git.text.choices import CHOICES
from ecc_git.text.tokens import overlap, stem, terms

_CANDIDATES = 30
_LEAST_OVERLAP = 0.75
_LONGEST = 2000
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:[./:@-]+[^\W\u3040-\u9fff]+)*")
_IGNORED = re.compile(r"\b(?:the|an?(?= \w)|now|currently|actually|do|does)\b|现在|目前|[的了]")
_NEGATION = re.compile(r"\b(?:not|never|no longer)\b|n['’]t\b|不再|不|没")
# What follows one of these is the value that a fact gives its subject.
_GIVES_ONE_VALUE = re.compile(
    r"\b(?:is|are|runs? (?:on|at|in)|listens? on|lives? (?:in|at)|defaults? to|expires?|happens?"
    r"|port|version)\b|是|为|位 于|住 在|行 在|署 在|端 口|版 本|叫"
)
_GIVES_A_VALUE = re.compile(r"\b(?:uses?|requires?|prefers?|takes?|has|needs?|allows?)\b|用|喜 欢|偏 好")
_NUMBERING = frozenset(["number", "no", "fact", "note", "item", "entry", "test", "topic", "第"])


class Relation(StrEnum):
    NEAR = "near-duplicate"
    CONTRADICTION = "contradiction"


def relation(first: str, second: str) -> Relation | None:
    """Return how two facts are related, or None if they are simply different facts."""
    a, b = _tokens(first), _tokens(second)
    negated = bool(_NEGATION.search(first.lower())) != bool(_NEGATION.search(second.lower()))
    one, other = (frozenset(terms(_NEGATION.sub("", text.lower()))) for text in (first, second))
    changes = _changes(a, b)
    if not changes:
        return Relation.CONTRADICTION if negated else Relation.NEAR
    if not negated and _gives_other_value(a, b, changes):
        return Relation.CONTRADICTION
    nested = (one <= other or other <= one) and _numbers(first) == _numbers(second)
    if nested and min(len(one), len(other)) >= 2 and overlap(one, other) >= _LEAST_OVERLAP:
        return Relation.CONTRADICTION if negated else Relation.NEAR
    return None


def rivals(
    workspace: Workspace, text: str, scopes: list[str], by_meaning: bool = False
) -> dict[Row, Relation]:
    """Return the stored facts that `text` nearly repeats or contradicts."""
    matches = search(workspace.index, with_rivals(text), scopes, ["fact"], _CANDIDATES)
    facts = (match.row for match in matches if "aliases" not in match.row.data)
    found = {row: how for row in facts if (how := relation(row.text, text))}
    if by_meaning:
        from ecc_git.store.index.meaning import near

        for row in near(workspace.index, workspace.store.settings, text, scopes, "fact"):
            if _numbers(row.text) == _numbers(text) and not _shares_frame(row.text, text):
                found.setdefault(row, Relation.NEAR)
    return found


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_IGNORED.sub("", _NEGATION.sub("", text[:_LONGEST].casefold())))


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))


def _changes(a: list[str], b: list[str]) -> list[tuple[str, int, int, int, int]]:
    matcher = SequenceMatcher(None, list(map(stem, a)), list(map(stem, b)), autojunk=False)
    return [change for change in matcher.get_opcodes() if change[0] != "equal"]


def _shares_frame(first: str, second: str) -> bool:
    """Return whether two sentences differ in one place only, which an embedding wrongly rates as alike."""
    return [change[0] for change in _changes(_tokens(first), _tokens(second))] == ["replace"]


def _gives_other_value(a: list[str], b: list[str], changes: list[tuple[str, int, int, int, int]]) -> bool:
    """Return whether `b` gives the subject of `a` another value. A changed subject is another fact."""
    if len(changes) != 1 or changes[0][0] != "replace":
        return _same_but_for_number(a, b)
    _, start, end, other_start, other_end = changes[0]
    before, old, new = " ".join(a[:start]), " ".join(a[start:end]), " ".join(b[other_start:other_end])
    if not start or a[start - 1] in _NUMBERING:
        return False
    numeric = bool(_numbers(old) and _numbers(new))
    if verb := _GIVES_ONE_VALUE.search(before):
        has_subject = bool(terms(before[: verb.start()].replace(" ", "" if not before.isascii() else " ")))
        between = terms(before[verb.end() :])
        if (has_subject or verb[0] in ("port", "端 口")) and len(between) <= (2 if numeric else 1):
            return numeric or max(end - start, other_end - other_start) <= 3
    rival = any(choice.options & set(terms(old)) and choice.options & set(terms(new)) for choice in CHOICES)
    return bool(_GIVES_A_VALUE.search(before)) and (numeric or rival)


def _same_but_for_number(a: list[str], b: list[str]) -> bool:
    """Return whether a fact is reworded with another final number: "API port: 80", "the API port is 90"."""
    if not (a and b) or a[-1] == b[-1] or not (_numbers(a[-1]) and _numbers(b[-1])):
        return False
    one, other = (set(terms(" ".join(side[:-1]))) for side in (a, b))
    return one == other and len(one) >= 2 and _NUMBERING.isdisjoint(a + b)
