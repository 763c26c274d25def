"""The inbox: one local file for each proposal. Proposals that are held back from review lie in `held/`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ecc_git.context.waiting import LIFETIME_DAYS as LIFETIME_DAYS
from ecc_git.core import clock, files
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.proposals.proposal import Hold, Proposal
from ecc_git.store.store import Store

FORMAT = 2
_FIRST_FORMAT_HOLDS = {
    "it scores": Hold.LOW_SCORE,
    "already known": Hold.KNOWN,
    "said before": Hold.TAKEN_BACK,
    "passing state": Hold.PASSING,
    "overruled": Hold.OVERRULED,
}

State = dict[str, Any]

_OFFERED, _HELD = "proposals", "proposals/held"


def to_state(proposal: Proposal) -> State:
    return {"format": FORMAT, **msgspec.to_builtins(proposal)}


def from_json(data: bytes) -> Proposal:
    """Read a saved proposal, or raise ValueError with the cause. Keys that we do not know are ignored."""
    try:
        state = json.loads(data)
        version = state.get("format", 1)
        if version > FORMAT:
            raise ValueError("a newer version of ecc-git wrote it")
        proposal = msgspec.convert(state if version == FORMAT else _upgraded(state), Proposal)
        _ = proposal.home, proposal.target  # these fail on a project or a change that lacks a part
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON: {error}") from None
    except KeyError as error:
        raise ValueError(f"the key {error} is missing") from None
    except (TypeError, AttributeError, StopIteration, RecursionError, msgspec.ValidationError) as error:
        raise ValueError(f"it does not have the shape of a proposal: {error}") from None
    return proposal


def _upgraded(state: State) -> State:
    """Convert a file of the first release, which kept all optional fields in one untyped `change`."""
    old, held = state["change"], state["held"]
    hold = next((hold for start, hold in _FIRST_FORMAT_HOLDS.items() if held.startswith(start)), None)
    if held and not hold:
        hold = Hold.KNOWN if held == old.get("known") else Hold.SAID_ONCE
    facets = {"likely_domain": state["domain"], "likely_scope": state["scope"]}
    is_bundle = "members" in old
    about_bundle = "These remarks were grouped by their words. Are they one skill?"
    return state | {
        "change": _upgraded_change(state["kind"], old),
        "signals": [
            signal | facets | {"lasting": hold is not Hold.SAID_ONCE, "followed_up": True}
            for signal in state["signals"]
        ],
        "guard": old.get("guard"),
        "routing": {
            "signals": old.get("routed", 0),
            "chosen_by_reviewer": old.get("redirected", False),
            "doubt": old.get("doubt", ""),
            "known": old.get("known", ""),
        },
        "order": int(old.get("order", [0])[-1]),
        "fixed": old.get("fixed", False),
        "mined": old.get("mined", ""),
        "given_reason": old.get("reason", ""),
        "amended": old.get("amended", {}),
        "hold": hold,
        "question": about_bundle if is_bundle else state["question"],
        "must_answer": is_bundle,
    }


def _upgraded_change(kind: str, old: State) -> State:
    if "files" in old:
        return old | {"type": "files", "kind": kind}
    if kind == "edit":
        return {**old["edit"], "type": kind, "label": old["target"], "overlaps": old.get("overlaps", [])}
    return old | {"type": kind}


class Unreadable(NamedTuple):
    """A proposal's file that cannot be read. It is left where it is."""

    path: str
    reason: str

    @property
    def notice(self) -> str:
        return f"The proposal in {self.path} cannot be read: {self.reason}. Repair or delete that file."


def waiting(store: Store) -> list[Proposal]:
    """Return the proposals that await review, best first."""
    return _offered(_read(store, _OFFERED))


def contents(store: Store) -> tuple[list[Proposal], list[Unreadable]]:
    """Return the proposals that await review, best first, and the files that cannot be read."""
    items = list(_read(store, _OFFERED, _HELD))
    return _offered(items), [item for item in items if isinstance(item, Unreadable)]


def listing(store: Store) -> dict[str, list[dict[str, Any]]]:
    """Return the inbox as commands and tools print it in JSON."""
    proposals, unreadable = contents(store)
    return {
        "proposals": [proposal.summary() for proposal in proposals],
        "unreadable": [item._asdict() for item in unreadable],
    }


def _offered(items: Iterable[Proposal | Unreadable]) -> list[Proposal]:
    return best_first(p for p in items if isinstance(p, Proposal) and not p.hold and not is_expired(p))


def best_first(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Sort proposals for review: HIGH first, then what the person verifiably said, in the most sessions.

    Among equals, edits of the instruction file come first, and then edits of the most used skills.
    """

    def place(proposal: Proposal) -> tuple[object, ...]:
        return (
            proposal.level != "HIGH",
            not any(signal.is_own_word for signal in proposal.signals),
            -proposal.sessions,
            -proposal.score,
            not proposal.edit,
            bool(proposal.skill),
            proposal.order,
            min((signal.rank for signal in proposal.signals), default=0),
            proposal.target,
            proposal.id,
        )

    return sorted(proposals, key=place)


def load(store: Store, expired_too: bool = False) -> dict[str, Proposal]:
    """Return all proposals by id, including those that are held back."""
    found = [item for item in _read(store, _OFFERED, _HELD) if isinstance(item, Proposal)]
    return {p.id: p for p in sorted(found, key=lambda p: p.updated) if expired_too or not is_expired(p)}


def is_expired(proposal: Proposal, days: int = LIFETIME_DAYS) -> bool:
    return clock.now() - proposal.updated >= days * clock.DAY


@contextmanager
def editing(store: Store, expired_too: bool = False) -> Iterator[dict[str, Proposal]]:
    """Lock the inbox and yield its proposals by id. Changes are written back even if the block fails."""
    from ecc_git.store.journal import disk_errors  # this loads pygit2, which reading commands avoid

    store.create()
    with disk_errors(store), Lock(store.local("proposals.lock")):
        proposals = load(store, expired_too=True)
        before = {name: to_state(proposal) for name, proposal in proposals.items()}
        proposals = {name: p for name, p in proposals.items() if expired_too or not is_expired(p)}
        try:
            yield proposals
        finally:
            for name, proposal in proposals.items():
                if (state := to_state(proposal)) != before.get(name):
                    kept, other = (_HELD, _OFFERED) if proposal.hold else (_OFFERED, _HELD)
                    files.write_state(store.local(kept, f"{name}.json"), state)
                    files.remove(store.local(other, f"{name}.json"))
            for name in before.keys() - proposals.keys():
                remove_file(store, name)


def remove_file(store: Store, name: str) -> None:
    """Delete a proposal's file at once. Call this only inside `editing`."""
    for folder in (_OFFERED, _HELD):
        files.remove(store.local(folder, f"{name}.json"))


def resolve(store: Store, names: Sequence[str]) -> list[str]:
    """Expand ids or their prefixes to whole ids, and refuse them all if any is unknown."""
    for path, reason in contents(store)[1]:
        if Path(path).stem in names:
            raise EccError("unreadable", f"{path} cannot be read: {reason}.", "Repair or delete that file.")
    known = load(store)
    return list(dict.fromkeys(pick(known, name).id for name in names))


def pick(proposals: dict[str, Proposal], name: str) -> Proposal:
    """Find a proposal by its id, or by the start of its id. One that is held back yields to a listed one."""
    if name in proposals:
        return proposals[name]
    matches = [proposal for proposal in proposals.values() if name and proposal.id.startswith(name)]
    matches = [proposal for proposal in matches if not proposal.hold] or matches
    if len(matches) > 1:
        hint = "Name one: " + ", ".join(proposal.id for proposal in matches)
        raise EccError("ambiguous", f"Several proposals start with {name}.", hint)
    if not matches:
        raise EccError("not-found", f"No proposal has the id {name}.", "`ecc-git proposals` lists them.")
    return matches[0]


def _read(store: Store, *folders: str) -> Iterator[Proposal | Unreadable]:
    paths = (store.local(folder, name) for folder in folders for name in files.names_in(store.local(folder)))
    for path in paths:
        if path.suffix == ".json":
            try:
                yield from_json(path.read_bytes())
            except FileNotFoundError:
                continue  # another process has just decided on it
            except (OSError, ValueError) as error:
                yield Unreadable(str(path), str(error))
