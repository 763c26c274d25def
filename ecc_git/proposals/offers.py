"""Proposals that the tool itself comes up with, and that need no scoring: lessons, facts and whole files.

Each goes to `Intake.offer`, which drops a proposal whose mark was applied or rejected before.
"""

from collections.abc import Sequence
from typing import Any

from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL
from ecc_git.proposals.proposal import NewFact, Proposal, WholeFiles
from ecc_git.proposals.signal import Detector, Origin, Signal
from ecc_git.store import objects
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned


def of_lesson(
    workspace: Workspace,
    rule: str,
    *,
    mark: str,
    reason: str,
    trigger: str = "",
    domain: str = "",
    sessions: Sequence[str] = ("",),
    origin: Origin = "observed",
) -> Proposal:
    """Propose an instinct. The caller may route it elsewhere, or give it its mark later."""
    now, marks = clock.now(), [mark] if mark else []
    return Proposal(
        id=mark[:8],
        project=workspace.project.state(),
        rule=rule,
        trigger=trigger,
        domain=domain,
        scope=GLOBAL if workspace.project.id == GLOBAL else "project",
        updated=now,
        signals=[
            Signal("", "pattern", rule, origin, Detector.TOOL, name, now, mark, [*marks]) for name in sessions
        ],
        fixed=True,
        given_reason=reason,
    )


def mark_of(kind: str, key: str) -> str:
    """Return the mark of a proposal of whole files. Its first eight characters are the proposal's id."""
    return digest("offer", kind, key)


def of_files(
    workspace: Workspace,
    kind: str,
    files: dict[str, str | None],
    *,
    key: str,
    summary: str,
    reason: str,
    origin: Origin = "observed",
    **details: Any,
) -> Proposal:
    """Propose whole files. `details` are fields of `WholeFiles`, and the same `key` gives the same id."""
    store = workspace.store
    tree = objects.tree_of(store.repo, store.head) if store.head else None
    bases = {p: file.text for p in files if (file := objects.read(tree, p))}
    proposal = of_lesson(workspace, summary, mark=mark_of(kind, key), reason=reason, origin=origin)
    proposal.change = change = WholeFiles(kind, files, bases, **details)
    proposal.scope = GLOBAL if change.record_path.startswith(f"{GLOBAL}/") else "project"
    return proposal


def fact_proposal(workspace: Workspace, text: str, reason: str, origin: Origin = "observed") -> Proposal:
    """Propose a fact, which is then checked and reviewed like a fact that a person stated."""
    text = one_line(cleaned(text))
    mark = digest("fact", workspace.project.id, text)
    proposal = of_lesson(workspace, text, mark=mark, reason=reason, origin=origin)
    proposal.change, proposal.fixed = NewFact(), False
    proposal.signals[0].hints["target"] = "fact"
    return proposal
