"""Offering the playbook that a prompt calls for: its steps, or a pointer to them."""

from __future__ import annotations

from collections.abc import Container
from typing import TYPE_CHECKING

from ecc_git.context.layers import NO_ROOM, Layer, size
from ecc_git.text.phrases import one_line

if TYPE_CHECKING:
    from ecc_git.kinds.tasks.playbook_match import Match
    from ecc_git.store.index.reader import Index, Row

_LONGEST_STEP = 300


class Offer:
    def __init__(self, match: Match | None, text: str = "", known: bool = False) -> None:
        """`known` says that the agent was given this playbook earlier in the session."""
        rows = [match.row] if match else []
        left_out = [] if text or known else [(row, NO_ROOM) for row in rows]
        self.match = match
        self.layer = Layer("playbook", text, rows if text else [], left_out)
        self.key = _key(match) if match and text else ""  # for the session to remember
        self.in_use = match.row.id if match and match.recommended and (text or known) else ""


def best_match(index: Index, scopes: list[str], prompt: str) -> Match | None:
    if not index.has_any("playbook"):
        return None  # spares the hook the import below
    from ecc_git.kinds.tasks.playbook_match import matches

    return next(iter(matches(index, scopes, prompt)), None)


def reserved(match: Match | None, shown: Container[str]) -> int:
    """Return the room that lessons must leave, so that at least a pointer to the playbook fits."""
    return size(_pointer(match)) + 1 if match and not _is_known(match, shown) else 0


def offer(match: Match | None, shown: Container[str], room: int) -> Offer:
    if match is None or _is_known(match, shown):
        return Offer(match, known=True)
    # Never some of the steps: half a procedure would pass for the whole.
    texts = [_steps(match.row)] * match.recommended + [_pointer(match)]
    return Offer(match, next((text for text in texts if size(text) < room), ""))


def _key(match: Match) -> str:
    return f"{'steps' if match.recommended else 'hint'}:{match.row.id}"


def _is_known(match: Match, shown: Container[str]) -> bool:
    return _key(match) in shown or f"steps:{match.row.id}" in shown


def _steps(row: Row) -> str:
    steps = [f"{number}. {one_line(step, _LONGEST_STEP)}" for number, step in enumerate(row.data["steps"], 1)]
    heading = f"The playbook {_named(row)} fits this request (ecc-git). Follow its steps where they apply:"
    return "\n".join([heading, *steps])


def _pointer(match: Match) -> str:
    fits = "fits" if match.recommended else "may fit"
    return (
        f"The playbook {_named(match.row)} {fits} this request. `ecc-git show {match.row.id}` has its steps."
    )


def _named(row: Row) -> str:
    notes = [row.id, *["imported"] * (row.origin == "imported")]
    if row.origin == "team":
        notes.append(f"from the team {row.team}, so the person's own rules win")
    return f'"{one_line(row.cue, 80)}" [{"; ".join(notes)}]'
