"""Kinds of task that recur, the alerts that they raise, and the user's verdicts on those alerts."""

from collections.abc import Container, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from ecc_git.core import clock, resources
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.tasks.record import TASK_PREFIX
from ecc_git.kinds.tasks.runs import TaskKind, own_scopes
from ecc_git.records.document import render
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest

FEWEST_OCCURRENCES = 3
STABILITY_WEEKS = 4
FEWEST_VERDICTS = 5
_ALERTS_RECORD = "insights:alerts"  # verdicts are evidence about this id, which no file can have
_VERDICTS_KEPT = 100


class Level(StrEnum):
    URGENT = "URGENT"  # the pattern scores high
    TREND = "TREND"  # the pattern is growing
    STABLE = "STABLE"  # the pattern also recurred in the period before


class Pattern(NamedTuple):
    name: str
    frequency: int
    score: float
    recency: int
    stability: float
    previous: int  # the frequency in the period before
    has_playbook: bool

    @property
    def growth_percent(self) -> float | None:
        return 100 * (self.frequency - self.previous) / self.previous if self.previous else None


class Verdict(NamedTuple):
    """The user's judgement of whether an alert was right. A pattern gets at most one verdict a day."""

    time: float
    occasion: str
    confirmed: bool
    path: str

    def is_about(self, name: str) -> bool:
        return self.occasion.startswith(digest(name))


def patterns(kinds: Sequence[TaskKind], now: float, days: int, covered: Container[str]) -> list[Pattern]:
    """Score the kinds of task that recur, highest first. `covered` names the kinds that have a playbook."""
    frequent = (kind for kind in kinds if len(kind.runs) >= FEWEST_OCCURRENCES)
    found = [pattern for kind in frequent if (pattern := _unscored(kind, now, days, covered))]
    most, latest = max((p.frequency for p in found), default=1), max((p.recency for p in found), default=1)
    scored = (
        p._replace(score=round(50 * p.frequency / most + 20 * p.recency / latest + 30 * p.stability, 2))
        for p in found
    )
    return sorted(scored, key=lambda pattern: (-pattern.score, pattern.name))


def _unscored(kind: TaskKind, now: float, days: int, covered: Container[str]) -> Pattern | None:
    ages = [now - run.started for run in kind.runs]
    recent = sum(age < days * clock.DAY for age in ages)
    if recent < FEWEST_OCCURRENCES:
        return None
    stability = (
        len({age // clock.WEEK for age in ages if age < STABILITY_WEEKS * clock.WEEK}) / STABILITY_WEEKS
    )
    previous = sum(age < 2 * days * clock.DAY for age in ages) - recent
    guided = kind.name in covered or any(run.playbook for run in kind.runs[-FEWEST_OCCURRENCES:])
    return Pattern(kind.name, recent, 0, days - int(min(ages) // clock.DAY), stability, previous, guided)


def thresholds(settings: Mapping[str, Any], verdicts: Sequence[bool]) -> dict[str, float]:
    """Return each level's least score: the setting, adjusted by how often past alerts were confirmed."""
    factor = 1.0
    if len(verdicts) >= FEWEST_VERDICTS:
        accuracy = sum(verdicts) / len(verdicts)
        factor = 0.85 if accuracy > 0.7 else 1.3 if accuracy < 0.4 else 1
    return {level: round(settings[f"alerts.{level.lower()}"] * factor, 2) for level in Level}


def levels(pattern: Pattern, least: Mapping[str, float], growth_percent: float) -> Iterator[Level]:
    """Yield every level that the pattern reaches. With only the first, URGENT would hide most of STABLE."""
    holds = {
        Level.URGENT: True,
        Level.TREND: pattern.growth_percent is not None and pattern.growth_percent > growth_percent,
        Level.STABLE: pattern.previous >= FEWEST_OCCURRENCES,
    }
    return (level for level in holds if holds[level] and pattern.score >= least[level])


def read_verdicts(workspace: Workspace) -> list[Verdict]:
    """Return the latest hundred verdicts, oldest first."""
    scopes = own_scopes(workspace)
    events = ((row.data, row.path) for row in workspace.index.about(_ALERTS_RECORD) if row.scope in scopes)
    given = sorted(Verdict(e["time"], e["occasion"], e["event"] == "confirm", path) for e, path in events)
    return sorted({verdict.occasion: verdict for verdict in given}.values())[-_VERDICTS_KEPT:]


def save_verdict(workspace: Workspace, name: str, confirmed: bool) -> str | None:
    time, scope, event = clock.stamp(), workspace.project.id, "confirm" if confirmed else "reject"
    occasion = f"{digest(name)}-{time[:10]}"
    with workspace.transaction(scope) as transaction:
        if earlier := next((one for one in read_verdicts(workspace) if one.occasion == occasion), None):
            if earlier.confirmed == confirmed:
                return None
            transaction.delete(earlier.path)
        fields = {"record": _ALERTS_RECORD, "event": event, "time": time, "occasion": occasion}
        text = render(fields, resources.template("evidence.md"))
        folder = f"{scope_folder(scope)}/evidence/{time[:7]}"
        transaction.write(transaction.path_for(folder, f"{digest(text)}.md"), text)
        return transaction.commit(f"{TASK_PREFIX}: {event} the alert on {name}")
