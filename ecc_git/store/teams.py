"""The team stores that this machine subscribes to. Each is a bare clone in the local state."""

from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.store.store import Store

_STATE = "teams.json"
INHERITED = ("instinct", "playbook", "evidence")  # what takes effect without a review of one's own


class Team(NamedTuple):
    name: str
    url: str
    branch: str = ""  # empty for the remote's default
    pin: str = ""  # a commit that updates never move
    forge: str = ""  # empty to find out
    commit: str = ""  # the one in use; empty while the repository is
    muted: tuple[str, ...] = ()


def all_teams(store: Store) -> dict[str, Team]:
    stored = files.read_state(store.local(_STATE))
    return {
        name: Team(**{**fields, "muted": tuple(fields["muted"])}) for name, fields in sorted(stored.items())
    }


def named(store: Store, name: str) -> Team:
    if team := all_teams(store).get(name):
        return team
    raise EccError(
        "not-found", f"There is no team {name}.", "`ecc-git team list` shows them, and `team add` adds one."
    )


def clone_of(store: Store, name: str) -> Path:
    return store.local("teams", name)


def write(store: Store, name: str, team: Team | None) -> None:
    """None unsubscribes. The caller holds teams.lock."""
    from ecc_git.store.refresh import refresh

    teams = all_teams(store) | {name: team}
    files.write_state(
        store.local(_STATE), {key: item._asdict() for key, item in teams.items() if item}, sync=True
    )
    store.use_index(refresh(store))
