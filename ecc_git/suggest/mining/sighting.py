"""A habit, and a sighting of that habit in one session."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from ecc_git.text.secrets import redact

HabitKind = Literal["fix", "workflow", "tool", "files", "naming"]

_MOST_OF_A_KIND = 200  # in one session
_SEPARATOR = " | "


class Sighting(NamedTuple):
    key: str  # equal for the same habit in another session
    kind: HabitKind
    trigger: str
    action: str
    domain: str
    count: int  # type: ignore[assignment]  # hides tuple.count
    skill: str


class Habit(NamedTuple):
    key: str
    kind: HabitKind
    trigger: str
    action: str
    domain: str
    skill: str
    sessions: list[str]
    sightings: int
    confidence: float
    reason: str


def seen(
    kind: HabitKind, parts: Sequence[str], trigger: str, action: str, domain: str, skill: str
) -> Sighting:
    return Sighting(_SEPARATOR.join((kind, *parts)), kind, trigger, action, domain, 1, skill)


def parts_of(key: str) -> list[str]:
    return key.split(_SEPARATOR)[1:]


def tallied(found: Iterable[Sighting]) -> list[Sighting]:
    """Merge the sightings by key, the most frequent first. Drop any sighting that would hold a secret."""
    by_key = defaultdict(list)
    for sighting in found:
        by_key[sighting.key].append(sighting)
    merged = [
        same[0]._replace(count=len(same), skill=shared_skill(same))
        for same in sorted(by_key.values(), key=len, reverse=True)[:_MOST_OF_A_KIND]
    ]
    return [one for one in merged if all(redact(text) == text for text in (one.key, one.trigger, one.action))]


def shared_skill(same: Sequence[Sighting]) -> str:
    """Return the skill that was in use in more than half of the sightings, or an empty string."""
    votes: Counter[str] = Counter()
    for sighting in same:
        votes[sighting.skill] += sighting.count
    skill, count = votes.most_common(1)[0]
    return skill if 2 * count > votes.total() else ""


def listed(names: Sequence[str]) -> str:
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} and {last}" if first else last
