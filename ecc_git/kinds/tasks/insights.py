"""A project's recent tasks, read once for all the reports, and the notices that the hook announces."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from ecc_git.core import clock, files
from ecc_git.core.errors import EccError
from ecc_git.kinds.tasks import patterns
from ecc_git.kinds.tasks.measures import Report, sample_size
from ecc_git.kinds.tasks.patterns import STABILITY_WEEKS, Level, Pattern, Verdict, read_verdicts, save_verdict
from ecc_git.kinds.tasks.runs import Run, TaskKind, kinds_of, own_scopes, runs
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.tokens import overlap, terms

SIGNAL_DAYS, PATTERN_DAYS = 7, 30
_WORTH = "playbook"  # the notice that a pattern is worth a playbook
# When the hook shows each sort of notice, and after how many days it repeats the notice.
_DELIVERY = {
    _WORTH: ("start", None),
    Level.URGENT: ("prompt", None),
    Level.TREND: ("start", 7),
    Level.STABLE: ("start", None),
}
_NOTICES_PER_LEVEL = 3
_NAMES_KEPT = 500
_SAME_NAME = 0.5


class Insights:
    def __init__(self, workspace: Workspace, days: int = PATTERN_DAYS) -> None:
        self.workspace = workspace
        self.days = days
        self.now = clock.now()
        self.settings = workspace.store.settings

    @cached_property
    def history(self) -> list[Run]:
        """Return the runs of the period, and of the earlier period with which it is compared."""
        since = self.now - max(2 * self.days * clock.DAY, STABILITY_WEEKS * clock.WEEK)
        return runs(self.workspace.index, own_scopes(self.workspace), since, self.now)

    def recent_kinds(self) -> list[TaskKind]:
        """Return the kinds of task, each with only the runs of the period."""
        since = self.now - self.days * clock.DAY
        kinds = (kind._replace(runs=[run for run in kind.runs if run.started > since]) for kind in self.kinds)
        return [kind for kind in kinds if kind.runs]

    def recent(self, days: int | None = None) -> list[Run]:
        since = self.now - (days or self.days) * clock.DAY
        return [run for run in self.history if run.started > since]

    @cached_property
    def kinds(self) -> list[TaskKind]:
        return kinds_of(self.history)

    @cached_property
    def playbooks(self) -> list[Row]:
        return self.workspace.index.of_kind("playbook", self.workspace.reach)

    @cached_property
    def covered(self) -> set[str]:
        """Return the names of the kinds of task that have a playbook."""
        return {name for row in self.playbooks for name in (row.data["task_kind"], row.cue.casefold())}

    @cached_property
    def patterns(self) -> list[Pattern]:
        return patterns.patterns(self.kinds, self.now, self.days, self.covered)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return read_verdicts(self.workspace)

    @cached_property
    def thresholds(self) -> dict[str, float]:
        return patterns.thresholds(self.settings, [one.confirmed for one in self.verdicts])

    @cached_property
    def alerts(self) -> list[tuple[str, Pattern]]:
        growth = self.settings["alerts.growth_percent"]
        return [(level, p) for p in self.patterns for level in patterns.levels(p, self.thresholds, growth)]

    def is_worth_a_playbook(self, pattern: Pattern) -> bool:
        return bool(pattern.score >= self.settings["alerts.playbook"])

    def pattern_report(self) -> Report:
        listed = [p._asdict() | {"worth_a_playbook": self.is_worth_a_playbook(p)} for p in self.patterns]
        return self._sample() | {"patterns": listed}

    def alert_report(self) -> Report:
        confirmed = [one.confirmed for one in self.verdicts]
        alerts = [
            {"level": level, **pattern._asdict()}
            | {"growth_percent": pattern.growth_percent, "text": self.alert_text(level, pattern)}
            for level, pattern in self.alerts
        ]
        return self._sample() | {
            "alerts": alerts,
            "thresholds": self.thresholds,
            "verdicts": len(confirmed),
            "accuracy": sum(confirmed) / len(confirmed) if confirmed else None,
        }

    def alert_text(self, level: str, pattern: Pattern) -> str:
        seen = f'"{pattern.name}" came up {pattern.frequency} times in {self.days} days'
        if level == Level.TREND:
            return f"{seen}, up from {pattern.previous} in the {self.days} before."
        if level == Level.STABLE:
            advice = "" if pattern.has_playbook else " A playbook would suit it: `ecc-git insights distill`."
            return f"{seen}, and {pattern.previous} times in the {self.days} before.{advice}"
        return f"{seen}, and scores {pattern.score:.0f} of 100."

    def judge(self, name: str, confirmed: bool) -> Report:
        """Save a verdict on a pattern. It need not be alerting, since verdicts can raise the threshold."""
        wanted = " ".join(name.casefold().split())
        if all(pattern.name != wanted for pattern in self.patterns):
            known = ", ".join(pattern.name for pattern in self.patterns[:10])
            hint = f"Name one of: {known}." if known else "`ecc-git insights patterns` has none yet."
            raise EccError("not-found", f"No pattern is called {name}.", hint)
        commit = save_verdict(self.workspace, wanted, confirmed)
        return {"name": wanted, "confirmed": confirmed, "commit": commit}

    def _sample(self) -> Report:
        return {"days": self.days} | sample_size(self.recent())


def write_notices(insights: Insights) -> None:
    """Save the notices that are due, so that the hook only has to read a small file."""
    store, project_id = insights.workspace.store, insights.workspace.project.id
    if insights.days != PATTERN_DAYS:
        insights = Insights(insights.workspace)
    names_path = store.local("announced-patterns", f"{project_id}.json")
    known: list[str] = files.read_state(names_path).get("names", [])
    notices: dict[str, Any] = {}
    for level, pattern in _due_notices(insights):
        when, repeat_days = _DELIVERY[level]
        key = f"{level.lower()}:{_first_name(pattern.name, known, insights)}"
        notices[key] = {
            "text": _notice_text(insights, level, pattern),
            "when": when,
            "repeat_days": repeat_days,
        }
    path = store.local("notices", f"{project_id}.json")
    if notices != files.read_state(path):
        files.write_state(names_path, {"names": known[-_NAMES_KEPT:]})
        files.write_state(path, notices)


def _due_notices(insights: Insights) -> Iterator[tuple[str, Pattern]]:
    worth = [(_WORTH, p) for p in insights.patterns if insights.is_worth_a_playbook(p) and not p.has_playbook]
    for level in _DELIVERY:
        own = (p for other, p in worth + insights.alerts if other == level and not _is_rejected(insights, p))
        yield from ((level, pattern) for pattern in islice(own, _NOTICES_PER_LEVEL))


def _is_rejected(insights: Insights, pattern: Pattern) -> bool:
    last = next((one for one in insights.verdicts[::-1] if one.is_about(pattern.name)), None)
    return bool(last and not last.confirmed and insights.now - last.time < PATTERN_DAYS * clock.DAY)


def _first_name(name: str, known: list[str], insights: Insights) -> str:
    """Return the name under which a pattern was first announced, since names drift as tasks come in."""
    if name not in known:
        own, current = frozenset(terms(name)), {pattern.name for pattern in insights.patterns}
        for earlier in known:
            if earlier not in current and overlap(own, frozenset(terms(earlier))) >= _SAME_NAME:
                return earlier
        known.append(name)
    return name


def _notice_text(insights: Insights, level: str, pattern: Pattern) -> str:
    if level == _WORTH:
        advice = "It is worth a playbook: rate such tasks with `ecc-git feedback good`, and one is proposed."
        return f"{insights.alert_text(Level.URGENT, pattern)} {advice}"
    return f"{level}: {insights.alert_text(level, pattern)} See `ecc-git insights alerts`."
