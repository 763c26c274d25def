"""What the hook remembers during one session."""

from __future__ import annotations

from ecc_git.core import files
from ecc_git.core.lazy import json
from ecc_git.core.locations import local
from ecc_git.text.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ecc_git.core.locations import StrPath


def read(store: StrPath, session: str) -> dict[str, Any]:
    """`shown`: ids in the agent's context. `told`: notices given. `gaps`: some of it was not recorded.

    `spent`: the bytes of context that its start took.
    """
    return {"shown": [], "told": [], "spent": 0, "gaps": False} | files.read_state(_path(store, session))


def update(store: StrPath, session: str, **changes: object) -> None:
    state = read(store, session)
    if state | changes != state:
        files.replace(_path(store, session), json.dumps(state | changes).encode(), files.PRIVATE, sync=False)


def _path(store: StrPath, session: str) -> str:
    return local(store, "sessions", f"{digest(session)}.json")
