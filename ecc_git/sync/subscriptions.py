"""Subscribing to a team's store and following its updates.

A team's instincts and playbooks apply at once. Its skills, commands, agents and guards become proposals,
and take effect only after the user's own review.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pygit2 import GitError, Repository, Tree
from pygit2.enums import RepositoryOpenFlag

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.core.locks import Lock
from ecc_git.kinds.skills.links import LOADED_BY_HOSTS
from ecc_git.proposals import inbox, offers
from ecc_git.proposals.guards import described
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.records.document import parse
from ecc_git.records.guard import GUARDED, read_guard
from ecc_git.records.kind import Place
from ecc_git.records.problems import Invalid
from ecc_git.records.validate import inspect
from ecc_git.store import objects, teams
from ecc_git.store.index.reader import team_path
from ecc_git.store.objects import File
from ecc_git.store.setup import PLAIN_FORMATS
from ecc_git.store.store import Store
from ecc_git.store.teams import Team
from ecc_git.store.workspace import Workspace
from ecc_git.sync import outgoing
from ecc_git.sync.merge import SetAside
from ecc_git.sync.remote import Remote, Tip
from ecc_git.text.digest import digest

_MAX_VERSIONS = 20


@dataclass
class Update:
    team: str
    commit: str | None  # the team's commit that this machine uses
    added: list[str] = field(default_factory=list)  # ids
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    proposals: list[str] = field(default_factory=list)
    error: dict[str, str] | None = None


def add(workspace: Workspace, team: Team) -> Update:
    store = workspace.store
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", team.name):
        hint = "Use lower-case letters, digits, - and _."
        raise EccError("bad-id", f"{team.name!r} cannot be a team's name.", hint)
    store.create()
    with Lock(store.local("teams.lock")):
        earlier = teams.all_teams(store).get(team.name)
        if earlier and earlier.url != team.url:
            hint = f"Choose another name, or first run `ecc-git team remove {team.name}`."
            raise EccError("exists", f"The team {team.name} has another address.", hint)
        if earlier:
            team = team._replace(commit=earlier.commit, muted=earlier.muted)
        return _follow(workspace, team)


def update(workspace: Workspace, name: str, pin: str | None = None) -> Update:
    with Lock(workspace.store.local("teams.lock")):
        team = teams.named(workspace.store, name)
        return _follow(workspace, team if pin is None else team._replace(pin=pin))


def update_all(workspace: Workspace) -> list[Update]:
    """Update every team. A team that cannot be reached is reported, and does not stop the others."""
    results = []
    for name, team in teams.all_teams(workspace.store).items():
        try:
            results.append(update(workspace, name))
        except EccError as error:
            failure = {"code": error.code, "message": error.message, "hint": error.hint}
            results.append(Update(name, team.commit or None, error=failure))
    return results


def remove(store: Store, name: str) -> None:
    teams.named(store, name)
    with Lock(store.local("teams.lock")):
        store.set_team(name, None)
        files.remove_tree(teams.clone_of(store, name))
    with inbox.editing(store) as proposals:
        for proposal_id in [key for key, proposal in proposals.items() if _is_from(proposal, name)]:
            del proposals[proposal_id]


def mute(store: Store, record_id: str, name: str | None, muted: bool) -> list[str]:
    """Mute or unmute a team's record, and return the names of the teams that this affects."""
    having = {row.data["team"] for row in store.index.named(record_id, teams_too=True) if "team" in row.data}
    with Lock(store.local("teams.lock")):
        chosen = [teams.named(store, name)] if name else list(teams.all_teams(store).values())
        chosen = [team for team in chosen if (muted and team.name in having) or record_id in team.muted]
        if not chosen:
            message = f"No team has {'a' if muted else 'a muted'} record {record_id}."
            raise EccError("not-found", message, "`ecc-git status` and `ecc-git team list` show the ids.")
        for team in chosen:
            ids = {*team.muted, record_id} if muted else set(team.muted) - {record_id}
            store.set_team(team.name, team._replace(muted=tuple(sorted(ids))))
    return [team.name for team in chosen]


def remote_of(store: Store, team: Team) -> Remote:
    return Remote(teams.clone_of(store, team.name), team.url)


def fetch(store: Store, team: Team) -> Tip:
    """Fetch the team's branch into the local clone, even if the team is pinned to a commit."""
    remote = remote_of(store, team)
    is_new = not (remote.folder / "HEAD").exists()
    if not is_new and team.commit and not _holds_whole(remote.folder, team.commit):
        files.remove_tree(remote.folder)
        is_new = True
    if is_new:
        remote.folder.mkdir(parents=True, exist_ok=True)
        git.run(remote.folder, "init", "-q", "--bare", "--template=", env=git.environment(**PLAIN_FORMATS))
    tip = remote.tip(team.branch or None, preferred="")
    if tip.commit is None:
        if team.branch and remote.tip(preferred="").commit:
            raise EccError("not-found", f"{remote.shown} has no branch {team.branch}.", "Check --branch.")
        return tip
    return tip if tip.commit == team.commit and not is_new else Tip(tip.branch, remote.fetch(tip.branch))


def _holds_whole(clone: Path, commit: str) -> bool:
    """Return whether every file of a commit can be read, which fails in a damaged clone."""
    if git.ask(clone, "cat-file", "-t", commit) is None:
        return False
    try:
        tree = objects.tree_of(Repository(clone, RepositoryOpenFlag.NO_SEARCH), commit)
        return all(objects.read(tree, path) for path in objects.changed_paths(None, tree))
    except (KeyError, ValueError, OSError, GitError):
        return False


def _follow(workspace: Workspace, team: Team) -> Update:
    store, folder = workspace.store, teams.clone_of(workspace.store, team.name)
    remote, commit = Remote(folder, team.url), fetch(store, team).commit
    if team.pin:
        commit = git.ask(folder, "rev-parse", "-q", "--verify", "--end-of-options", f"{team.pin}^{{commit}}")
        if not commit:
            raise EccError("not-found", f"The team's branch has no commit {team.pin}.", "Check --pin.")
    if team.commit and not commit:
        hint = f"Its lessons stay as they were. `ecc-git team remove {team.name}` drops them."
        raise EccError("remote-rewritten", f"{remote.shown} is empty now.", hint)
    repo = Repository(folder)
    was = team.commit if team.commit and team.commit in repo else None  # a new clone may lack it
    old, new = (objects.tree_of(repo, name) for name in (was, commit))
    if commit and new is not None and commit != was:
        remote.check_store(new)
        git.run(folder, "update-ref", "refs/heads/in-use", commit)
    updated = team._replace(commit=commit or "", pin=commit or "" if team.pin else "")
    if updated != teams.all_teams(store).get(team.name) or team.name not in store.index.teams:
        store.set_team(team.name, updated)
    result, prefix = Update(team.name, commit), team_path(team.name, "")
    for path in objects.changed_paths(old, new):
        if (place := store.kinds.locate(path)) and place.kind.searchable:
            before, now = (objects.lookup(tree, path) is not None for tree in (old, new))
            (result.changed if before and now else result.added if now else result.removed).append(place.id)
    for path, line, message in store.index.problems():
        if path.startswith(prefix):
            result.set_aside.append(SetAside(path.removeprefix(prefix), line, message, updated.commit))
    result.proposals = _offer_for_review(workspace, team.name, new)
    return result


def _offer_for_review(workspace: Workspace, team: str, tree: Tree | None) -> list[str]:
    """Propose the team's skills and guards, and return the proposals' ids. Each new version is proposed."""
    found = [*_skill_proposals(workspace, team, tree), *_guard_proposals(workspace, team)]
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


def _is_from(proposal: Proposal, team: str) -> bool:
    return proposal.whole_files is not None and proposal.whole_files.team == team


def _skill_proposals(workspace: Workspace, team: str, tree: Tree | None) -> Iterator[Proposal]:
    store = workspace.store
    own = objects.tree_of(store.repo, store.head)
    folders = [f"{scope_folder(scope)}/{kind}s" for scope in workspace.scopes for kind in LOADED_BY_HOSTS]
    for path in (path for folder in folders for path in objects.files_under(tree, folder)):
        place = store.kinds.locate(path)
        texts = _reviewable_texts(store, tree, path) if place and place.kind.name in LOADED_BY_HOSTS else None
        if not place or not texts:
            continue
        mine = {path: objects.read(own, path) for path in texts}
        if _has_texts(mine, texts) or _is_own_share(workspace, place, tree, texts):
            continue
        proposal = offers.of_files(
            workspace,
            place.kind.name,
            {**texts},
            key=digest(*texts, *texts.values()),
            summary=f"Take the {place.kind.name} {place.id} from the team {team}",
            reason="A team's skills and commands take effect only after your own approval.",
            origin="team",
            team=team,
            executable=[path for path in texts if (file := objects.read(tree, path)) and file.mode & 0o100],
        )
        proposal.scope = GLOBAL if place.scope == GLOBAL else "project"
        yield proposal


def _has_texts(found: dict[str, File | None], texts: dict[str, str]) -> bool:
    return all((file := found.get(path)) and file.data == text.encode() for path, text in texts.items())


def _is_own_share(workspace: Workspace, place: Place, tree: Tree | None, texts: dict[str, str]) -> bool:
    """Return whether the team's files are what sharing a recent version of the user's own copy gives."""
    row = workspace.index.find(place.kind.name, place.id, workspace.scopes)
    if row is None:
        return False
    path = row.path.removesuffix("/SKILL.md")
    for commit in git.text(workspace.store.root, "rev-list", f"-{_MAX_VERSIONS}", "HEAD", "--", path).split():
        with suppress(Invalid):
            if _has_texts(outgoing.prepare(workspace, row, tree, commit).files, texts):
                return True
    return False


def _guard_proposals(workspace: Workspace, team: str) -> Iterator[Proposal]:
    """Propose the team's guards. Approving a guard copies its instinct, which then hides the team's."""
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


def _reviewable_texts(store: Store, tree: Tree | None, path: str) -> dict[str, str] | None:
    """Return the record and the text files beside it by path, or None if any file is invalid."""
    texts = {}
    for name in dict.fromkeys([path, *objects.files_under(tree, path.removesuffix("/SKILL.md"))]):
        file = objects.read(tree, name)
        if file is None or inspect(store.kinds, name, *file).problems:
            return None
        if "\ufffd" not in (text := file.text):
            texts[name] = text
    return texts
