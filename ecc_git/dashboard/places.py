"""The names under which the dashboard shows projects and teams."""

from collections import Counter
from pathlib import Path

from ecc_git.core.locations import GLOBAL
from ecc_git.sessions.checkouts import all_checkouts
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace


class Places:
    """Names each scope. Two projects of the same name are told apart by the start of their ids."""

    def __init__(self, workspace: Workspace) -> None:
        index, checkouts = workspace.index, all_checkouts(workspace.store.root)
        names = {scope: Path(root).name for root, seen in checkouts.items() for scope in seen["ids"]}
        names |= {row.scope: row.text for row in index.of_kind("project")}
        names |= dict.fromkeys(workspace.scopes, workspace.project.name)
        names[GLOBAL] = GLOBAL
        uses, own = Counter(names.values()), workspace.scopes
        self._names = {
            scope: name if uses[name] == 1 or scope in own else f"{name} ({scope[:6]})"
            for scope, name in names.items()
        }

    def name(self, scope: str, otherwise: str = "") -> str:
        return self._names.get(scope, otherwise or scope)

    def of(self, row: Row) -> str:
        return f"team {row.team}" if row.team else self.name(row.scope)
