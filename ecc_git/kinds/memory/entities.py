"""Finding the entities that facts name. Nothing is stored, so entities cannot disagree with the facts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.kinds.memory.trust import HIDDEN_BELOW, rank_factor
from ecc_git.store.index.queries import alias_facts
from ecc_git.store.index.ranking import whole_word
from ecc_git.store.index.reader import Index, Row
from ecc_git.text import vocabulary
from ecc_git.text.tokens import STOP_WORDS

_CAPITALISED = r"(?:[A-Z][A-Za-z0-9]*(?:[.-][A-Za-z0-9]+)*(?:\+\+|#)?|[a-z]+[A-Z][A-Za-z0-9]*)"
_NAME = re.compile(
    r"`(?P<code>[^`\n]{2,40})`|[\"“「《](?P<quoted>[^\"”」》\n]{2,30})[\"”」》]"
    rf"|(?<![A-Za-z0-9_/.-])(?P<name>{_CAPITALISED}(?: {_CAPITALISED})*(?:(?<=Inc|Ltd)\.)?)"
    r"|(?P<body>(?:(?![的了是在和与为从给对于用把这那个家我们该])[\u4e00-\u9fff]){2,4}(?:公司|集团|大学|银行|团队))"
)
_EXCLAMATION = re.compile(
    r"(?:wo+w+|wh?oah?|ya+y+|(?:ha|he){2,}h?|[ao]+[hw]+|u+[ghm]+|hm+|oo+f|oops|phew|yum+|yup|nah|omg|lol|btw|fyi"
    r"|asap|congrats|sorry|dear|bye|woo+(?:hoo+)?)",
    re.IGNORECASE,
)
# Only a person or a company does these, so a word of the dictionary before one is a name.
_ACTS = re.compile(
    r" (?:owns|leads|manages|maintains|reviews|approves|prefers|likes|wrote|said|joined|founded"
    r"|works (?:on|at|for|in)"
    r"|is (?:the|our|an?) (?:\w+ )?(?:lead|owner|manager|maintainer|engineer|reviewer|contact))\b"
)
_LEADS_IN = re.compile(
    r"ask|tell|call|see|try|run|install|deploy|(?:re)?start|check|meet|met|saw|today|yesterday|tomorrow"
    r"|last|next|later|\w{4,}ly"
)
_WEEKDAY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|Tues|Thurs|Fri")
_MOST_RELATED = 20


class About(NamedTuple):
    entities: list[list[str]]  # the names of each
    facts: list[Row]
    related: list[tuple[str, int]]  # with the number of facts that they share


def entities_in(text: str, known: Set[str] = frozenset()) -> list[str]:
    """Return the distinct names in a text, recognised by capitals, quotes or a Chinese suffix.

    A capital proves nothing at the start of a sentence. A word there needs another sign of being a name,
    such as being among the `known` names of `names_in_use`.
    """
    names: dict[str, str] = {}
    for found in _NAME.finditer(text):
        name = _proper(found, known) if found["name"] else found[found.lastgroup or 0].strip()
        if len(name) > 1 and not _WEEKDAY.fullmatch(name):
            names.setdefault(_key(name), name)
    return list(names.values())


def names_in_use(texts: Iterable[str]) -> set[str]:
    """Return the names that these texts capitalise within a sentence, and not more often in lower case."""
    text = "\n".join(texts)
    inside = Counter(_key(f["name"]) for f in _NAME.finditer(text) if f["name"] and not _starts_sentence(f))
    lower = Counter(re.findall(r"(?<![\w./-])[a-z]+\b", text))
    return {name for name, count in inside.items() if count >= lower[name]}


def _starts_sentence(found: re.Match[str]) -> bool:
    last = found.string[max(0, found.start() - 4) : found.start()].rstrip(" ")[-1:]
    return not (last.isalnum() or last in (",", "&", "`", "，", "、"))


def _proper(found: re.Match[str], known: Set[str]) -> str:
    words, is_first = found["name"].split(), _starts_sentence(found)
    while words and (words[0].lower() in STOP_WORDS or _EXCLAMATION.fullmatch(words[0])):
        words, is_first = words[1:], False
    name = " ".join(words).removesuffix(" I")
    if not is_first or _key(name) in known or not re.fullmatch("[A-Z][a-z]+(?:-[a-z]+)*", words[0]):
        return name
    rest, word, after = name.partition(" ")[2], words[0].lower(), found.string[found.end() :]
    if rest:  # "Ask Alice" holds a name, and "Tim Cook" is one
        is_lead_in = _LEADS_IN.fullmatch(word) or (_key(rest) in known and not _ACTS.match(after))
        return rest if is_lead_in and vocabulary.is_english(word) else name
    if vocabulary.is_english(word.partition("-")[0]):
        return name if _ACTS.match(after) else ""
    return name if vocabulary.is_known(word) or not after.startswith((",", "!")) else ""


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
    stored = [row for row in index.visible("fact", scopes) if row.weight >= HIDDEN_BELOW]
    facts = [row for row in stored if _names_all(row, patterns) and "aliases" not in row.data]
    known = {*groups, *(_key(name) for row in stored for name in _given(row))}
    known |= names_in_use(row.text for row in stored) if facts else set()
    facts.sort(key=lambda row: (-rank_factor(row.weight, row.decays_from, now), row.id))
    own = {_key(name) for group in wanted for name in group}
    related: Counter[str] = Counter()
    for row in facts:
        found = (*_given(row), *entities_in(row.text, known))
        related.update({groups.setdefault(_key(name), [name])[0] for name in found if _key(name) not in own})
    return About(wanted, facts, sorted(related.items(), key=lambda item: (-item[1], item[0]))[:_MOST_RELATED])


def _mention(names: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(whole_word(key) for key in map(_key, names) if key) or "(?!)")


def _given(row: Row) -> Sequence[str]:
    return row.data.get("entities", ()) if '"entities"' in row.data_json else ()


def _names_all(row: Row, patterns: list[re.Pattern[str]]) -> bool:
    text = "\n".join([" ".join(row.text.split()), *_given(row)]).casefold()
    return all(pattern.search(text) for pattern in patterns)
