"""The data that the dashboard shows. Gathering it changes nothing in the store."""

import shlex
from pathlib import Path
from typing import Any

import pygit2

from ecc_git.audit.report import audit
from ecc_git.context.explain import whole_context
from ecc_git.core import clock, git, utf8
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, store_root
from ecc_git.dashboard import lessons
from ecc_git.dashboard.places import Places
from ecc_git.kinds.tasks import measures
from ecc_git.kinds.tasks.insights import SIGNAL_DAYS, Insights
from ecc_git.proposals import inbox
from ecc_git.store import history
from ecc_git.store.messages import UPKEEP
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger
from ecc_git.study.document.sections import call_graph
from ecc_git.study.status import resume

MOST_COMMITS, MOST_UPKEEP, MOST_FILES, MOST_CHARACTERS = 100, 20, 8, 4000

Data = dict[str, Any]

_STUDY_FIELDS = ("study", "goal", "state", "step", "node", "steps", "open_questions", "due_reviews", "next")


def timeline(store: Store, places: Places) -> Data:
    """Return the latest commits. Upkeep has a limit of its own, so that it crowds nothing out."""
    latest = history.changes(store, f"--max-count={min(MOST_UPKEEP, MOST_COMMITS)}")
    others = history.changes(
        store, f"--max-count={MOST_COMMITS}", "--invert-grep", f"--grep=^{UPKEEP}$", "--basic-regexp"
    )
    changes = list({change.commit: change for change in latest + others}.values())
    standing = {change.commit for change in history.standing(changes)}
    commits = [
        {
            "commit": change.commit[:7],
            "time": change.time,
            "subject": change.subject[:MOST_CHARACTERS],
            "reverted": change.commit not in standing,
            "is_lesson": change.is_lesson,
            "is_upkeep": change.subject == UPKEEP,
            **_files(store, change, places),
        }
        for change in changes
    ]
    total = int(git.run(store.root, "rev-list", "--count", "HEAD")) if changes else 0
    return {"commits": commits, "total": total}


def _files(store: Store, change: history.Change, places: Places) -> Data:
    """Return the diffs of a commit. A merge is compared with its first parent."""
    tree = store.repo[change.commit].peel(pygit2.Tree)
    if change.parents:
        diff = store.repo[change.parents[0]].peel(pygit2.Tree).diff_to_tree(tree)
    else:
        diff = tree.diff_to_tree(swap=True)
    patches = (diff[number] for number in range(min(len(diff), MOST_FILES)))
    files = [_file(patch) for patch in patches if patch]
    located = filter(None, (store.kinds.locate(file["path"]) for file in files))
    scopes = [place.scope for place in located if place.kind.name != "project"]
    return {"files": files, "file_count": len(diff), "places": sorted(set(map(places.name, scopes)))}


def _file(patch: pygit2.Patch) -> dict[str, Any]:
    _, mark, hunks = patch.data.partition(b"\n@@")
    text = utf8.decode(mark[1:] + hunks).rstrip("\n")
    return {
        "path": utf8.decode(patch.delta.new_file.raw_path),
        "diff": text[:MOST_CHARACTERS],
        "cut": len(text) > MOST_CHARACTERS,
    }


def gather(workspace: Workspace) -> Data:
    store, places = workspace.store, Places(workspace)
    return {
        "project": None if workspace.project.id == GLOBAL else workspace.project.name,
        "now": clock.now(),
        "program": _program(store),
        "proposals": [
            one.summary() | {"place": places.name(one.project["id"], one.project["name"])}
            for one in inbox.waiting(store)
        ],
        **lessons.gather(workspace, places),
        "timeline": timeline(store, places),
        "audit": _audit(workspace),
        "memory": _memory(workspace),
        "tasks": _tasks(workspace),
        "studies": [_study(workspace, ledger.Study(row.id, row.scope)) for row in ledger.rows(workspace)],
    }


def _program(store: Store) -> str:
    """Return the start of every command on the page, which names the store unless it is the usual one."""
    return (
        "ecc-git"
        if store.root == Path(store_root(None))
        else f"ecc-git --store {shlex.quote(str(store.root))}"
    )


def _audit(workspace: Workspace) -> Data:
    """Audit without a model and without proposing. A refusal costs the page only this panel."""
    try:
        report = audit(workspace)
    except EccError as error:
        return {"files": [], "findings": [], "error": error.message}
    return {
        "files": [file._asdict() for file in report.files],
        "findings": [finding._asdict() for finding in report.findings],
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
    report = found.pattern_report()
    return report | {
        "patterns": [pattern for pattern in report["patterns"] if pattern["label"]],
        "signals": measures.signals(found.recent(SIGNAL_DAYS)) | {"days": SIGNAL_DAYS},
        "alerts": found.alert_report()["alerts"],
    }


def _study(workspace: Workspace, study: ledger.Study) -> Data:
    status = resume(workspace, study)
    graph = call_graph(ledger.read(workspace, study).log)
    return {key: status[key] for key in _STUDY_FIELDS} | {"graph": graph}
