"""Bringing proposals, skill links and notices in step with the files that a sync received."""

from ecc_git.core import files
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.skills import drift, links
from ecc_git.proposals import offers
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.sessions.checkouts import roots_of
from ecc_git.store.index.reader import Row
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace


def process_arrivals(workspace: Workspace, received: list[str]) -> list[str]:
    """Bring local state in step with the received paths, and return notices for the user."""
    if received or workspace.index.of_kind("conflict"):
        _update_proposals(workspace)
    _link_new_skills(workspace, received)
    notices = links.repair(workspace.store) + _ledger_notices(workspace.store, received)
    return notices + (drift.notices(workspace) if received else [])


def conflict_notice(path: str) -> str:
    return f"Two machines changed {path}. Both texts are kept, and `ecc-git review` asks which to use."


def _ledger_notices(store: Store, received: list[str]) -> list[str]:
    """Name the first problem of each received study ledger.

    The merge accepts a ledger whose body breaks a rule, or one slip would undo a machine's progress.
    """
    notices = []
    for log, qa, _ in sorted(set(filter(None, map(store.kinds.unit_of, received)))):
        from ecc_git.study.checks import problems_of  # slow to import

        for path, line, message in problems_of(store.root, log, qa, {})[:1]:
            notices.append(f"{path}:{line}: {message}. `ecc-git study check` lists all that is wrong there.")
    return notices


def _update_proposals(workspace: Workspace) -> None:
    with intake(workspace.store) as batch:
        for name, proposal in list(batch.proposals.items()):
            proposal.signals = [signal for signal in proposal.signals if batch.spent.isdisjoint(signal.marks)]
            if not proposal.signals or proposal.kind == "conflict":
                del batch.proposals[name]  # decided on another machine, or made anew below
        questions: dict[tuple[str, str], list[Row]] = {}
        for row in sorted(workspace.index.of_kind("conflict")):
            questions.setdefault((row.scope, row.id.partition("-")[0]), []).append(row)
        for rows in questions.values():
            proposal = _conflict_proposal(workspace, rows)
            batch.proposals[proposal.id] = proposal


def _conflict_proposal(workspace: Workspace, rows: list[Row]) -> Proposal:
    """Propose the losing version of a conflict. Several rows are files of one unit, taken as a whole."""
    first, paths = rows[0], [row.path for row in rows]
    unit = workspace.store.kinds.unit_of(first.cue)
    texts: dict[str, str | None] = {row.cue: row.text for row in rows}
    texts |= {path: None for path in unit if path not in texts and workspace.index.at(path)}
    texts |= dict.fromkeys(paths)
    summary = f"Use the other version of {first.cue.rpartition('/')[0] if unit else first.cue}"
    reason = f"Another machine changed it {'too' if unit else 'in the same place'}, or removed it."
    proposal = offers.of_files(
        workspace, "conflict", texts, key=first.path, summary=summary, reason=reason, rejection_deletes=paths
    )
    proposal.question = "Apply takes this version; reject keeps things as they are."
    return proposal


def _link_new_skills(workspace: Workspace, received: list[str]) -> None:
    """Link received skills for the hosts. A project's skill waits until this machine has a checkout."""
    store, state = workspace.store, workspace.store.local("awaiting-links.json")
    saved = files.read_state(state)
    before, seen = saved.get("paths", []), saved.get("seen", [])
    loadable = [path for path in received if any(f"/{kind}s/" in path for kind in links.LOADED_BY_HOSTS)]
    waiting: list[str] = []
    for row in filter(None, map(store.index.at, dict.fromkeys(before + loadable))):
        if row.kind not in links.LOADED_BY_HOSTS or row.origin == "imported" or row.path in seen:
            continue
        roots = [workspace.project.root] if row.scope in workspace.scopes else roots_of(store.root, row.scope)
        for root in roots:
            links.link(store, row, root)
        (seen if roots or row.scope == GLOBAL else waiting).append(row.path)
    if before or loadable:
        files.write_state(state, {"paths": waiting, "seen": seen})
