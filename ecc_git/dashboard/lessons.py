"""Every lesson of every project and team, with the course of an instinct's confidence."""

from functools import cache

from ecc_git.core import clock
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.kinds.instincts.record import course
from ecc_git.store.index.lessons import Lesson, everywhere, evidence_by_subject
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace


def lessons(workspace: Workspace) -> list[dict[str, object]]:
    """Return the edits, which have no confidence, and then the instincts, the most confident first."""
    index, now, reach = workspace.index, clock.now(), workspace.reach
    evidence, hidden = evidence_by_subject(index), index.hidden(reach)
    scope_name = cache(workspace.scope_name)

    def confidence(lesson: Lesson) -> float:
        return 1 if lesson.is_edit else effective(lesson.weight, lesson.decays_from, now)

    return [
        {
            "id": lesson.id,
            "trigger": lesson.cue,
            "action": lesson.text,
            "target": lesson.target,
            "domain": lesson.target or lesson.topic,
            "origin": lesson.origin,
            "confidence": confidence(lesson),
            "learned": lesson.learned,
            "guard": lesson.guard,
            "steps": [] if lesson.is_edit else _steps(lesson, evidence.get(lesson.id, [])),
            "place": f"team {lesson.team}" if lesson.team else scope_name(lesson.scope),
            "here": lesson.scope in reach and lesson.path not in hidden,
        }
        for lesson in sorted(everywhere(index), key=lambda lesson: (-confidence(lesson), lesson.id))
    ]


def _steps(instinct: Lesson, evidence: list[Row]) -> list[tuple[float, str, float]]:
    data, events = instinct.data, [(row.scope, row.data | {"id": row.id}) for row in evidence]
    return [(data["stated"], "stated", float(data["confidence"])), *course(data, instinct.scope, events)]
