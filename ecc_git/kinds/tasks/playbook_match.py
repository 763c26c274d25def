"""Which playbook a request calls for. Standard library only, for the hook."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ecc_git.store.index.reader import Index, Row, slots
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
    """Numbers are left out: they tell one request from the next, never one kind from another."""
    return frozenset(term for term in terms(text[:_REQUEST_LIMIT]) if not term.isdigit())


def matches(index: Index, scopes: Sequence[str], request: str) -> list[Match]:
    """From a hint up, the best first. Of equals, the one in the nearer scope."""
    wanted = keywords_of(request)
    found = []
    for row in _candidates(index, scopes, wanted):
        own = frozenset(row.data["terms"])
        score = overlap(wanted, own)
        if score >= HINTS and index.find("playbook", row.id, scopes) == row:
            found.append(Match(row, score, sorted(wanted & own)))
    return sorted(found, key=lambda match: (-match.score, scopes.index(match.row.scope), match.row.id))


def _candidates(index: Index, scopes: Sequence[str], wanted: frozenset[str]) -> list[Row]:
    """The union is no smaller than the request, so a playbook that shares too few terms is never read."""
    subjects = [SUBJECT + term for term in sorted(wanted)[:_MOST_TERMS]]
    sharing = f"SELECT record FROM about WHERE subject IN ({slots(subjects)}) GROUP BY 1 HAVING count(*) >= ?"
    rows = index.where(f"rowid IN ({sharing})", *subjects, HINTS * len(wanted) - 1e-9)
    return [row for row in rows if row.kind == "playbook" and row.scope in scopes]
