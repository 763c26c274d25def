"""The data that the dashboard shows. Gathering it changes nothing in the store."""

from collections import Counter
from functools import cache
from typing import Any

import pygit2

from ecc_git.context.explain import whole_context
from ecc_git.core import clock, git, utf8
from ecc_git.core.locations import GLOBAL
from ecc_git.insights.effectiveness.outcomes import all_outcomes
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.kinds.instincts.record import course
from ecc_git.kinds.tasks import measures
from ecc_git.kinds.tasks.insights import SIGNAL_DAYS, Insights
from ecc_git.proposals import inbox
from ecc_git.store import history
from ecc_git.store.index.lessons import Lesson, everywhere, evidence_by_subject
from ecc_git.store.index.reader import Row
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger
from ecc_git.study.document.sections import call_graph
from ecc_git.study.status import resume

MOST_COMMITS, MOST_FILES, MOST_CHARACTERS = 100, 8, 4000

Data = dict[str, Any]

_STUDY_FIELDS = ("study", "goal", "state", "step", "node", "steps", "open_questions", "due_reviews", "next")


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


def timeline(store: Store) -> dict[str, Any]:
    changes = history.changes(store, f"--max-count={MOST_COMMITS}")
    standing = {change.commit for change in history.standing(changes)}
    commits = [
        {
            "commit": change.commit[:7],
            "time": change.time,
            "subject": change.subject[:MOST_CHARACTERS],
            "reverted": change.commit not in standing,
            "is_lesson": change.is_lesson,
            **_files(store, change),
        }
        for change in changes
    ]
    total = int(git.run(store.root, "rev-list", "--count", "HEAD")) if changes else 0
    return {"commits": commits, "total": total}


def _files(store: Store, change: history.Change) -> dict[str, Any]:
    """Return the diffs of a commit. A merge is compared with its first parent."""
    tree = store.repo[change.commit].peel(pygit2.Tree)
    if change.parents:
        diff = store.repo[change.parents[0]].peel(pygit2.Tree).diff_to_tree(tree)
    else:
        diff = tree.diff_to_tree(swap=True)
    patches = (diff[number] for number in range(min(len(diff), MOST_FILES)))
    return {"files": [_file(patch) for patch in patches if patch], "file_count": len(diff)}


def _file(patch: pygit2.Patch) -> dict[str, Any]:
    _, mark, hunks = patch.data.partition(b"\n@@")
    text = utf8.decode(mark[1:] + hunks).rstrip("\n")
    return {
        "path": utf8.decode(patch.delta.new_file.raw_path),
        "diff": text[:MOST_CHARACTERS],
        "cut": len(text) > MOST_CHARACTERS,
    }


def gather(workspace: Workspace) -> Data:
    return {
        "project": None if workspace.project.id == GLOBAL else workspace.project.name,
        "now": clock.now(),
        "proposals": [proposal.summary() for proposal in inbox.waiting(workspace.store)],
        "lessons": lessons(workspace),
        "timeline": timeline(workspace.store),
        "outcomes": _outcomes(workspace.store),
        "memory": _memory(workspace),
        "tasks": _tasks(workspace),
        "studies": [_study(workspace, ledger.Study(row.id, row.scope)) for row in ledger.rows(workspace)],
    }


def _outcomes(store: Store) -> Data:
    """Return the relapses and guard hits of all sessions, the newest first."""
    sessions = all_outcomes(store)
    relapses = sorted((relapse for one in sessions for relapse in one.relapses), key=lambda r: -r.time)
    hits = sorted((hit for one in sessions for hit in one.guard_hits), key=lambda hit: -hit[1])
    return {
        "sessions": len(sessions),
        "shown": list(Counter(name for one in sessions for name in one.shown).items()),
        "relapses": [relapse._asdict() for relapse in relapses],
        "guard_hits": [{"lesson": lesson, "time": time, "mode": mode} for lesson, time, mode in hits],
    }


def _memory(workspace: Workspace) -> Data:
    context = whole_context(workspace)
    layers = [{"name": name, **layer} for name, layer in context["layers"].items() if layer["size"]]
    facts = sorted(workspace.index.visible("fact", workspace.reach), key=lambda row: (-row.weight, row.id))
    shown = set(context["stable"])
    return {
        **{key: context[key] for key in ("budget", "left_out", "text")},
        "used": sum(layer["size"] for layer in layers),
        "layers": layers,
        "facts": [
            {"id": r.id, "text": r.text, "category": r.topic, "trust": r.weight, "shown": r.id in shown}
            for r in facts
        ],
    }


def _tasks(workspace: Workspace) -> Data:
    found = Insights(workspace)
    return found.pattern_report() | {
        "signals": measures.signals(found.recent(SIGNAL_DAYS)) | {"days": SIGNAL_DAYS},
        "alerts": found.alert_report()["alerts"],
    }


def _study(workspace: Workspace, study: ledger.Study) -> Data:
    status = resume(workspace, study)
    graph = call_graph(ledger.read(workspace, study).log)
    return {key: status[key] for key in _STUDY_FIELDS} | {"graph": graph}
