"""Opening a store with all its kinds, which load only once something must be parsed."""

from typing import TYPE_CHECKING

from ecc_git.core.locations import StrPath, store_root
from ecc_git.sessions.project import identify, working_folder
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

if TYPE_CHECKING:
    from ecc_git.records.kind import Kinds


def load_kinds() -> "Kinds":
    from ecc_git.kinds.table import KINDS

    return KINDS


def open_workspace(store: StrPath | None = None, folder: StrPath | None = None) -> Workspace:
    return Workspace(Store(store_root(store), load_kinds), identify(folder or working_folder()))
