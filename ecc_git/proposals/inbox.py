"""Where proposals wait: one local file each. Those not offered yet lie in `held/`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ecc_git import clock, files
from ecc_git.errors import EccError
from ecc_git.locks import Lock
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.store import Store

LIFETIME_DAYS = 30
_FOLDERS = (("proposals",), ("proposals", "held"))


def waiting(store: Store) -> list[Proposal]:
    """In the order of review: HIGH first, then by target."""
    return in_review_order([proposal for proposal in _read(store, _FOLDERS[0]) if not is_expired(proposal)])


def in_review_order(proposals: list[Proposal]) -> list[Proposal]:
    return sorted(
        proposals, key=lambda p: (p.level != "HIGH", p.change.get("order", [3]), p.target, -p.score, p.id)
    )


def load(store: Store, expired_too: bool = False) -> dict[str, Proposal]:
    found = [proposal for folder in _FOLDERS for proposal in _read(store, folder)]
    return {p.id: p for p in sorted(found, key=lambda p: p.updated) if expired_too or not is_expired(p)}


def is_expired(proposal: Proposal, days: int = LIFETIME_DAYS) -> bool:
    return clock.now() - proposal.updated >= days * clock.DAY


@contextmanager
def editing(store: Store, expired_too: bool = False) -> Iterator[dict[str, Proposal]]:
    """All proposals by id. What the block leaves of them is written back, even if it fails midway."""
    from ecc_git.store.journal import disk_errors

    store.create()
    with disk_errors(store), Lock(store.local("proposals.lock")):
        proposals = load(store, expired_too=True)
        before = {name: json.dumps(proposal.to_state()) for name, proposal in proposals.items()}
        proposals = {name: p for name, p in proposals.items() if expired_too or not is_expired(p)}
        try:
            yield proposals
        finally:
            for name in before.keys() | proposals.keys():
                if name not in proposals or json.dumps(proposals[name].to_state()) != before.get(name):
                    _write(store, name, proposals.get(name))


def resolve(store: Store, names: Iterable[str]) -> list[str]:
    """Whole ids. One that is unknown is refused before anything is done with the others."""
    known = load(store)
    return list(dict.fromkeys(pick(known, name).id for name in names))


def pick(proposals: dict[str, Proposal], name: str) -> Proposal:
    """By its id, or the start of it."""
    matches = (
        [proposals[name]]
        if name in proposals
        else [p for p in proposals.values() if name and p.id.startswith(name)]
    )
    if len(matches) > 1:
        raise EccError(
            "ambiguous",
            f"Several proposals start with {name}.",
            "Name one: " + ", ".join(p.id for p in matches),
        )
    if not matches:
        raise EccError("not-found", f"No proposal has the id {name}.", "`ecc-git proposals` lists them.")
    return matches[0]


def _read(store: Store, folder: tuple[str, ...]) -> Iterator[Proposal]:
    for name in files.names_in(store.local(*folder)):
        if name.endswith(".json"):
            try:
                yield Proposal.from_state(files.read_state(store.local(*folder, name)))
            except (KeyError, TypeError):
                continue  # damaged, or just taken by another process; its session can propose it again


def _write(store: Store, name: str, proposal: Proposal | None) -> None:
    offered, held = (store.local(*folder, f"{name}.json") for folder in _FOLDERS)
    kept = None if proposal is None else held if proposal.held else offered
    if proposal and kept:
        files.write_state(kept, proposal.to_state())
    for path in {offered, held} - {kept}:
        files.remove(path)
