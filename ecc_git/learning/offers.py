"""Proposals that are whole files for the store: an import's other wording, a generated skill."""

from ecc_git import clock
from ecc_git.errors import EccError
from ecc_git.learning.proposal import Proposal, Signal
from ecc_git.locations import GLOBAL
from ecc_git.records.merge import merge
from ecc_git.skills.editor import Editor
from ecc_git.store import objects
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest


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
    """`files` gives the text by path in the store, the record first; None deletes.

    Once a proposal with this `key` has been applied or rejected, `Intake.offer` passes over it.
    """
    store = workspace.store
    tree = objects.tree_of(store.repo, store.head) if store.head else None
    bases = {path: file.data.decode() for path in files if (file := objects.read(tree, path))}
    target, mark, now = next(iter(files)), digest("offer", kind, key), clock.now()
    return Proposal(
        id=mark[:8],
        project=workspace.project.state(),
        rule=summary,
        trigger="",
        domain="",
        scope=GLOBAL if target.startswith(f"{GLOBAL}/") else "project",
        updated=now,
        kind=kind,
        signals=[Signal("", "pattern", summary, origin, "tool", "", now, mark, [mark])],
        change={"fixed": True, "files": files, "bases": bases, "target": target, "reason": reason},
    )


def write(editor: Editor, proposal: Proposal) -> tuple[str, str]:
    """A file that has changed since the proposal is merged three ways."""
    workspace, transaction = editor.workspace, editor.transaction
    for path, text in proposal.change["files"].items():
        base, current = proposal.change["bases"].get(path, "").encode(), transaction.file(path)
        merged = merge(base, current.data if current else b"", (text or "").encode())
        advanced = workspace.store.kinds.unit_of(path) and base != (current.data if current else b"")
        if advanced or not merged.clean:  # a study's files are never merged by line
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
