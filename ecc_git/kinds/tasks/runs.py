"""Tasks as the reports see them: one run each, and the kinds that runs fall into."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.tasks.subjects import name_of, subjects
from ecc_git.store.index.reader import Index, slots
from ecc_git.store.workspace import Workspace


class Run(NamedTuple):
    id: str
    path: str
    scope: str
    session: str = ""
    summary: str = ""
    started: float = 0
    seconds: float | None = None
    outcome: str = "done"  # or failed, cancelled, open, archived
    succeeded: bool = True
    calls: Mapping[str, Sequence[int]] = {}  # by tool: (ok, failed)
    steps: Sequence[str] = ()  # an explicit task's step names, else actions such as "run pytest"
    interruptions: int = 0
    playbook: str = ""
    skills: Sequence[str] = ()
    rating: str = ""  # good, bad, neutral or none
    tags: Sequence[str] = ()  # in lower case
    note: str = ""
    about: str = ""  # the summary's `subject_terms`, joined by spaces


class TaskKind(NamedTuple):
    name: str
    runs: list[Run]  # the oldest first
    is_tag: bool = False


def own_scopes(workspace: Workspace) -> list[str]:
    """Unlike lessons, global tasks are no part of a project."""
    return workspace.scopes_for(GLOBAL if workspace.project.id == GLOBAL else "project")


def runs(
    index: Index, scopes: Sequence[str], since: float | None = None, until: float | None = None
) -> list[Run]:
    """Those started after `since` and up to `until`, the oldest first."""
    query = f"""SELECT id, path, scope, json_extract(data_json, '$.run') FROM records
        WHERE kind = 'task' AND scope IN ({slots(scopes)}) AND ifnull(time, 0) > ? AND ifnull(time, 0) <= ?"""
    span = [-1 if since is None else since, float("inf") if until is None else until]
    rows = index.db.execute(query, [*scopes, *span]).fetchall()
    figures = json.loads(f"[{','.join(row[3] for row in rows)}]")  # one parse is twice as fast as many
    return _in_order(Run._make((*row[:3], *own)) for row, own in zip(rows, figures, strict=True))


def feedback_rate(found: Sequence[Run]) -> float | None:
    return sum(bool(run.rating) for run in found) / len(found) if found else None


def kinds_of(found: Iterable[Run]) -> list[TaskKind]:
    """One for each tag, and one for each subject that two runs share; the largest first.

    A run is in the kind of each of its tags and of at most one subject. A subject is left out when
    a tag covers all its runs, and joins a tag of the same name.
    """
    tagged: dict[str, list[Run]] = defaultdict(list)
    alike: dict[str, list[Run]] = defaultdict(list)
    for run in found:
        alike[run.about].append(run)
        for tag in run.tags:
            tagged[tag].append(run)
    named = {tag: {run.path: run for run in own} for tag, own in tagged.items()}
    for core, members in subjects({about: len(own) for about, own in alike.items()}):
        own = [run for about in members for run in alike[about]]
        if not any(all(run.path in named[tag] for run in own) for tag in own[0].tags):
            typical = min(members, key=lambda about: (-len(alike[about]), len(about), about))
            name = name_of(core, min(run.summary for run in alike[typical]))
            named.setdefault(name, {}).update((run.path, run) for run in own)
    kinds = [TaskKind(name, _in_order(own.values()), name in tagged) for name, own in named.items()]
    return sorted(kinds, key=lambda kind: (-len(kind.runs), kind.name))


def _in_order(found: Iterable[Run]) -> list[Run]:
    return sorted(found, key=attrgetter("started", "path"))
