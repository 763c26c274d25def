"""Remember what a migration brought in, so that running it again does not restore what was removed since."""

from ecc_git.store import history
from ecc_git.store.messages import ORIGIN
from ecc_git.store.store import Store

_PER_LINE = 5


class Marks:
    """The hashes of migrated items, which are kept in a trailer of each migration's commit."""

    def __init__(self, store: Store, trailer: str) -> None:
        commits = history.changes(store, f"--grep=^{trailer}: ")
        self.earlier = {mark for c in commits for line in c.trailers(trailer) for mark in line.split()}
        self.new: list[str] = []
        self.trailer = trailer

    def trailers(self) -> list[tuple[str, str]]:
        lines = (self.new[start : start + _PER_LINE] for start in range(0, len(self.new), _PER_LINE))
        return [(ORIGIN, "imported"), *((self.trailer, " ".join(line)) for line in lines)]
