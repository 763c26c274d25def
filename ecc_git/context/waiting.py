"""Finding the facts that wait for review, so that a search answers as soon as one was said.

The files of the inbox are read as plain JSON, because a search must not load all that a proposal needs.
"""

import json
from collections.abc import Iterator
from typing import NamedTuple

from ecc_git.core import clock, files
from ecc_git.core.locations import GLOBAL
from ecc_git.store.workspace import Workspace
from ecc_git.text.tokens import is_cjk, terms

LIFETIME_DAYS = 30  # of a proposal


class WaitingFact(NamedTuple):
    id: str  # of its proposal
    text: str
    scope: str  # where it would be stored
    time: float


def matching(workspace: Workspace, query: str) -> dict[WaitingFact, float]:
    """Return this project's waiting facts that match, each with the share of the query that it holds."""
    shares = {fact: _share(query, fact.text) for fact in _waiting_facts(workspace)}
    return {fact: share for fact, share in shares.items() if share}


def _share(query: str, text: str) -> float:
    wanted, own = set(terms(query)), set(terms(text))
    if not wanted:
        return float(bool(query.strip()) and f" {query.strip().casefold()} " in f" {text.casefold()} ")
    return sum(term in own or (is_cjk(term) and term in text) for term in wanted) / len(wanted)


def _waiting_facts(workspace: Workspace) -> Iterator[WaitingFact]:
    folder, oldest = workspace.store.local("proposals"), clock.now() - LIFETIME_DAYS * clock.DAY
    for name in (name for name in files.names_in(folder) if name.endswith(".json")):
        try:
            data = (folder / name).read_bytes()
            state = json.loads(data) if b'"fact"' in data else {}
        except (OSError, ValueError, RecursionError):  # just decided on, or damaged, which `status` reports
            continue
        match state:
            case {
                "id": str(proposal),
                "rule": str(text),
                "project": {"id": str(project)},
                "updated": int(time) | float(time),
                "change": dict(change),
                "held": "",
            } if time > oldest and project in (GLOBAL, *workspace.scopes):
                if change.get("type", state.get("kind")) == "fact":  # the first release kept the kind outside
                    yield WaitingFact(
                        proposal, text, GLOBAL if state.get("scope") == GLOBAL else project, time
                    )
