"""The team stores that this machine subscribes to. Each is a bare clone in the local state."""

from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.store.repository import Repository

_STATE = "teams.json"


class Team(NamedTuple):
    name: str
    url: str
    branch: str = ""  # empty for the remote's default
    pin: str = ""  # a commit that updates never move
    forge: str = ""  # empty to detect the forge from the URL
    commit: str = ""  # the commit in use; empty if the repository has none
    muted: tuple[str, ...] = ()


def all_teams(store: Repository) -> dict[str, Team]:
    stored = sorted(files.read_state(store.local(_STATE)).items())
    return {name: Team(**{**fields, "muted": tuple(fields["muted"])}) for name, fields in stored}


def named(store: Repository, name: str) -> Team:
    if team := all_teams(store).get(name):
        return team
    hint = "`ecc-git team list` shows them, and `team add` adds one."
    raise EccError("not-found", f"There is no team {name}.", hint)


def clone_of(store: Repository, name: str) -> Path:
    return store.local("teams", name)


def save(store: Repository, name: str, team: Team | None) -> None:
    teams = all_teams(store) | {name: team}
    state = {key: item._asdict() for key, item in teams.items() if item}
    files.write_state(store.local(_STATE), state, sync=True)
