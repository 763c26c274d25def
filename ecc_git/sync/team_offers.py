"""What of a team's store takes effect only after one's own review: skills, commands, agents and guards."""

from collections.abc import Iterator

from pygit2 import Tree

from ecc_git.core import git
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.skills.links import LOADED_BY_HOSTS
from ecc_git.proposals import inbox, offers
from ecc_git.proposals.guards import described
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.records.document import parse
from ecc_git.records.guard import GUARDED, read_guard
from ecc_git.records.problems import Invalid
from ecc_git.records.validate import inspect
from ecc_git.store import objects
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.sync import outgoing
from ecc_git.text.digest import digest

_MOST_VERSIONS = 20


def offer(workspace: Workspace, team: str, tree: Tree | None) -> list[str]:
    """For this project and for global. Approving copies that version, and a later one is offered anew."""
    found = [*_proposals(workspace, team, tree), *_guards(workspace, team)]
    waiting = [p for p in inbox.waiting(workspace.store) if _is_from(p, team)]
    if not found and not waiting:
        return []
    with intake(workspace.store) as batch:
        for proposal in waiting:
            if proposal.scope_id in workspace.scopes and proposal.id not in {new.id for new in found}:
                batch.proposals.pop(proposal.id, None)
        for proposal in found:
            batch.offer(proposal)
    return [proposal.id for proposal in batch.offered]


def withdraw(store: Store, team: str) -> None:
    with inbox.editing(store) as proposals:
        for name in [name for name, proposal in proposals.items() if _is_from(proposal, team)]:
            del proposals[name]


def _is_from(proposal: Proposal, team: str) -> bool:
    return proposal.whole_files is not None and proposal.whole_files.team == team


def _proposals(workspace: Workspace, team: str, tree: Tree | None) -> Iterator[Proposal]:
    store = workspace.store
    own = objects.tree_of(store.repo, store.head)
    folders = [f"{scope_folder(scope)}/{kind}s" for scope in workspace.scopes for kind in LOADED_BY_HOSTS]
    for path in (path for folder in folders for path in objects.files_under(tree, folder)):
        place = store.kinds.locate(path)
        texts = _texts(store, tree, path) if place and place.kind.name in LOADED_BY_HOSTS else None
        if not place or not texts:
            continue
        if any(
            (file := objects.read(own, name)) is None or file.data != text.encode()
            for name, text in texts.items()
        ) and not _is_my_share(workspace, place.kind.name, place.id, tree, texts):
            summary = f"Take the {place.kind.name} {place.id} from the team {team}"
            reason = "A team's skills and commands take effect only after your own approval."
            key = digest(*texts, *texts.values())
            proposal = offers.of_files(
                workspace,
                place.kind.name,
                {**texts},
                key=key,
                summary=summary,
                reason=reason,
                origin="team",
                team=team,
                executable=[name for name in texts if (f := objects.read(tree, name)) and f.mode & 0o100],
            )
            proposal.scope = GLOBAL if place.scope == GLOBAL else "project"
            yield proposal


def _is_my_share(
    workspace: Workspace, kind: str, name: str, tree: Tree | None, texts: dict[str, str]
) -> bool:
    """What I shared lacks my copy's quotes and paths, and I may have changed my copy since."""
    row = workspace.index.find(kind, name, workspace.scopes)
    if row is None:
        return False
    store = workspace.store
    log = git.run(
        store.root, "rev-list", f"-{_MOST_VERSIONS}", "HEAD", "--", row.path.removesuffix("/SKILL.md")
    )
    for commit in log.decode().split():
        try:
            shared = outgoing.prepare(workspace, row, tree, commit).files
        except Invalid:
            continue
        if all((file := shared.get(path)) and file.data == text.encode() for path, text in texts.items()):
            return True
    return False


def _guards(workspace: Workspace, team: str) -> Iterator[Proposal]:
    """Approving one copies its instinct, which then hides the team's."""
    for row in workspace.index.about(GUARDED):
        if row.data.get("team") != team or row.scope not in workspace.reach:
            continue
        document, path = parse(workspace.store.read(row.path)), row.path.partition("/")[2]
        guard, own = document.fields["guard"], workspace.index.find("instinct", row.id, workspace.scopes)
        if own and (own.origin != "team" or own.data.get("guard") == read_guard(guard)):
            continue
        texts: dict[str, str | None] = {path: document.with_fields({"origin": "team"}).text}
        summary = f"Take the guard of {row.id} from the team {team}: {described(guard)}"
        reason = "A team's guards take effect only after your own approval."
        proposal = offers.of_files(
            workspace, "guard", texts, key=summary, summary=summary, reason=reason, origin="team", team=team
        )
        proposal.guard = guard
        yield proposal


def _texts(store: Store, tree: Tree | None, path: str) -> dict[str, str] | None:
    """The record and the text files beside it, which can be reviewed; None if one is invalid."""
    texts = {}
    for name in dict.fromkeys([path, *objects.files_under(tree, path.removesuffix("/SKILL.md"))]):
        file = objects.read(tree, name)
        if file is None or inspect(store.kinds, name, *file).problems:
            return None
        if "\ufffd" not in (text := file.text):
            texts[name] = text
    return texts
