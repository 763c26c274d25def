"""The lessons shown at the start of every session. The same knowledge gives the same bytes."""

from typing import NamedTuple

from ecc_git.context.edits import lacking
from ecc_git.context.wording import is_loaded, lesson_line, size
from ecc_git.index.reader import Index, Row, slots
from ecc_git.text.phrases import counted

HEADING = "Lessons that this person has approved (ecc-git). Follow them unless told otherwise:"
_SHORTEST_LINE = 30
_NOTICE_SIZE = 110


class Stable(NamedTuple):
    text: str
    rows: list[Row]
    left_out: int


def stable_lessons(index: Index, scopes: list[str], budget: int, now: float, loaded: str) -> Stable:
    hidden = index.hidden(scopes)
    ranked = [
        row
        for row in _ranked(index, scopes, now, budget // _SHORTEST_LINE + len(hidden))
        if row.path not in hidden
    ]
    rows, lines, room = [], [], budget - size(HEADING) - _NOTICE_SIZE
    edits, repeated = lacking(index, scopes, loaded), [row for row in ranked if is_loaded(row, loaded)]
    for row in edits + [row for row in ranked if row not in repeated]:
        line = lesson_line(row, row.weight)
        if size(line) > room:
            break
        room -= size(line)
        rows.append(row)
        lines.append(line)
    left_out = _count(index, scopes, now, hidden) + len(edits) - len(repeated) - len(rows)
    if left_out:
        lines.append(
            f"({counted(left_out, 'more lesson')} did not fit. They are added when a prompt calls for them.)"
        )
    return Stable("\n".join([HEADING, *lines]) if lines else "", rows, left_out)


def _ranked(index: Index, scopes: list[str], now: float, limit: int) -> list[Row]:
    """The person's own rules first, then by confidence. One query a scope, so that each walks an index."""
    condition = (
        "rowid IN (SELECT rowid FROM records INDEXED BY by_rank WHERE kind = 'instinct' AND scope = ?"
        " AND stable_until > 0 AND stable_until > ? ORDER BY origin != 'user', weight DESC, id LIMIT ?)"
    )
    rows = [row for scope in scopes for row in index.where(condition, scope, now, limit)]
    return sorted(
        rows,
        key=lambda row: (
            row.origin != "user",
            row.origin == "team",
            -row.weight,
            scopes.index(row.scope),
            row.id.lower(),
        ),
    )


def _count(index: Index, scopes: list[str], now: float, hidden: dict[str, Row]) -> int:
    query = (
        f"SELECT count(*) FROM records WHERE kind = 'instinct' AND scope IN ({slots(scopes)})"
        " AND stable_until > ?"
    )
    total: int = index.db.execute(query, [*scopes, now]).fetchone()[0]
    return total - sum(row.kind == "instinct" and row.stable_until > now for row in hidden.values())
