"""One project's recent tasks, read once for all the reports."""

from functools import cached_property

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.tasks import alert_verdicts
from ecc_git.kinds.tasks.measures import FEWEST, Report
from ecc_git.kinds.tasks.patterns import SPANS, STABLE, TREND, Pattern, levels, patterns, thresholds
from ecc_git.kinds.tasks.runs import Run, TaskKind, kinds_of, own_scopes, runs
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace

SIGNAL_DAYS, PATTERN_DAYS = 7, 30


class Insights:
    def __init__(self, workspace: Workspace, days: int = PATTERN_DAYS) -> None:
        self.workspace = workspace
        self.days = days
        self.now = clock.now()
        self.settings = workspace.store.settings

    @cached_property
    def history(self) -> list[Run]:
        """The period, and the one before with which it is compared."""
        since = self.now - max(2 * self.days * clock.DAY, SPANS * clock.WEEK)
        return runs(self.workspace.index, own_scopes(self.workspace), since, self.now)

    def recent_kinds(self) -> list[TaskKind]:
        """With the period's runs only."""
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
        """The names of the kinds that have a playbook."""
        return {name for row in self.playbooks for name in (row.data["task_kind"], row.cue.casefold())}

    @cached_property
    def patterns(self) -> list[Pattern]:
        return patterns(self.kinds, self.now, self.days, self.covered)

    @cached_property
    def verdicts(self) -> list[alert_verdicts.Verdict]:
        return alert_verdicts.verdicts(self.workspace)

    @cached_property
    def thresholds(self) -> dict[str, float]:
        return thresholds(self.settings, [one.confirmed for one in self.verdicts])

    @cached_property
    def alerts(self) -> list[tuple[str, Pattern]]:
        growth = self.settings["alerts.growth_percent"]
        return [(level, p) for p in self.patterns for level in levels(p, self.thresholds, growth)]

    def is_worth_a_playbook(self, pattern: Pattern) -> bool:
        return bool(pattern.score >= self.settings["alerts.playbook"])

    def pattern_report(self) -> Report:
        listed = [p._asdict() | {"worth_a_playbook": self.is_worth_a_playbook(p)} for p in self.patterns]
        return self._sample() | {"patterns": listed}

    def alert_report(self) -> Report:
        confirmed = [one.confirmed for one in self.verdicts]
        return self._sample() | {
            "alerts": [
                {
                    "level": level,
                    **p._asdict(),
                    "growth_percent": p.growth_percent,
                    "text": self.wording(level, p),
                }
                for level, p in self.alerts
            ],
            "thresholds": self.thresholds,
            "verdicts": len(confirmed),
            "accuracy": sum(confirmed) / len(confirmed) if confirmed else None,
        }

    def wording(self, level: str, pattern: Pattern) -> str:
        seen = f'"{pattern.name}" came up {pattern.frequency} times in {self.days} days'
        if level == TREND:
            return f"{seen}, up from {pattern.previous} in the {self.days} before."
        if level == STABLE:
            advice = "" if pattern.has_playbook else " A playbook would suit it: `ecc-git insights distill`."
            return f"{seen}, and {pattern.previous} times in the {self.days} before.{advice}"
        return f"{seen}, and scores {pattern.score:.0f} of 100."

    def judge(self, name: str, confirmed: bool) -> Report:
        """Any pattern can be judged, since a verdict may have raised the threshold past it."""
        wanted = " ".join(name.casefold().split())
        if all(pattern.name != wanted for pattern in self.patterns):
            known = ", ".join(pattern.name for pattern in self.patterns[:10])
            hint = f"Name one of: {known}." if known else "`ecc-git insights patterns` has none yet."
            raise EccError("not-found", f"No pattern is called {name}.", hint)
        commit = alert_verdicts.record(self.workspace, wanted, confirmed)
        return {"name": wanted, "confirmed": confirmed, "commit": commit}

    def _sample(self) -> Report:
        count = len(self.recent())
        return {"days": self.days, "tasks": count, "enough_data": count >= FEWEST}
