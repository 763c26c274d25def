"""Proposals that the tool came up with, which need no scoring: a lesson, or whole files for the store.

Each goes to `Intake.offer`, which passes over it once its mark has been applied or rejected.
"""

from collections.abc import Sequence

from ecc_git import clock
from ecc_git.errors import EccError
from ecc_git.locations import GLOBAL
from ecc_git.proposals.proposal import Proposal, Signal
from ecc_git.records.merge import merge
from ecc_git.skills.editor import Editor
from ecc_git.store import objects
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest


def of_lesson(
    workspace: Workspace,
    rule: str,
    *,
    mark: str,
    reason: str,
    trigger: str = "",
    domain: str = "",
    quote: str = "",
    sessions: Sequence[str] = ("",),
    origin: str = "observed",
) -> Proposal:
    """An instinct, unless it is then routed elsewhere. It may be left without a mark until it is offered."""
    now, marks = clock.now(), [mark] if mark else []
    return Proposal(
        id=mark[:8],
        project=workspace.project.state(),
        rule=rule,
        trigger=trigger,
        domain=domain,
        scope=GLOBAL if workspace.project.id == GLOBAL else "project",
        updated=now,
        signals=[Signal(quote, "pattern", rule, origin, "tool", name, now, mark, marks) for name in sessions],
        change={"fixed": True, "reason": reason},
    )


def of_files(
    workspace: Workspace,
    kind: str,
    files: dict[str, str | None],
    *,
    key: str,
    summary: str,
    reason: str,
    origin: str = "observed",
) -> Proposal:
    """`files` gives the text by path in the store, the record first; None deletes."""
    store = workspace.store
    tree = objects.tree_of(store.repo, store.head) if store.head else None
    bases = {p: file.data.decode(errors="replace") for p in files if (file := objects.read(tree, p))}
    target = next(iter(files))
    proposal = of_lesson(workspace, summary, mark=digest("offer", kind, key), reason=reason, origin=origin)
    proposal.kind, proposal.scope = kind, GLOBAL if target.startswith(f"{GLOBAL}/") else "project"
    proposal.change |= {"files": files, "bases": bases, "target": target}
    return proposal


def write(editor: Editor, proposal: Proposal) -> tuple[str, str]:
    """A file that has changed since the proposal is merged three ways."""
    workspace, transaction = editor.workspace, editor.transaction
    for path, text in proposal.change["files"].items():
        base, current = proposal.change["bases"].get(path, "").encode(), transaction.file(path)
        merged = merge(base, current.data if current else b"", (text or "").encode())
        advanced = workspace.store.kinds.unit_of(path) and base != (current.data if current else b"")
        removed = base and text and not current
        if advanced or removed or not merged.clean:  # a study's files are never merged by line
            hint = f"Reject it, with `ecc-git reject {proposal.id}`, or edit the file by hand."
            raise EccError("conflict", f"{path} has changed in the same place since this was proposed.", hint)
        if text is None:
            transaction.delete(path)
        else:
            transaction.write(path, merged.data.decode())
        if path in proposal.change.get("executable", ()):
            transaction.put(path, objects.File(merged.data, 0o100755))
    place = workspace.store.kinds.locate(proposal.change["target"])
    return place.id if place else "", proposal.rule.rstrip(".。")
