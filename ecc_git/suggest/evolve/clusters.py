"""Grouping a project's instincts into clusters, and proposing each cluster as a skill, command or agent."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.kinds.instincts import confidence, promotion
from ecc_git.kinds.skills.generate import Step
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.skills import KINDS, Names, SkillDraft, propose_skill
from ecc_git.records import markdown
from ecc_git.records.document import parse
from ecc_git.store import objects
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve.likeness import Likeness
from ecc_git.suggest.evolve.topics import claim_name
from ecc_git.text.phrases import one_line

LEAST_INSTINCTS = 3
_COMMAND_CONFIDENCE = 0.7
_AGENT_MEMBERS, _AGENT_CONFIDENCE = 3, 0.75


class Cluster(NamedTuple):
    kind: str
    name: str
    members: list[Row]  # the most confident first
    confidence: float


class Analysis(NamedTuple):
    confidences: dict[str, float]  # by id, for every instinct that the project sees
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
    in_force = (row.data for kind in KINDS for row in index.of_kind(kind, scopes))
    covered = {key.lower() for data in in_force if not data["deprecated"] for key in data["covers"]}
    free = {key: level for key, level in levels.items() if key.lower() not in covered}

    likeness = Likeness(workspace, rows)
    duplicates = likeness.duplicates()
    names = Names(workspace)
    clusters = []
    for kind, group in _candidates(likeness, duplicates, free):
        members = [rows[key] for key in sorted(group, key=lambda key: (-free[key], key))]
        name = claim_name(names, kind, members, likeness.vectors)
        clusters.append(Cluster(kind, name, members, _mean(group, free)))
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
    """Return a group for each confident workflow instinct. Duplicates share one group."""
    sure = {
        key
        for key, level in free.items()
        if level >= _COMMAND_CONFIDENCE and likeness.rows[key].topic.lower() == "workflow"
    }
    shared = [own for group in duplicates if (own := [key for key in group if key in sure])]
    return shared + [[key] for key in sure.difference(*shared)]


def _mean(group: list[str], levels: dict[str, float]) -> float:
    return round(fmean(levels[key] for key in group), 4)


def propose(workspace: Workspace, clusters: Sequence[Cluster], limit: int, dry_run: bool) -> list[Proposal]:
    """Propose the first `limit` undecided clusters of each kind, or all of them if `limit` is 0."""
    with intake(workspace.store, dry_run) as batch:
        for kind in KINDS:
            taken = 0
            for cluster in clusters:
                if cluster.kind == kind and (not limit or taken < limit):
                    taken += batch.offer(propose_skill(workspace, _draft(workspace, cluster)))
        _withdraw_outdated(batch, workspace)
    return batch.offered


def _draft(workspace: Workspace, cluster: Cluster) -> SkillDraft:
    kind, name, members, confidence = cluster
    scope = min((row.scope for row in members), key=workspace.scopes.index)
    ids = sorted(row.id for row in members)
    return SkillDraft(
        key=" ".join([scope, *ids]),
        reason=f"Made of {one_line(', '.join(ids), 300)}, at a mean confidence of {confidence:.2f}.",
        scope=scope,
        kind=kind,
        name=name,
        members=members,
        steps=[Step(row.text, row.cue) for row in members],
        example=next(filter(None, (_example(workspace, row) for row in members)), ""),
    )


def _example(workspace: Workspace, row: Row) -> str:
    store = workspace.store
    file = objects.read(objects.tree_of(store.repo, store.head), row.path) if store.head else None
    body = parse(file.text).body if file else ""
    section = markdown.find_section(body, "Example", "Examples")
    return markdown.content(body, section) if section else ""


def _withdraw_outdated(batch: Intake, workspace: Workspace) -> None:
    """Withdraw the earlier proposal of each cluster that has since gained or lost members."""
    fresh = {proposal.id: proposal.whole_files for proposal in batch.offered if proposal.whole_files}
    paths = {change.record_path for change in fresh.values()}
    members = {(change.kind, key) for change in fresh.values() for key in change.evolves}
    for old in list(batch.proposals.values()):
        change = old.whole_files
        if old.id in fresh or not (change and change.evolves) or old.project["id"] != workspace.project.id:
            continue
        if change.record_path in paths or any((change.kind, key) in members for key in change.evolves):
            del batch.proposals[old.id]
