"""Reading the store's commits."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.store.messages import PROPOSAL, RECORD, SESSION, SIGNAL, UPKEEP

if TYPE_CHECKING:
    from ecc_git.store.store import Store

_FORMAT = "--format=%H %at %P%n%B"


class Change(NamedTuple):
    commit: str
    time: int
    parents: list[str]
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def is_lesson(self) -> bool:
        return self.subject.startswith("chore(autoskill): ") and len(self.parents) == 1 and not self.reverts

    @property
    def reverts(self) -> list[str]:
        return re.findall(r"^This reverts commit ([0-9a-f]{40})", self.message, re.MULTILINE)

    def trailers(self, key: str) -> list[str]:
        return re.findall(f"^{key}: (.+)$", self.message, re.MULTILINE)


def changes(store: Store, *arguments: str) -> list[Change]:
    """Newest first, and never a commit before one that builds on it."""
    if not store.index.meta["head"]:
        return []
    options = ["-z", "--date-order", "--no-show-signature", "--no-follow", "--encoding=UTF-8", _FORMAT]
    found = []
    for row in git.text(store.root, "log", *options, *arguments).split("\0")[:-1]:
        head, _, message = row.partition("\n")
        commit, time, *parents = head.split()
        found.append(Change(commit, int(time), parents, message))
    return found


def select(
    store: Store, found: list[Change], record_id: str | None, session: str | None, upkeep: bool
) -> list[Change]:
    if record_id:
        touching = {change.commit for change in of_record(store, record_id)}
        found = [c for c in found if c.commit in touching or record_id in c.trailers(RECORD)]
    if session:
        found = of_session(found, session)
    return found if upkeep else [change for change in found if change.subject != UPKEEP]


def of_record(store: Store, record_id: str) -> list[Change]:
    """The commits that touched a record of this id, wherever it was then."""
    name = re.sub(r"[\\*?\[]", r"\\\g<0>", record_id).replace("/", "")
    return changes(
        store, "--full-history", "HEAD", "--", f":(glob)**/{name}.md", f":(glob)**/skills/{name}/**"
    )


def of_session(found: list[Change], session: str) -> list[Change]:
    """A session may be named by the start of its id."""
    known = {name for change in found for name in change.trailers(SESSION) if name.startswith(session)}
    if session not in known and len(known) > 1:
        raise EccError(
            "ambiguous", f"Several sessions start with {session}.", "Name one: " + ", ".join(sorted(known))
        )
    meant = session if session in known else next(iter(known), None)
    return [change for change in found if meant in change.trailers(SESSION)]


def standing(found: list[Change]) -> list[Change]:
    """Those that are not reverted. Reverting a revert puts its target back."""
    undone: set[str] = set()
    for change in found:
        if change.commit not in undone:
            undone.update(change.reverts)
    return [change for change in found if change.commit not in undone]


def learned_signals(store: Store) -> dict[str, str]:
    """By fingerprint, the id of the record that a remark became, whether or not its commit still stands."""
    return {
        mark: next(iter(change.trailers(RECORD)), "")
        for change in reversed(changes(store, f"--grep=^{SIGNAL}: "))
        for line in change.trailers(SIGNAL)
        for mark in line.split()
    }


def applied_proposals(store: Store) -> dict[str, Change]:
    """By the proposal's id, the commits that applied a proposal and still stand."""
    found = standing(changes(store, f"--grep=^{PROPOSAL}: ", "--grep=^This reverts commit "))
    return {name: change for change in reversed(found) for name in change.trailers(PROPOSAL)}
