"""Decide whether two instructions say the same thing, opposite things, or different things.

In doubt they are different: joining two rules loses one, while a duplicate is only one more to review.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ecc_git.text.choices import CHINESE_EMPHASIS, CHOICES, EMPHASIS, FILLER, MEASURES, PLACES, SYNONYMS
from ecc_git.text.everyday import is_everyday
from ecc_git.text.tokens import overlap, terms, words

_CLAUSE_BREAK = re.compile(
    r"(?P<against>\b(?:never|not|no|nor|cannot|[a-z]+n['’]t|(?:do|does|should|ca|wo)nt|avoid|stop"
    r"|instead of|rather than|over)\b"
    r"|不要|不能|不准|不许|不用|不再|而不是|而非|禁止|避免|绝不|切勿|(?<![分特区级识类个])别)"
    r"|(?P<next>[;,；，。!！]|[.:](?=\s|$)|\s[-–—]+\s|\b(?:but|and use|and always|unless)\b|改用|而是)"
    r"|(?P<setting>\b(?:for|in|on|to|from|when|whenever|before|after|during|inside|without|while)\b)",
    re.IGNORECASE,
)
_OPPOSITE_LINKS = {"before": "after", "after": "before", "to": "from", "from": "to"}
# The tokeniser drops these words, although each of them can turn an instruction round.
_EXCEPTIONS = re.compile(r"\b(?:without|unless|until)\b", re.IGNORECASE)
_WITHOUT = re.compile(r"\bwithout\b([^,;.]*)", re.IGNORECASE)
_DIRECTIONS = (("on", "off"), ("up", "down"), ("in", "out"), ("above", "below"), ("before", "after"))


class Advice(NamedTuple):
    """The terms of an instruction: what to do, what not to do, and where that holds."""

    wanted: frozenset[str]
    unwanted: frozenset[str]
    setting: frozenset[str]
    links: frozenset[tuple[str, str]]  # ("before", "commit")
    exceptions: frozenset[str]  # the words "without", "unless" and "until"
    omitted: frozenset[str]  # the terms after "without"
    words: frozenset[str]

    @property
    def terms(self) -> frozenset[str]:
        return self.wanted | self.unwanted | self.setting


@lru_cache(maxsize=65536)
def read_advice(text: str) -> Advice:
    parts: dict[str, set[str]] = {"next": set(), "against": set(), "setting": set()}
    links: set[tuple[str, str]] = set()
    part, word, start = "next", "", 0
    for turn in [*_CLAUSE_BREAK.finditer(text), None]:
        found = _terms(text[start : turn.start() if turn else None])
        parts[part] |= found
        links |= {(word, term) for term in found if word in _OPPOSITE_LINKS}
        if turn:
            if found or turn.lastgroup != "setting":  # in "never use in tests" the setting is the point
                part = str(turn.lastgroup)
            word, start = turn[0].lower(), turn.end()
    named = parts["next"] | parts["against"]
    implied = {term for choice in CHOICES if choice.options & named for term in choice.subject}
    wanted, unwanted, setting = (frozenset(found - implied) for found in parts.values())
    shared = wanted & unwanted  # "named exports, not default exports" is about exports
    return Advice(
        wanted - shared,
        unwanted - shared,
        (setting | shared) - (wanted ^ unwanted),
        frozenset(links),
        frozenset(_EXCEPTIONS.findall(text.lower())),
        frozenset(_terms(" ".join(_WITHOUT.findall(text)))),
        frozenset(words(text.lower())),
    )


def _terms(text: str) -> set[str]:
    if not text.isascii():
        text = re.sub(f"(?:{CHINESE_EMPHASIS})(?![户例求])|(?:添?加|编?写)(?=注释|测试|文档|类型)", " ", text)
        text = re.sub("回复|回答", " reply ", text)
    return {SYNONYMS.get(term, term) for term in terms(text)} - EMPHASIS


def situated(action: str, trigger: str) -> str:
    """Append to an action the language or kind of file to which its trigger confines it."""
    places = [word for word in words(trigger) if PLACES.intersection(terms(word))]
    return f"{action.rstrip('.。')} in {' '.join(places)}" if places else action


def with_rivals(text: str) -> str:
    """Extend a search query with the alternatives to the tools it names, to find contradictions too."""
    own = read_advice(text).terms
    return " ".join([text, *(choice.words for choice in CHOICES if own & choice.options)])


def same_advice(first: str, second: str) -> bool:
    return covers(first, second) or covers(second, first)


def covers(known: str, new: str) -> bool:
    """Say whether `new` is a near copy of `known`, or of one of its clauses."""
    a, b = read_advice(known), read_advice(new)
    if not a.terms or not b.terms:
        return known.casefold().split() == new.casefold().split()
    if a.wanted & b.unwanted or a.unwanted & b.wanted or (b.unwanted and not a.unwanted) or _reversed(a, b):
        return False
    if (a.unwanted and not (a.wanted or b.unwanted)) or _differ_in_direction(a, b):
        return False
    said = a.terms - (frozenset() if b.wanted else a.wanted) - (frozenset() if b.unwanted else a.unwanted)
    shorter, longer = sorted((said, b.terms), key=len)
    if len(shorter) == 1 and len(longer - FILLER) > 2:  # a bare word, such as "Testing", is no whole rule
        return False
    return bool(shorter) and shorter <= longer and not _distinctive(longer - shorter)


def is_stated_by(written: str, said: str) -> bool:
    """Say whether a written rule holds all that the person said. "Use pnpm" also says "not npm"."""
    if covers(written, said):
        return True
    a, b = read_advice(written), read_advice(said)
    rivals = {term for choice in CHOICES if choice.options & a.wanted for term in choice.options} - a.terms
    is_same_choice = bool(b.unwanted) and b.unwanted <= rivals and b.wanted <= a.wanted
    return is_same_choice and not _distinctive((a.terms ^ b.terms) - b.unwanted - a.unwanted)


def _differ_in_direction(a: Advice, b: Advice) -> bool:
    one, other = a.words - b.words, b.words - a.words
    turned = any({x, y} & one and {x, y} & other for x, y in _DIRECTIONS)
    return turned or (a.exceptions, a.omitted) != (b.exceptions, b.omitted)


def contradicts(first: str, second: str) -> bool:
    a, b = read_advice(first), read_advice(second)
    return not _own_setting(a, b) and not _own_setting(b, a) and _opposed(a, b)


def possible_contradictions(texts: Sequence[str]) -> set[tuple[int, int]]:
    """Return the pairs of indexes that are worth passing to `contradicts`, without trying every pair."""
    asks: dict[object, list[int]] = defaultdict(list)
    answers: dict[object, list[int]] = defaultdict(list)
    for index, advice in enumerate(map(read_advice, texts)):
        subject = frozenset(term for term in advice.terms if not term.isdigit())
        mutual = [subject, *(choice for choice in CHOICES if advice.terms & choice.options)]
        for key in (*mutual, *advice.unwanted, *advice.omitted):
            asks[key].append(index)
        for key in (*mutual, *advice.wanted):
            answers[key].append(index)
    pairs = (pair for key, askers in asks.items() for pair in product(askers, answers.get(key, ())))
    return {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}


def is_exception(first: str, second: str) -> bool:
    """Say whether one instruction reverses the other, but only in a narrower setting."""
    a, b = read_advice(first), read_advice(second)
    return _own_setting(a, b) != _own_setting(b, a) and _opposed(a, b)


def _distinctive(found: frozenset[str]) -> set[str]:
    return {term for term in found - FILLER if term.isdigit() or term == "go" or not is_everyday(term)}


def _own_setting(a: Advice, b: Advice) -> bool:
    """Say whether `a` is confined to a setting that `b` does not mention."""
    if _reversed(a, b):
        return False
    rivals = {term for choice in CHOICES if choice.options & b.terms for term in choice.options}
    return any(not term.isdigit() for term in _distinctive(a.setting - b.terms - rivals))


def _opposed(a: Advice, b: Advice) -> bool:
    same_terms = a.terms == b.terms and a.unwanted == b.unwanted
    return (
        _forbids(a, b)
        or _forbids(b, a)
        or _chooses_rival(a, b)
        or _other_number(a, b)
        or (same_terms and (_reversed(a, b) or _omits(a, b) or _omits(b, a)))
    )


def _omits(a: Advice, b: Advice) -> bool:
    """Say whether `a` skips what `b` asks for: "install without asking" and "ask before installing"."""
    return bool(a.omitted & b.wanted) and not (a.unwanted or b.omitted)


def _reversed(a: Advice, b: Advice) -> bool:
    """Say whether the order is reversed, as in "lint before tests" and "lint after tests"."""
    one, other = a.links - b.links, b.links - a.links
    turned = any((_OPPOSITE_LINKS[word], term) in other for word, term in one)
    swapped = any(w == v and t in b.wanted and u in a.wanted for w, t in one for v, u in other)
    return turned or swapped


def _forbids(a: Advice, b: Advice) -> bool:
    if not a.unwanted & b.wanted or (a.wanted and a.wanted <= b.wanted and a.unwanted <= b.unwanted):
        return False
    banned = a.unwanted - b.unwanted
    differs = _distinctive(banned - b.wanted - b.setting) and _distinctive(b.wanted - banned - a.setting)
    shared = banned & b.wanted
    is_specific = bool(_distinctive(shared)) or banned == b.wanted
    return not differs and is_specific and 2 * len(shared) >= max(len(banned), len(b.wanted - a.wanted))


def _chooses_rival(a: Advice, b: Advice) -> bool:
    for choice in CHOICES:
        mine, theirs = ((side.terms - side.unwanted) & choice.options for side in (a, b))
        if a.wanted and b.wanted and mine and theirs and not mine & theirs:
            rest_a, rest_b = (side.terms - choice.options for side in (a, b))
            unshared = _distinctive(((a.wanted - rest_b) | (b.wanted - rest_a)) - choice.options)
            if all(term.isdigit() for term in unshared) or overlap(rest_a, rest_b) >= 0.6:
                return True
    return False


def _other_number(a: Advice, b: Advice) -> bool:
    one, other = a.terms - b.terms, b.terms - a.terms
    only_numbers = bool(one and other) and all(term.isdigit() for term in one | other)
    return only_numbers and bool(a.terms & MEASURES) and bool(a.unwanted) == bool(b.unwanted)


def gist(text: str) -> frozenset[str]:
    """Return the distinctive terms of an instruction, which are equal for plain rewordings of it."""
    return frozenset(_distinctive(read_advice(text).terms))
