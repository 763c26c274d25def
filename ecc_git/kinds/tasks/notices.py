"""What the hook has to announce, worked out ahead so that it only reads a small file."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from ecc_git.core import clock, files
from ecc_git.kinds.tasks.insights import PATTERN_DAYS, Insights
from ecc_git.kinds.tasks.patterns import STABLE, TREND, URGENT, Pattern
from ecc_git.text.tokens import overlap, terms

_WORTH = "playbook"
_DELIVERY = {_WORTH: ("start", None), URGENT: ("prompt", None), TREND: ("start", 7), STABLE: ("start", None)}
_MOST = 3  # patterns for each level
_NAMES_KEPT = 500
_SAME_NAME = 0.5


def write_notices(insights: Insights) -> None:
    store, project_id = insights.workspace.store, insights.workspace.project.id
    if insights.days != PATTERN_DAYS:
        insights = Insights(insights.workspace)
    names_path = store.local("announced-patterns", f"{project_id}.json")
    known: list[str] = files.read_state(names_path).get("names", [])
    notices: dict[str, Any] = {}
    for level, pattern in _due(insights):
        when, repeat_days = _DELIVERY[level]
        key = f"{level.lower()}:{_first_name(pattern.name, known, insights)}"
        notices[key] = {"text": _text(insights, level, pattern), "when": when, "repeat_days": repeat_days}
    path = store.local("notices", f"{project_id}.json")
    if notices != files.read_state(path):
        files.write_state(names_path, {"names": known[-_NAMES_KEPT:]})
        files.write_state(path, notices)


def _due(insights: Insights) -> Iterator[tuple[str, Pattern]]:
    worth = [(_WORTH, p) for p in insights.patterns if insights.is_worth_a_playbook(p) and not p.has_playbook]
    for level in _DELIVERY:
        own = (p for other, p in worth + insights.alerts if other == level and not _is_rejected(insights, p))
        yield from ((level, pattern) for pattern in islice(own, _MOST))


def _is_rejected(insights: Insights, pattern: Pattern) -> bool:
    last = next((one for one in insights.verdicts[::-1] if one.is_about(pattern.name)), None)
    return bool(last and not last.confirmed and insights.now - last.time < PATTERN_DAYS * clock.DAY)


def _first_name(name: str, known: list[str], insights: Insights) -> str:
    """A name gains or loses a word as tasks come in, which must not announce its pattern anew."""
    if name not in known:
        own, current = frozenset(terms(name)), {pattern.name for pattern in insights.patterns}
        for earlier in known:
            if earlier not in current and overlap(own, frozenset(terms(earlier))) >= _SAME_NAME:
                return earlier
        known.append(name)
    return name


def _text(insights: Insights, level: str, pattern: Pattern) -> str:
    if level == _WORTH:
        advice = "It is worth a playbook: rate such tasks with `ecc-git feedback good`, and one is proposed."
        return f"{insights.wording(URGENT, pattern)} {advice}"
    return f"{level}: {insights.wording(level, pattern)} See `ecc-git insights alerts`."
