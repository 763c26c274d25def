"""Sightings within one session, and the habits that they add up to across sessions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ecc_git.kinds.instincts.confidence import of_sightings
from ecc_git.text.phrases import listed_as_code
from ecc_git.text.secrets import redact

Kind = Literal["tool", "files", "naming"]

MIN_SESSIONS = 3
_MOST_OF_A_KIND = 200  # in one session
_SEPARATOR = " | "
_LARGEST_GROUP = 4
# The reason given for each kind of habit. The most informative kind comes first.
_WHAT = {
    "naming": "Files were renamed or moved this way",
    "tool": "This tool was chosen over its rivals",
    "files": "These files changed together",
}


class Sighting(NamedTuple):
    key: str  # equal for the same habit in another session
    kind: Kind
    trigger: str
    action: str
    domain: str
    count: int  # type: ignore[assignment]  # hides tuple.count


class Habit(NamedTuple):
    key: str
    kind: Kind
    trigger: str
    action: str
    domain: str
    sessions: list[str]
    sightings: int
    confidence: float
    reason: str


def seen(kind: Kind, parts: Sequence[str], trigger: str, action: str, domain: str) -> Sighting:
    return Sighting(_SEPARATOR.join((kind, *parts)), kind, trigger, action, domain, 1)


def parts_of(key: str) -> list[str]:
    return key.split(_SEPARATOR)[1:]


def tallied(found: Iterable[Sighting]) -> list[Sighting]:
    """Merge the sightings by key, the most frequent first. Drop any sighting that would hold a secret."""
    by_key = defaultdict(list)
    for sighting in found:
        by_key[sighting.key].append(sighting)
    merged = [
        same[0]._replace(count=len(same))
        for same in sorted(by_key.values(), key=len, reverse=True)[:_MOST_OF_A_KIND]
    ]
    return [one for one in merged if all(redact(text) == text for text in (one.key, one.trigger, one.action))]


def files_wording(paths: Sequence[str]) -> tuple[str, str]:
    trigger = "when changing " + " or ".join(f"`{path}`" for path in paths)
    return trigger, f"Keep {listed_as_code(list(paths))} in step: they usually change together."


def recurring(by_session: Mapping[str, Sequence[Sighting]]) -> list[Habit]:
    """Return the habits seen in MIN_SESSIONS sessions or more, best first."""
    by_key: dict[str, list[tuple[str, Sighting]]] = defaultdict(list)
    for session in sorted(by_session):
        for sighting in by_session[session]:
            if sighting.kind in _WHAT:  # an earlier release kept other kinds too
                by_key[sighting.key].append((session, sighting))
    everything = [_habit(found) for found in by_key.values()]
    habits = sorted((habit for habit in everything if len(habit.sessions) >= MIN_SESSIONS), key=_rank)
    return sorted([*_uncontested(habits, everything), *_file_groups(habits, everything)], key=_rank)


def _habit(found: list[tuple[str, Sighting]]) -> Habit:
    same = [sighting for _, sighting in found]
    sessions = sorted({session for session, _ in found})
    count = sum(sighting.count for sighting in same)
    wording = Counter((one.trigger, one.action, one.domain) for one in same).most_common(1)[0][0]
    confidence = of_sightings(count)
    key, kind = same[0].key, same[0].kind
    reason = f"{_WHAT[kind]} {count} times in {len(sessions)} sessions."
    return Habit(key, kind, *wording, sessions, count, confidence, reason)


def _rank(habit: Habit) -> tuple[int, int, int, str]:
    return -len(habit.sessions), list(_WHAT).index(habit.kind), -habit.sightings, habit.key


def _uncontested(habits: list[Habit], everything: list[Habit]) -> Iterator[Habit]:
    """Yield the tools and naming styles that were chosen twice as often as all alternatives together."""
    sessions: Counter[tuple[str, ...]] = Counter()
    for habit in everything:
        sessions[habit.kind, *parts_of(habit.key)[:-1]] += len(habit.sessions)
    for habit in habits:
        question = (habit.kind, *parts_of(habit.key)[:-1])
        if habit.kind in ("tool", "naming") and 3 * len(habit.sessions) >= 2 * sessions[question]:
            yield habit


def _file_groups(habits: list[Habit], everything: list[Habit]) -> Iterator[Habit]:
    """Join pairs of files into groups. Two busy files that only sometimes change together are dropped."""
    busy: dict[str, set[str]] = defaultdict(set)
    for habit in everything:
        for path in parts_of(habit.key) if habit.kind == "files" else ():
            busy[path].update(habit.sessions)
    pairs = {
        frozenset(parts_of(habit.key)): habit
        for habit in habits
        if habit.kind == "files"
        and 3 * len(habit.sessions) >= 2 * min(len(busy[path]) for path in parts_of(habit.key))
    }
    taken: set[str] = set()
    for pair, habit in pairs.items():
        if pair & taken:
            continue
        group = set(pair)
        for path in sorted(busy.keys() - taken):
            joins = (pairs.get(frozenset((path, member))) for member in group)
            if all(other and other.sessions == habit.sessions for other in joins):
                group.add(path)
        taken |= group
        if len(group) <= _LARGEST_GROUP:  # a larger group is just one feature under way
            trigger, action = files_wording(sorted(group))
            yield habit._replace(trigger=trigger, action=action)
