"""What the instincts that a project sees could become."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.kinds.instincts import confidence, promotion
from ecc_git.store.index import meaning
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve.likeness import Likeness
from ecc_git.suggest.evolve.topics import Names

KINDS = ("skill", "command", "agent")
LEAST_INSTINCTS = 3
_COMMAND_CONFIDENCE = 0.7
_AGENT_MEMBERS, _AGENT_CONFIDENCE = 3, 0.75


class Cluster(NamedTuple):
    kind: str
    name: str
    members: list[Row]  # the most confident first
    confidence: float


class Analysis(NamedTuple):
    confidences: dict[str, float]  # of every instinct that was looked at
    clusters: list[Cluster]  # by kind, the best first
    duplicates: list[list[str]]
    promotable: list[list[Row]]


def analyse(workspace: Workspace, now: float) -> Analysis:
    index, scopes = workspace.index, workspace.scopes
    rows = {row.id: row for row in index.visible("instinct", scopes)}
    if len(rows) < LEAST_INSTINCTS:
        raise EccError(
            "not-ready",
            f"Evolving needs {LEAST_INSTINCTS} instincts, and this project sees {len(rows)}.",
            "`ecc-git propose`, `ecc-git import` and `ecc-git instinct add` bring more.",
        )
    levels = {key: confidence.effective(row.weight, row.decays_from, now) for key, row in rows.items()}
    stored = [row for kind in KINDS for row in index.of_kind(kind)]
    in_force = (row.data for row in stored if row.scope in scopes)
    covered = {key.lower() for data in in_force if not data["deprecated"] for key in data["covers"]}
    free = {key: level for key, level in levels.items() if key.lower() not in covered}

    likeness = Likeness(rows, partial(meaning.pairs, index, workspace.store.settings))
    duplicates = likeness.duplicates()
    names = Names((row.id for row in stored), likeness.vectors)
    clusters = []
    for kind, group in _candidates(likeness, duplicates, free):
        members = [rows[key] for key in sorted(group, key=lambda key: (-free[key], key))]
        clusters.append(Cluster(kind, names.claim(kind, members), members, _mean(group, free)))
    return Analysis(levels, clusters, duplicates, promotion.candidates(index, now))


def _candidates(
    likeness: Likeness, duplicates: list[list[str]], free: dict[str, float]
) -> Iterator[tuple[str, list[str]]]:
    def best_first(groups: list[list[str]]) -> list[list[str]]:
        return sorted(groups, key=lambda group: (-len(group), -_mean(group, free), group))

    related = best_first(likeness.related(free))
    for group in related:
        yield "skill", group
    for group in best_first(_workflows(likeness, duplicates, free)):
        yield "command", group
    for group in related:
        if len(group) >= _AGENT_MEMBERS and _mean(group, free) >= _AGENT_CONFIDENCE:
            yield "agent", group


def _workflows(likeness: Likeness, duplicates: list[list[str]], free: dict[str, float]) -> list[list[str]]:
    """A command for each workflow; those that repeat each other share one."""
    sure = {
        key
        for key, level in free.items()
        if level >= _COMMAND_CONFIDENCE and likeness.rows[key].topic.lower() == "workflow"
    }
    shared = [own for group in duplicates if (own := [key for key in group if key in sure])]
    return shared + [[key] for key in sure.difference(*shared)]


def _mean(group: list[str], levels: dict[str, float]) -> float:
    return round(fmean(levels[key] for key in group), 4)
