"""Reading the store's commits."""

import re
from typing import NamedTuple

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.store.indexed import IndexedStore
from ecc_git.store.messages import PROPOSAL, RECORD, SESSION, SIGNAL, UPKEEP

_FORMAT = "--format=%H %at %P%n%B"


class Change(NamedTuple):
    """One commit of the store."""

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


def changes(store: IndexedStore, *arguments: str) -> list[Change]:
    """Return the commits that these `git log` arguments select, children before their parents."""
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
    store: IndexedStore, found: list[Change], record_id: str | None, session: str | None, upkeep: bool
) -> list[Change]:
    if record_id:
        touching = {change.commit for change in of_record(store, record_id)}
        found = [c for c in found if c.commit in touching or record_id in c.trailers(RECORD)]
    if session:
        found = of_session(found, session)
    return found if upkeep else [change for change in found if change.subject != UPKEEP]


def of_record(store: IndexedStore, record_id: str) -> list[Change]:
    """Return the commits that touched a record of this id, wherever it was then."""
    name = re.sub(r"[\\*?\[]", r"\\\g<0>", record_id).replace("/", "")
    paths = (f":(glob)**/{name}.md", f":(glob)**/skills/{name}/**")
    return changes(store, "--full-history", "HEAD", "--", *paths)


def of_session(found: list[Change], session: str) -> list[Change]:
    """Return the commits that a session taught. The start of its id is enough to name it."""
    known = {name for change in found for name in change.trailers(SESSION) if name.startswith(session)}
    if session not in known and len(known) > 1:
        hint = "Name one: " + ", ".join(sorted(known))
        raise EccError("ambiguous", f"Several sessions start with {session}.", hint)
    meant = session if session in known else next(iter(known), None)
    return [change for change in found if meant in change.trailers(SESSION)]


def standing(found: list[Change]) -> list[Change]:
    """Return the commits that are not reverted. Reverting a revert puts its target back."""
    undone: set[str] = set()
    for change in found:
        if change.commit not in undone:
            undone.update(change.reverts)
    return [change for change in found if change.commit not in undone]


def learned_signals(store: IndexedStore) -> dict[str, str]:
    """Map each remark's fingerprint to the record that it became, even if that commit was reverted."""
    return {
        mark: next(iter(change.trailers(RECORD)), "")
        for change in reversed(changes(store, f"--grep=^{SIGNAL}: "))
        for line in change.trailers(SIGNAL)
        for mark in line.split()
    }


def applied_proposals(store: IndexedStore) -> dict[str, Change]:
    """Map each applied proposal's id to its commit, unless that commit was reverted."""
    found = standing(changes(store, f"--grep=^{PROPOSAL}: ", "--grep=^This reverts commit "))
    return {name: change for change in reversed(found) for name in change.trailers(PROPOSAL)}
