"""Kinds of task that recur, the alerts and notices that they raise, and the user's verdicts on those."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from ecc_git.core import clock, files, resources
from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.tasks import examples
from ecc_git.kinds.tasks.measures import FEWEST_OCCURRENCES, Report, sample_size
from ecc_git.kinds.tasks.record import TASK_PREFIX
from ecc_git.kinds.tasks.runs import Run, TaskKind, kinds_of, own_scopes, runs
from ecc_git.records.document import render
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import comparable
from ecc_git.text.tokens import overlap, terms

STABILITY_WEEKS = 4
FEWEST_VERDICTS = 5
FEWEST_SESSIONS = 5  # a score is relative to the other patterns, so an alert needs this much evidence too
_ALERTS_RECORD = "insights:alerts"  # verdicts are evidence about this id, which no file can have
_VERDICTS_KEPT = 100
SIGNAL_DAYS, PATTERN_DAYS = 7, 30
_NOTICES_PER_LEVEL = 3
_NAMES_KEPT = 500
_SAME_NAME = 0.5
_NEXT_STEP = (
    "To keep the steps, start a skill with `ecc-git skill new NAME`,"
    " or rate such tasks with `ecc-git feedback good` until a playbook is proposed."
)


class Level(StrEnum):
    URGENT = "URGENT"  # the pattern scores high
    TREND = "TREND"  # the pattern is growing
    STABLE = "STABLE"  # the pattern also recurred in the period before


_WORTH = "playbook"  # the notice that a pattern is worth a playbook
# When the hook shows each sort of notice, and after how many days it repeats the notice.
# A pattern gets only the first of these that it qualifies for.
_DELIVERY = {
    Level.URGENT: ("prompt", None),
    Level.TREND: ("start", 7),
    Level.STABLE: ("start", None),
    _WORTH: ("start", None),
}
_ONLY_A_COUNT = (Level.URGENT, _WORTH)  # these are no news once any notice about the pattern was given


class Pattern(NamedTuple):
    name: str
    frequency: int
    score: float
    recency: int
    stability: float
    previous: int  # the frequency in the period before
    has_playbook: bool
    label: str  # its tag, or one whole request of the person's; empty if there is none to quote
    sessions: int  # those of both periods that asked for much the same as the label
    actionable: bool  # a playbook or a skill could help, and there is none yet

    @property
    def growth_percent(self) -> float | None:
        return 100 * (self.frequency - self.previous) / self.previous if self.previous else None


class Verdict(NamedTuple):
    """The user's judgement of whether an alert was right. A pattern gets at most one verdict a day."""

    time: float
    occasion: str
    confirmed: bool
    path: str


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


class Insights:
    """A project's recent tasks, read once for all the reports."""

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
        """Score the kinds of task that recur, highest first."""
        found = [pattern for kind in self.kinds if (pattern := self._unscored(kind))]
        most = max((p.frequency for p in found), default=1)
        latest = max((p.recency for p in found), default=1)
        scored = (
            p._replace(score=round(50 * p.frequency / most + 20 * p.recency / latest + 30 * p.stability, 2))
            for p in found
        )
        return sorted(scored, key=lambda pattern: (-pattern.score, pattern.name))

    def _unscored(self, kind: TaskKind) -> Pattern | None:
        ages = [self.now - run.started for run in kind.runs]
        recent = sum(age < self.days * clock.DAY for age in ages)
        if recent < FEWEST_OCCURRENCES:
            return None
        recency = self.days - int(min(ages) // clock.DAY)
        weeks = {age // clock.WEEK for age in ages if age < STABILITY_WEEKS * clock.WEEK}
        previous = sum(age < 2 * self.days * clock.DAY for age in ages) - recent
        guided = kind.name in self.covered or any(run.playbook for run in kind.runs[-FEWEST_OCCURRENCES:])
        label = examples.label_of(kind)
        alike = examples.like_the_label(kind, label)
        label = label if examples.speaks_for(kind, alike) else ""
        sessions = examples.occasions([r for r in alike if self.now - r.started < 2 * self.days * clock.DAY])
        actionable = not guided and examples.could_use_a_playbook(kind, label, alike)
        stability = len(weeks) / STABILITY_WEEKS
        return Pattern(
            kind.name, recent, 0, recency, stability, previous, guided, label, sessions, actionable
        )

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return read_verdicts(self.workspace)

    @property
    def accuracy(self) -> float | None:
        return sum(one.confirmed for one in self.verdicts) / len(self.verdicts) if self.verdicts else None

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """Return each level's least score: the setting, adjusted by how often past alerts were confirmed."""
        factor = 1.0
        if self.accuracy is not None and len(self.verdicts) >= FEWEST_VERDICTS:
            factor = 0.85 if self.accuracy > 0.7 else 1.3 if self.accuracy < 0.4 else 1
        return {level: round(self.settings[f"alerts.{level.lower()}"] * factor, 2) for level in Level}

    @cached_property
    def alerts(self) -> list[tuple[str, Pattern]]:
        return [(level, pattern) for pattern in self.established for level in self._levels(pattern)]

    @property
    def established(self) -> list[Pattern]:
        """Return the patterns that may be announced: those with enough evidence, and with a next step."""
        return [p for p in self.patterns if p.actionable and p.sessions >= FEWEST_SESSIONS]

    def _levels(self, pattern: Pattern) -> Iterator[Level]:
        """Yield every level that the pattern reaches. With only one, URGENT would hide most of STABLE."""
        growth = pattern.growth_percent
        holds = {
            Level.URGENT: True,
            Level.TREND: growth is not None and growth > self.settings["alerts.growth_percent"],
            Level.STABLE: pattern.previous >= FEWEST_OCCURRENCES,
        }
        return (level for level in holds if holds[level] and pattern.score >= self.thresholds[level])

    def is_worth_a_playbook(self, pattern: Pattern) -> bool:
        return pattern.actionable and bool(pattern.score >= self.settings["alerts.playbook"])

    def pattern_report(self) -> Report:
        listed = [p._asdict() | {"worth_a_playbook": self.is_worth_a_playbook(p)} for p in self.patterns]
        return self._sample() | {"patterns": listed}

    def alert_report(self) -> Report:
        alerts = [
            {"level": level, **pattern._asdict()}
            | {"growth_percent": pattern.growth_percent, "text": self.alert_text(level, pattern)}
            | {"next_step": _NEXT_STEP}
            for level, pattern in self.alerts
        ]
        judged = {"verdicts": len(self.verdicts), "accuracy": self.accuracy}
        return self._sample() | {"alerts": alerts, "thresholds": self.thresholds} | judged

    def alert_text(self, level: str, pattern: Pattern) -> str:
        seen = f'Tasks like "{pattern.label}" came up {pattern.frequency} times in {self.days} days'
        if level == Level.TREND:
            return f"{seen}, up from {pattern.previous} in the {self.days} before."
        if level == Level.STABLE:
            return f"{seen}, and {pattern.previous} times in the {self.days} before."
        return f"{seen}."

    def notice_text(self, level: str, pattern: Pattern) -> str:
        return f"{'' if level == _WORTH else f'{level}: '}{self.alert_text(level, pattern)} {_NEXT_STEP}"

    def judge(self, name: str, confirmed: bool) -> Report:
        """Save a verdict on a pattern. It need not be alerting, since verdicts can raise the threshold."""
        wanted = comparable(name)
        named = [p for p in self.patterns if comparable(p.name) == wanted]
        named += [p for p in self.patterns if p.label and comparable(p.label) == wanted]
        if not named:
            known = ", ".join([f'"{pattern.label}"' for pattern in self.patterns if pattern.label][:10])
            hint = f"Name one of: {known}." if known else "`ecc-git insights patterns` has none yet."
            raise EccError("not-found", f"No pattern is called {name}.", hint)
        commit = save_verdict(self.workspace, named[0].name, confirmed)
        return {
            "name": named[0].name,
            "label": named[0].label or name,
            "confirmed": confirmed,
            "commit": commit,
        }

    def _sample(self) -> Report:
        return {"days": self.days} | sample_size(self.recent())


def write_notices(insights: Insights) -> None:
    """Save the notices that are due, so that the hook only has to read a small file."""
    store, project_id = insights.workspace.store, insights.workspace.project.id
    if insights.days != PATTERN_DAYS:
        insights = Insights(insights.workspace)
    names_path = store.local("announced-patterns", f"{project_id}.json")
    known: list[str] = files.read_state(names_path).get("names", [])
    given = files.read_state(store.local("notices-given", f"{project_id}.json"))
    notices: dict[str, Any] = {}
    for level, pattern in _due_notices(insights):
        when, repeat_days = _DELIVERY[level]
        name = _first_name(pattern.name, known, insights)
        key = f"{level.lower()}:{name}"
        if level in _ONLY_A_COUNT and any(
            other != key and other.partition(":")[2] == name for other in given
        ):
            continue
        text = insights.notice_text(level, pattern)
        notices[key] = {"text": text, "when": when, "repeat_days": repeat_days}
    path = store.local("notices", f"{project_id}.json")
    if notices != files.read_state(path):
        files.write_state(names_path, {"names": known[-_NAMES_KEPT:]})
        files.write_state(path, notices)


def _due_notices(insights: Insights) -> Iterator[tuple[str, Pattern]]:
    due = {*insights.alerts, *((_WORTH, p) for p in insights.established if insights.is_worth_a_playbook(p))}
    left = [pattern for pattern in insights.established if not _is_rejected(insights, pattern)]
    for level in _DELIVERY:
        yield from islice(((level, p) for p in left if (level, p) in due), _NOTICES_PER_LEVEL)
        left = [pattern for pattern in left if (level, pattern) not in due]


def _is_rejected(insights: Insights, pattern: Pattern) -> bool:
    mark = digest(pattern.name)
    last = next((one for one in insights.verdicts[::-1] if one.occasion.startswith(mark)), None)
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
