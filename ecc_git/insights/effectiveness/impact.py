"""How often a lesson's subject was corrected before and after it was learned. It claims no cause."""

from bisect import bisect_right
from collections import Counter, defaultdict
from typing import TypedDict

from ecc_git.context.assemble import Context
from ecc_git.context.layers import lesson_line
from ecc_git.context.wording import size
from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL
from ecc_git.insights.effectiveness.identity import Attribution
from ecc_git.insights.effectiveness.outcomes import Outcome, all_outcomes, subject_of
from ecc_git.proposals import offers
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.index.lessons import Lesson, visible
from ecc_git.store.workspace import Workspace

LEAST_SESSIONS = 3
_RETIRE_SESSIONS, _RETIRE_DAYS, _MOST_RETIRING = 20, 30, 5


class Period(TypedDict):
    """The sessions before or after a lesson was learned, and their corrections on its subject."""

    sessions: int
    corrections: int
    per_session: float | None


class Impact(TypedDict):
    id: str
    kind: str
    path: str
    learned: str | None
    before: Period
    after: Period
    enough_data: bool
    shown: int
    relevant: int
    relapses: int
    guard_hits: int
    cost_bytes: int
    in_every_session: bool


class _Sessions:
    """What happened in some sessions, counted by each lesson's path, since projects may share an id."""

    def __init__(self, outcomes: list[Outcome], attribution: Attribution) -> None:
        path = attribution.path
        recorded = [outcome for outcome in outcomes if outcome.recorded]
        self.times = [outcome.time for outcome in recorded]
        # Each correction and relapse is kept with the number of its session.
        self.corrections = [(n, set(subject)) for n, o in enumerate(recorded) for _, subject in o.corrections]
        self.relapsed_in: dict[str, Counter[int]] = defaultdict(Counter)
        for number, outcome in enumerate(recorded):
            for relapse in outcome.relapses:
                self.relapsed_in[path(outcome.project, relapse.lesson, relapse.time)][number] += 1
        self.by_term: dict[str, set[int]] = defaultdict(set)
        for number, (_, subject) in enumerate(self.corrections):
            for term in subject:
                self.by_term[term].add(number)
        self.shown = Counter(path(o.project, name, o.time) for o in outcomes for name in o.shown)
        self.matched = Counter(path(o.project, name, o.time) for o in outcomes for name in o.matched)
        self.relapses = Counter(path(o.project, r.lesson, r.time) for o in outcomes for r in o.relapses)
        self.hits = Counter(path(o.project, name, time) for o in outcomes for name, time, _ in o.guard_hits)

    def periods(self, row: Lesson) -> list[Period]:
        """Count the corrections before and after a lesson that share half of their main words with it."""
        subject = set(subject_of(row.text)) if self.corrections else set()
        near = (self.corrections[n] for n in {n for term in subject for n in self.by_term.get(term, ())})
        alike = Counter(n for n, other in near if 2 * len(subject & other) >= min(len(subject), len(other)))
        in_session = alike | self.relapsed_in[row.path]  # a relapse in other words is a correction too
        earlier = bisect_right(self.times, row.learned)
        before = sum(count for number, count in in_session.items() if number < earlier)
        return [
            {"sessions": count, "corrections": made, "per_session": round(made / count, 2) if count else None}
            for count, made in ((earlier, before), (len(self.times) - earlier, in_session.total() - before))
        ]


def measure(workspace: Workspace) -> list[Impact]:
    """Measure a project's lessons on that project's sessions, and global lessons on all sessions."""
    outcomes, scopes = all_outcomes(workspace.store), workspace.scopes
    attribution = Attribution(workspace.index)
    everywhere = _Sessions(outcomes, attribution)
    here = _Sessions([o for o in outcomes if o.project in scopes[:-1]], attribution)
    context = Context(workspace.index, workspace.reach, workspace.store.settings, clock.now())
    stable = {row.path for row in context.stable().rows}  # not all that qualify fit
    lessons: list[Impact] = []
    for row in visible(workspace.index, scopes):
        sessions = everywhere if row.scope == GLOBAL else here
        before, after = sessions.periods(row)
        lessons.append(
            {
                "id": row.id,
                "kind": row.kind,
                "path": row.path,
                "learned": clock.stamp(row.learned) if row.learned else None,
                "before": before,
                "after": after,
                "enough_data": min(before["sessions"], after["sessions"]) >= LEAST_SESSIONS,
                "shown": sessions.shown[row.path],
                "relevant": sessions.matched[row.path],
                "relapses": sessions.relapses[row.path],
                "guard_hits": sessions.hits[row.path],
                "cost_bytes": size(lesson_line(row, row.weight)),
                "in_every_session": not row.skill if row.is_edit else row.path in stable,
            }
        )
    return sorted(lessons, key=lambda it: (not it["enough_data"], -it["relapses"], -it["shown"], it["id"]))


def propose_retiring(workspace: Workspace, lessons: list[Impact], dry_run: bool) -> list[Proposal]:
    """Propose to retire the instincts that never came up in many sessions over a month."""
    oldest = clock.stamp(clock.now() - _RETIRE_DAYS * clock.DAY)
    idle = [
        lesson
        for lesson in lessons
        if lesson["kind"] == "instinct"  # no prompt calls for an edit: the host loads it
        and lesson["after"]["sessions"] >= _RETIRE_SESSIONS
        and (lesson["learned"] or "") <= oldest
        and not (lesson["relevant"] or lesson["guard_hits"] or lesson["after"]["corrections"])
    ]
    if not idle:
        return []
    with intake(workspace.store, dry_run) as batch:
        waiting = {proposal.id for proposal in batch.proposals.values() if proposal.kind == "retire"}
        for proposal in (_retiring(workspace, lesson) for lesson in idle):
            if batch.spent.isdisjoint(proposal.marks) and len(waiting | {proposal.id}) <= _MOST_RETIRING:
                waiting.add(proposal.id)
                batch.offer(proposal)
            if len(batch.taken) == _MOST_RETIRING:
                break
    return batch.offered


def _retiring(workspace: Workspace, lesson: Impact) -> Proposal:
    path, summary = lesson["path"], f"Retire {lesson['id']}"
    reason = f"No prompt called for it in {lesson['after']['sessions']} sessions."
    proposal = offers.of_files(workspace, "retire", {path: None}, key=path, summary=summary, reason=reason)
    proposal.question = "A rule about every reply, such as its language, may work with no prompt for it."
    return proposal
