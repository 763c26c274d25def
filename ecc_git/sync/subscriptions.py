"""Subscribing to a team's store, and following it."""

import re
from dataclasses import dataclass, field

from pygit2 import Repository

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.store import objects, teams
from ecc_git.store.index.reader import team_path
from ecc_git.store.setup import PLAIN_FORMATS
from ecc_git.store.store import Store
from ecc_git.store.teams import Team
from ecc_git.store.workspace import Workspace
from ecc_git.sync import team_offers
from ecc_git.sync.merging import SetAside
from ecc_git.sync.remote import Remote, Tip


@dataclass
class Update:
    team: str
    commit: str | None  # in use
    added: list[str] = field(default_factory=list)  # ids
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    proposals: list[str] = field(default_factory=list)
    error: dict[str, str] | None = None


def add(workspace: Workspace, team: Team) -> Update:
    store = workspace.store
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", team.name):
        raise EccError(
            "bad-id", f"{team.name!r} cannot be a team's name.", "Use lower-case letters, digits, - and _."
        )
    store.create()
    with Lock(store.local("teams.lock")):
        earlier = teams.all_teams(store).get(team.name)
        if earlier and earlier.url != team.url:
            hint = f"Choose another name, or first run `ecc-git team remove {team.name}`."
            raise EccError("exists", f"The team {team.name} has another address.", hint)
        return _follow(
            workspace, team._replace(commit=earlier.commit, muted=earlier.muted) if earlier else team
        )


def update(workspace: Workspace, name: str, pin: str | None = None) -> Update:
    with Lock(workspace.store.local("teams.lock")):
        team = teams.named(workspace.store, name)
        return _follow(workspace, team if pin is None else team._replace(pin=pin))


def update_all(workspace: Workspace) -> list[Update]:
    """One team that cannot be reached stops no other."""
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
    team_offers.withdraw(store, name)


def mute(store: Store, record_id: str, name: str | None, muted: bool) -> list[str]:
    """Returns the teams in which that changed something."""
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


def fetch(store: Store, team: Team) -> Tip:
    """Bring the team's branch into our clone of it, whatever is pinned."""
    folder = teams.clone_of(store, team.name)
    if not (folder / "HEAD").exists():
        folder.mkdir(parents=True, exist_ok=True)
        git.run(folder, "init", "-q", "--bare", "--template=", env=git.environment(**PLAIN_FORMATS))
    remote = Remote(folder, team.url)
    tip = remote.tip(team.branch or None, preferred="")
    if tip.commit is None:
        if team.branch and remote.tip(preferred="").commit:
            raise EccError("not-found", f"{remote.shown} has no branch {team.branch}.", "Check --branch.")
        return tip
    commit = tip.commit if tip.commit == team.commit else remote.fetch(tip.branch)
    return Tip(tip.branch, commit)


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
    old, new = (objects.tree_of(repo, name) for name in (team.commit, commit))
    if commit and new is not None and commit != team.commit:
        remote.check_store(new)
        git.run(folder, "update-ref", "refs/heads/in-use", commit)
    updated = team._replace(commit=commit or "", pin=commit or "" if team.pin else "")
    if updated != teams.all_teams(store).get(team.name):
        store.set_team(team.name, updated)
    result, prefix = Update(team.name, commit), team_path(team.name, "")
    for path in objects.changed_paths(old, new):
        if (place := store.kinds.locate(path)) and place.kind.searchable:
            was, now = (objects.lookup(tree, path) is not None for tree in (old, new))
            (result.changed if was and now else result.added if now else result.removed).append(place.id)
    for path, line, message in store.index.problems():
        if path.startswith(prefix):
            result.set_aside.append(SetAside(path.removeprefix(prefix), line, message, updated.commit))
    result.proposals = team_offers.offer(workspace, team.name, new)
    return result
