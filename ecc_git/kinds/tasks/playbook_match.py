"""Matching a request to playbooks by their keywords. The hook imports this, so keep it free of libraries."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ecc_git.store.index.queries import playbooks_sharing
from ecc_git.store.index.reader import Index, Row
from ecc_git.text.tokens import overlap, terms

RECOMMENDS, HINTS = 0.5, 0.2
SUBJECT = "keyword:"  # starts the subjects under which the index lists a playbook
_REQUEST_LIMIT = 4000
_MOST_TERMS = 500


class Match(NamedTuple):
    row: Row
    score: float
    shared: list[str]

    @property
    def recommended(self) -> bool:
        return self.score >= RECOMMENDS

    def summary(self) -> dict[str, Any]:
        data = self.row.data
        return {
            "id": self.row.id,
            "title": self.row.cue,
            "score": round(self.score, 3),
            "level": "recommend" if self.recommended else "hint",
            "keywords": [word for word in data["keywords"] if not keywords_of(word).isdisjoint(self.shared)],
            "steps": data["steps"],
            "team": data.get("team"),
        }


def keywords_of(text: str) -> frozenset[str]:
    """Return the terms of a text without numbers, which tell requests apart but never kinds of task."""
    return frozenset(term for term in terms(text[:_REQUEST_LIMIT]) if not term.isdigit())


def matches(index: Index, scopes: Sequence[str], request: str) -> list[Match]:
    """Return the playbooks that score at least a hint, best first. The nearer scope wins a tie."""
    wanted = keywords_of(request)
    found = []
    subjects = [SUBJECT + term for term in sorted(wanted)[:_MOST_TERMS]]
    # The union is no smaller than the request, so a playbook that shares fewer terms cannot score a hint.
    for row in playbooks_sharing(index, subjects, HINTS * len(wanted) - 1e-9):
        own = frozenset(row.data["terms"])
        score = overlap(wanted, own)
        if score >= HINTS and index.find("playbook", row.id, scopes) == row:
            found.append(Match(row, score, sorted(wanted & own)))
    return sorted(found, key=lambda match: (-match.score, scopes.index(match.row.scope), match.row.id))
