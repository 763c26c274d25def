"""From clusters to proposals."""

import posixpath
from collections.abc import Sequence

from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.skills import generate
from ecc_git.proposals import offers
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.records import markdown
from ecc_git.records.document import parse
from ecc_git.store import objects
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve.clusters import KINDS, Cluster
from ecc_git.text.phrases import counted, one_line


def propose(workspace: Workspace, clusters: Sequence[Cluster], limit: int, dry_run: bool) -> list[Proposal]:
    """Offer the first `limit` of each kind that were not decided on before; 0 is all of them."""
    with intake(workspace.store, dry_run) as batch:
        for kind in KINDS:
            taken = 0
            for cluster in clusters:
                if cluster.kind == kind and (not limit or taken < limit):
                    taken += batch.offer(_proposal(workspace, cluster))
        _withdraw_outdated(batch, workspace)
    return batch.offered


def _proposal(workspace: Workspace, cluster: Cluster) -> Proposal:
    kind, name, members, confidence = cluster
    scope = min((row.scope for row in members), key=workspace.scopes.index)
    path = f"{scope_folder(scope)}/{generate.path_of(kind, name)}"
    draft = generate.Draft(
        name,
        [generate.Step(row.text, row.cue) for row in members],
        origin="observed",
        example=next(filter(None, (_example(workspace, row) for row in members)), ""),
        project="" if scope == GLOBAL else workspace.scope_name(scope),
        instincts={row.id: posixpath.relpath(row.path, posixpath.dirname(path)) for row in members},
    )
    ids = sorted(row.id for row in members)
    proposal = offers.of_files(
        workspace,
        kind,
        {path: generate.render(kind, draft)},
        key=" ".join([scope, *ids]),
        summary=f"Evolve {counted(len(ids), 'instinct')} into the {kind} {name}",
        reason=f"Made of {one_line(', '.join(ids), 300)}, at a mean confidence of {confidence:.2f}.",
        evolves=ids,
    )
    # Skills come first in review, since applying one form of a cluster withdraws the others.
    proposal.order = KINDS.index(kind)
    return proposal


def _example(workspace: Workspace, row: Row) -> str:
    store = workspace.store
    file = objects.read(objects.tree_of(store.repo, store.head), row.path) if store.head else None
    body = parse(file.data.decode()).body if file else ""
    section = markdown.find_section(body, "Example", "Examples")
    return markdown.content(body, section) if section else ""


def _withdraw_outdated(batch: Intake, workspace: Workspace) -> None:
    """A cluster that has gained or lost members replaces the proposal that was made of it before."""
    fresh = {proposal.id: proposal.whole_files for proposal in batch.offered if proposal.whole_files}
    paths = {change.record_path for change in fresh.values()}
    members = {(change.kind, key) for change in fresh.values() for key in change.evolves}
    for old in list(batch.proposals.values()):
        change = old.whole_files
        if old.id in fresh or not (change and change.evolves) or old.project["id"] != workspace.project.id:
            continue
        if change.record_path in paths or any((change.kind, key) in members for key in change.evolves):
            del batch.proposals[old.id]
