"""Finding the entities that facts name. Nothing is stored, so entities cannot disagree with the facts."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.kinds.memory.trust import HIDDEN_BELOW, rank_factor
from ecc_git.store.index.queries import alias_facts
from ecc_git.store.index.ranking import whole_word
from ecc_git.store.index.reader import Index, Row
from ecc_git.text.everyday import is_everyday
from ecc_git.text.tokens import STOP_WORDS, terms

_CAPITALISED = r"(?:[A-Z][A-Za-z0-9]*(?:[.-][A-Za-z0-9]+)*(?:\+\+|#)?|[a-z]+[A-Z][A-Za-z0-9]*)"
_NAME = re.compile(
    r"`(?P<code>[^`\n]{2,40})`|[\"“「《](?P<quoted>[^\"”」》\n]{2,30})[\"”」》]"
    rf"|(?<![A-Za-z0-9_/.-])(?P<name>{_CAPITALISED}(?: {_CAPITALISED})*(?:(?<=Inc|Ltd)\.)?)"
    r"|(?P<body>(?:(?![的了是在和与为从给对于用把这那个家我们该])[\u4e00-\u9fff]){2,4}(?:公司|集团|大学|银行|团队))"
)
_MOST_RELATED = 20


class About(NamedTuple):
    entities: list[list[str]]  # the names of each
    facts: list[Row]
    related: list[tuple[str, int]]  # with the number of facts that they share


def entities_in(text: str) -> list[str]:
    """Return the distinct names in a text, recognised by capitals, quotes or a Chinese suffix."""
    names: dict[str, str] = {}
    for found in _NAME.finditer(text):
        name = found[found.lastgroup or 0].strip()
        if found["name"]:
            name = _proper(name.split(), text[: found.start()].rstrip(" -*")[-1:] in ".!?:\n")
        if len(name) > 1:
            names.setdefault(_key(name), name)
    return list(names.values())


def _proper(words: list[str], starts_sentence: bool) -> str:
    while words and words[0].lower() in STOP_WORDS:
        words, starts_sentence = words[1:], False
    if starts_sentence and len(words) == 1 and words[0].istitle() and all(map(is_everyday, terms(words[0]))):
        return ""
    return " ".join(words)


def _key(name: str) -> str:
    return " ".join(name.casefold().split()).rstrip(".")


def alias_groups(index: Index, scopes: Sequence[str]) -> dict[str, list[str]]:
    """Map each normalised name to all the names of its entity, the main name first."""
    groups: dict[str, list[str]] = {}
    for row in alias_facts(index, scopes, HIDDEN_BELOW):
        joined: dict[str, str] = {}
        for alias in row.data.get("aliases", ()):
            for name in groups.get(_key(alias), [alias]):
                joined.setdefault(_key(name), name)
        groups |= {key: list(joined.values()) for key in joined}
    return groups


def about(index: Index, scopes: Sequence[str], names: Sequence[str]) -> About:
    """Return the facts that mention all of these entities by any alias, and the entities related to them."""
    groups, now = alias_groups(index, scopes), clock.now()
    wanted = [groups.get(_key(name), [name]) for name in names]
    patterns = [_mention(group) for group in wanted]
    facts = [
        row
        for row in index.visible("fact", scopes)
        if row.weight >= HIDDEN_BELOW and _names_all(row, patterns) and "aliases" not in row.data
    ]
    facts.sort(key=lambda row: (-rank_factor(row.weight, row.decays_from, now), row.id))
    own = {_key(name) for group in wanted for name in group}
    related: Counter[str] = Counter()
    for row in facts:
        found = (*row.data.get("entities", ()), *entities_in(row.text))
        related.update({groups.setdefault(_key(name), [name])[0] for name in found if _key(name) not in own})
    return About(wanted, facts, sorted(related.items(), key=lambda item: (-item[1], item[0]))[:_MOST_RELATED])


def _mention(names: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(whole_word(key) for key in map(_key, names) if key) or "(?!)")


def _names_all(row: Row, patterns: list[re.Pattern[str]]) -> bool:
    given = row.data.get("entities", ()) if '"entities"' in row.data_json else ()
    text = "\n".join([" ".join(row.text.split()), *given]).casefold()
    return all(pattern.search(text) for pattern in patterns)
