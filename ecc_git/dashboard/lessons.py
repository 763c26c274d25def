"""The dashboard's lessons, and what became of them in each project's sessions."""

from collections import Counter, defaultdict
from operator import itemgetter

from ecc_git.core import clock
from ecc_git.dashboard.places import Places
from ecc_git.insights.effectiveness.identity import Attribution, reference
from ecc_git.insights.effectiveness.outcomes import all_outcomes
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.kinds.instincts.record import course
from ecc_git.store.index.lessons import Lesson, everywhere, evidence_by_subject, shared_ids
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace

JsonRow = dict[str, object]


def gather(workspace: Workspace, places: Places) -> JsonRow:
    """Return the edits, which have no confidence, then the most confident instincts, and the outcomes."""
    index, now, reach = workspace.index, clock.now(), workspace.reach
    evidence, hidden, shared = evidence_by_subject(index), index.hidden(reach), shared_ids(index)

    def confidence(lesson: Lesson) -> float:
        return effective(lesson.weight, lesson.decays_from, now)

    def row(lesson: Lesson) -> JsonRow:
        always: JsonRow = {
            "id": lesson.id,
            "action": lesson.text,
            "origin": lesson.origin,
            "place": places.of(lesson),
            "here": lesson.scope in reach and lesson.path not in hidden,
        }
        # Empty fields are left out, since the page holds every lesson.
        optional = {
            "trigger": lesson.cue,
            "learned": lesson.learned,
            "said": lesson.said,
            "paths": lesson.paths,
            "guard": lesson.guard,
            "team": lesson.team,
            "reference": (lesson.team or lesson.id.lower() in shared) and reference(workspace, lesson),
        }
        if lesson.is_edit:
            optional |= {"target": lesson.target, "overlay": not lesson.data["patch"]}
        else:
            steps = _steps(lesson, evidence.get(lesson.id, []))
            always |= {"domain": lesson.topic, "confidence": confidence(lesson), "steps": steps}
        return always | {key: value for key, value in optional.items() if value}

    found = sorted(everywhere(index), key=lambda one: (-2 if one.is_edit else -confidence(one), one.id))
    return {"lessons": list(map(row, found)), "outcomes": _outcomes(workspace, places, found)}


def _steps(instinct: Lesson, evidence: list[Row]) -> list[tuple[float, str, float]]:
    data, events = instinct.data, [(row.scope, row.data | {"id": row.id}) for row in evidence]
    return [(data["stated"], "stated", float(data["confidence"])), *course(data, instinct.scope, events)]


def _outcomes(workspace: Workspace, places: Places, lessons: list[Lesson]) -> JsonRow:
    """Return the relapses and guard hits, the newest first, and how often each project showed a lesson.

    They name a lesson by its position in `lessons`, or by None if it is no longer stored.
    """
    sessions, attribution = all_outcomes(workspace.store), Attribution(workspace.index)
    positions = {lesson.path: position for position, lesson in enumerate(lessons)}

    def event(session: int, name: str, time: float) -> JsonRow:
        project = sessions[session].project
        lesson = positions.get(attribution.path(project, name, time))
        return {
            "id": name,
            "lesson": lesson,
            "project": places.name(project),
            "session": session,
            "time": time,
        }

    shown: dict[int, Counter[str]] = defaultdict(Counter)
    relapses: list[JsonRow] = []
    hits: list[JsonRow] = []
    for number, outcome in enumerate(sessions):
        for name in outcome.shown:
            if path := attribution.path(outcome.project, name, outcome.time):
                shown[positions[path]][places.name(outcome.project)] += 1
        relapses += [event(number, r.lesson, r.time) | {"was_shown": r.was_shown} for r in outcome.relapses]
        hits += [event(number, name, time) | {"mode": mode} for name, time, mode in outcome.guard_hits]
    return {
        "sessions": len(sessions),
        "shown": [(position, counts.most_common()) for position, counts in shown.items()],
        "relapses": sorted(relapses, key=itemgetter("time"), reverse=True),
        "guard_hits": sorted(hits, key=itemgetter("time"), reverse=True),
    }
