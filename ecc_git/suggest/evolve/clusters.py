"""Grouping a project's instincts into clusters. No instinct is in two, and each can become one file."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.kinds.instincts import confidence
from ecc_git.proposals import offers
from ecc_git.proposals.skills import KINDS
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve.likeness import Likeness
from ecc_git.text.digest import digest
from ecc_git.text.names import slug
from ecc_git.text.phrases import comparable

LEAST_INSTINCTS = 3
_COMMAND_CONFIDENCE = 0.7
_AGENT_MEMBERS, _AGENT_CONFIDENCE = 3, 0.75
_LONGEST_NAME = 48  # hosts allow 64 characters, which leaves room for an ending and a number
_ACTIVITY = re.compile(r"[a-z]+ing(?: \S+){2,4}")
_EMPTY_ENDING = re.compile(r"(?:-(?:patterns?|workflow|sequence|preference|discipline))+$")


class Cluster(NamedTuple):
    kinds: list[str]  # the kinds of file that it may become, the default first
    topic: str  # what to name it while no model has
    members: list[Row]  # the most confident first
    confidence: float
    scope: str

    @property
    def key(self) -> str:
        return " ".join([self.scope, *sorted(row.id for row in self.members)])

    @property
    def marks(self) -> list[str]:
        """The marks of its possible proposals. A decision on one holds for every kind and every name."""
        return [offers.mark_of(kind, self.key) for kind in KINDS]

    @property
    def id(self) -> str:
        """Its id in a request, which changes when a member is edited."""
        return digest(self.key, *sorted(f"{row.cue} {row.text}" for row in self.members), length=8)


class Analysis(NamedTuple):
    confidences: dict[str, float]  # by id, for every instinct that the project sees
    clusters: list[Cluster]  # the largest first
    likeness: Likeness


def analyse(workspace: Workspace, now: float, kind: str | None = None) -> Analysis:
    """Find the clusters. With a `kind`, keep those that may become one, and allow them no other."""
    index, scopes = workspace.index, workspace.scopes
    rows = {row.id: row for row in index.visible("instinct", scopes)}
    if len(rows) < LEAST_INSTINCTS:
        raise EccError(
            "not-ready",
            f"Evolving needs {LEAST_INSTINCTS} instincts, and this project sees {len(rows)}.",
            "`ecc-git propose`, `ecc-git import` and `ecc-git instinct add` bring more.",
        )
    levels = {key: confidence.effective(row.weight, row.decays_from, now) for key, row in rows.items()}
    in_force = (row.data for made in KINDS for row in index.of_kind(made, scopes))
    covered = {key.lower() for data in in_force if not data["deprecated"] for key in data["covers"]}
    free = {key: level for key, level in levels.items() if key.lower() not in covered}

    likeness = Likeness(workspace, rows)
    groups = likeness.related(free)
    groups += [[key] for key in set(free).difference(*groups)]
    triggers = Counter(comparable(row.cue) for row in rows.values())
    clusters = []
    for group in sorted(groups, key=lambda group: (-len(group), -_mean(group, free), group)):
        members = [rows[key] for key in sorted(group, key=lambda key: (-free[key], key))]
        if kinds := [one for one in _kinds(members, free) if kind in (None, one)]:
            scope = min((row.scope for row in members), key=scopes.index)
            clusters.append(
                Cluster(kinds, _topic(members, likeness, triggers), members, _mean(group, free), scope)
            )
    return Analysis(levels, clusters, likeness)


def _kinds(members: Sequence[Row], levels: Mapping[str, float]) -> Iterator[str]:
    """Yield the kinds that these instincts may become. A skill is first, since every host loads skills."""
    if len(members) > 1:
        yield "skill"
    if all(row.topic.lower() == "workflow" and levels[row.id] >= _COMMAND_CONFIDENCE for row in members):
        yield "command"
    if len(members) >= _AGENT_MEMBERS and _mean([row.id for row in members], levels) >= _AGENT_CONFIDENCE:
        yield "agent"


def _mean(group: Sequence[str], levels: Mapping[str, float]) -> float:
    return round(fmean(levels[key] for key in group), 4)


def _topic(members: Sequence[Row], likeness: Likeness, triggers: Counter[str]) -> str:
    """Take a name whole: the most typical member's trigger, if it names the job, or else its id.

    `triggers` counts those of all instincts, since a trigger that other clusters have would name them too.
    """
    central = likeness.rows[likeness.central([row.id for row in members])]
    trigger = comparable(central.cue)
    situation = trigger.removeprefix("when ")
    own = sum(comparable(row.cue) == trigger for row in members)
    is_own_activity = own == triggers[trigger] and _ACTIVITY.fullmatch(situation)
    names_job = len(members) > 1 and (own == len(members) or is_own_activity)
    for text in (situation if names_job and len(situation) <= _LONGEST_NAME else "", central.id):
        if text.isascii() and any(map(str.isalpha, text)):
            return _EMPTY_ENDING.sub("", slug(text, _LONGEST_NAME, ascii_only=True))
    # Agent Skills names are ASCII, and this cluster's own words are in another script.
    domain = slug(central.topic, 20) if central.topic.isascii() and central.topic else "learned"
    return f"{domain}-{digest(central.id, length=6)}"
