"""Whether two instructions say the same thing, opposite things, or different things."""

import re
from functools import lru_cache
from typing import NamedTuple

from ecc_git.text.tokens import terms

_TURN = re.compile(
    r"(?P<against>\b(?:never|not|no|don['’]?t|shouldn['’]?t|avoid|stop|instead of|rather than|over)\b"
    r"|不要|不能|不准|不许|不用|不再|而不是|而非|禁止|避免|绝不|切勿|(?<![分特区级识类个])别)"
    r"|(?P<next>[;,；，。!！]|[.:](?=\s|$)|\s[-–—]+\s|\b(?:but|and use|and always|unless)\b|改用|而是)"
    r"|(?P<setting>\b(?:for|in|on|to|when|whenever|before|after|during|inside|without|while)\b)",
    re.IGNORECASE,
)
_EMPHASIS = frozenset(
    terms(
        "prefer make ensure remember stick switch project repository codebase future forward time"
        " directly code"
    )
)
# Choosing one of a group rules out the others.
_RIVAL_WORDS = (
    "tabs spaces",
    "npm pnpm yarn bun",
    "pip uv poetry pipenv conda",
    "jest vitest mocha",
    "pytest unittest",
    "rebase merge",
    "single double",
    "relative absolute",
    "named default",
    "english chinese japanese german french spanish",
    "snake camel kebab pascal",
    "eslint biome",
    "prettier biome",
    "black ruff",
    "flake8 ruff",
    "中文 英文",
)
_RIVALS = [frozenset(terms(group)) for group in _RIVAL_WORDS]


class Advice(NamedTuple):
    """The terms of an instruction: what to do, what not to do, and where that holds."""

    wanted: frozenset[str]
    unwanted: frozenset[str]
    setting: frozenset[str]

    @property
    def terms(self) -> frozenset[str]:
        return self.wanted | self.unwanted | self.setting


@lru_cache(maxsize=4096)
def read_advice(text: str) -> Advice:
    parts: dict[str, set[str]] = {"next": set(), "against": set(), "setting": set()}
    part, start = "next", 0
    for turn in _TURN.finditer(text):
        found = terms(text[start : turn.start()])
        parts[part].update(found)
        if found or turn.lastgroup != "setting":  # in "never use in tests" the setting is the point
            part = str(turn.lastgroup)
        start = turn.end()
    parts[part].update(terms(text[start:]))
    wanted, unwanted, setting = (frozenset(found - _EMPHASIS) for found in parts.values())
    shared = wanted & unwanted  # "named exports, not default exports" is about exports
    return Advice(wanted - shared, unwanted - shared, (setting | shared) - (wanted ^ unwanted))


def with_rivals(text: str) -> str:
    """The text and the words of its alternatives: a query that also finds what contradicts it."""
    own = read_advice(text).terms
    return " ".join(
        [text, *(words for words, group in zip(_RIVAL_WORDS, _RIVALS, strict=True) if own & group)]
    )


def contradicts(first: str, second: str) -> bool:
    a, b = read_advice(first), read_advice(second)
    if a.setting - b.terms and b.setting - a.terms:  # each holds somewhere else
        return False
    return _forbids(a, b) or _forbids(b, a) or _chooses_rival(a, b)


def _forbids(a: Advice, b: Advice) -> bool:
    if not a.unwanted & b.wanted or (a.wanted and a.wanted <= b.wanted and a.unwanted <= b.unwanted):
        return False
    banned = a.unwanted - b.unwanted
    covered = banned <= b.wanted | b.setting or b.wanted <= banned | a.setting
    return covered and 2 * len(banned & b.wanted) >= max(len(banned), len(b.wanted - a.wanted))


def _chooses_rival(a: Advice, b: Advice) -> bool:
    mine, theirs = (a.terms - a.unwanted if a.wanted else a.wanted), b.terms - b.unwanted
    for group in _RIVALS:
        if b.wanted and mine & group and theirs & group and not mine & theirs & group:
            rest_a, rest_b = a.terms - group, b.terms - group
            if rest_a <= rest_b or rest_b <= rest_a or overlap(rest_a, rest_b) >= 0.6:
                return min(len(rest_a), len(rest_b)) > 0 or max(len(rest_a), len(rest_b)) <= 3
    return False


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """Jaccard similarity."""
    return len(first & second) / (len(first | second) or 1)


def same_advice(first: str, second: str) -> bool:
    """Errs towards no: joining two rules loses one, while a duplicate is only one more to review."""
    return covers(first, second) or covers(second, first)


def covers(known: str, new: str) -> bool:
    """Whether `new` says nothing that `known` does not."""
    a, b = read_advice(known), read_advice(new)
    if not b.terms:
        return known.casefold().split() == new.casefold().split()
    if a.wanted & b.unwanted or a.unwanted & b.wanted or contradicts(known, new):
        return False
    if b.terms <= a.terms:
        whole_clause = b.wanted in (a.wanted, frozenset()) and b.unwanted in (a.unwanted, frozenset())
        return (whole_clause and not b.setting and bool(a.wanted and a.unwanted)) or (
            2 * len(b.terms) >= len(a.terms) and not _reordered(known, new)
        )
    same_choice = bool(a.wanted & b.wanted and a.unwanted & b.unwanted)
    settings_agree = not a.setting or not b.setting or bool(a.setting & b.terms)
    narrower = a.wanted <= b.wanted | b.setting or b.wanted <= a.wanted | a.setting
    return same_choice and settings_agree and narrower and overlap(a.terms, b.terms) >= 0.4


def _reordered(first: str, second: str) -> bool:
    """ "Test before you commit" and "test after you commit" have the same terms."""
    one, other = (set(re.findall(r"\b(?:before|after)\b", text.lower())) for text in (first, second))
    return bool(one and other and one != other)
