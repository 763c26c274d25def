"""Numbers that are never given twice: the highest of each prefix is kept in the commits' trailers."""

import re
from collections.abc import Iterable

from ecc_git.store import history, objects
from ecc_git.store.transaction import Transaction
from ecc_git.study.vocabulary import LOG, QA

TRAILER = "Highest-Ids"
# An id that fills a cell or opens a block. One that is only mentioned in a sentence is not taken.
_DEFINED = re.compile(r"(?:\n### |\| *`?)(TX|Q|K|M|C|U|R|SRC|EXP|CMP|FB|NOTE|NODE|S)-(\d{1,9})`?(?= *[|—])")


class Numbers:
    def __init__(self) -> None:
        self.highest: dict[str, int] = {}

    def take(self, prefix: str) -> str:
        self.highest[prefix] = self.highest.get(prefix, 0) + 1
        return _written(prefix, self.highest[prefix])

    def see(self, text: str) -> None:
        self._raise_to(_DEFINED.findall(text))

    def see_history(self, transaction: Transaction, folder: str) -> None:
        """Reverted commits and both sides of a merge count. A person's commit has no trailer, and is read."""
        store = transaction.store
        for change in history.changes(store, "--full-history", "HEAD", "--", f":(literal){folder}"):
            if marks := change.trailers(TRAILER):
                self._raise_to(re.findall(r"([A-Z]+)-(\d{1,9})", marks[0]))
                continue
            tree = objects.tree_of(store.repo, change.commit)
            for name in (LOG, QA):
                if file := objects.read(tree, f"{folder}/{name}"):
                    self.see(file.text)

    def trailer(self) -> tuple[str, str]:
        return TRAILER, " ".join(_written(*pair) for pair in sorted(self.highest.items()))

    def _raise_to(self, found: Iterable[tuple[str, str]]) -> None:
        for prefix, number in found:
            self.highest[prefix] = max(self.highest.get(prefix, 0), int(number))


def _written(prefix: str, number: int) -> str:
    return f"{prefix}-{number:0{4 if prefix == 'TX' else 3}}"
