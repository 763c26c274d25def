"""Reading and writing a proposal's JSON file. Files of the first release are upgraded as they are read."""

import json
from typing import Any

import msgspec

from ecc_git.proposals.proposal import Hold, Proposal

FORMAT = 2
_FIRST_FORMAT_HOLDS = {
    "it scores": Hold.LOW_SCORE,
    "already known": Hold.KNOWN,
    "said before": Hold.TAKEN_BACK,
    "passing state": Hold.PASSING,
    "overruled": Hold.OVERRULED,
}

State = dict[str, Any]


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
        "question": "These remarks were grouped by their words. Are they one skill?"
        if is_bundle
        else state["question"],
        "must_answer": is_bundle,
    }


def _upgraded_change(kind: str, old: State) -> State:
    if "files" in old:
        return old | {"type": "files", "kind": kind}
    if kind == "edit":
        return {**old["edit"], "type": kind, "label": old["target"], "overlaps": old.get("overlaps", [])}
    return old | {"type": kind}
