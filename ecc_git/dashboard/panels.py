"""What the page shows, as plain data. Gathering it only reads."""

from collections import Counter
from typing import Any

from ecc_git.context.explain import whole_context
from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL
from ecc_git.dashboard.lessons import lessons
from ecc_git.dashboard.timeline import timeline
from ecc_git.insights.effectiveness.outcomes import all_outcomes
from ecc_git.kinds.tasks import measures
from ecc_git.kinds.tasks.insights import SIGNAL_DAYS, Insights
from ecc_git.proposals import inbox
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger
from ecc_git.study.document import call_graph
from ecc_git.study.status import resume

Data = dict[str, Any]

_STUDY_FIELDS = ("study", "goal", "state", "step", "node", "steps", "open_questions", "due_reviews", "next")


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
    return {key: status[key] for key in _STUDY_FIELDS} | {
        "graph": call_graph(ledger.read(workspace, study).log)
    }
