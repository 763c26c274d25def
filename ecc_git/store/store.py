"""A store on disk, as the rest of the program uses it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ecc_git.store.indexed import IndexedStore

if TYPE_CHECKING:
    from ecc_git.store.transaction import Transaction


class Store(IndexedStore):
    def create(self) -> bool:
        """Make the store unless it is there. Returns whether it was made."""
        from ecc_git.store.setup import create

        return create(self)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Hold the store for one save. Nothing changes unless `commit` is called."""
        from ecc_git.store.transaction import begin

        self.create()
        with begin(self) as transaction:
            yield transaction
