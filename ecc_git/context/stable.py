"""What is shown at the start of every session. The same knowledge gives the same bytes."""

from typing import NamedTuple

from ecc_git.context.budget import Layer, fill, joined, used
from ecc_git.context.edits import lacking
from ecc_git.context.wording import fact_line, is_loaded, lesson_line, pointer_line
from ecc_git.kinds.memory.trust import CATEGORIES, HIDDEN_BELOW
from ecc_git.store.index.reader import Index, Row, slots
from ecc_git.text.phrases import counted

HEADING = "Lessons that this person has approved (ecc-git). Follow them unless told otherwise:"
MOST_POINTERS = 100
_FACTS_HEADING = "Facts that this person has saved:"
_POINTERS_HEADING = "More is stored. ecc-git's `show` gives one by its id, and `search` finds others:"
_PLAYBOOKS = "kind = 'playbook' AND scope = ? AND topic = '' ORDER BY weight DESC, id LIMIT ?"
_SHORTEST_LINE = 40
_NOTICE_SIZE = 110
_FACTS_SHARE = 0.3  # of the budget, which lessons cannot take from key facts


class Stable(NamedTuple):
    layers: list[Layer]  # lessons, key facts, pointers
    left_out: int  # lessons

    @property
    def text(self) -> str:
        return joined(self.layers)

    @property
    def rows(self) -> list[Row]:
        return self.layers[0].rows + self.layers[1].rows


def stable_part(index: Index, scopes: list[str], budget: int, now: float, loaded: str) -> Stable:
    hidden = index.hidden(scopes)
    limit = budget // _SHORTEST_LINE + len(hidden)
    key_facts = [
        (row, fact_line(row)) for row in _ranked(index, "fact", scopes, now, limit) if row.path not in hidden
    ]
    reserved = used([fill("facts", _FACTS_HEADING, key_facts, int(budget * _FACTS_SHARE), in_order=False)])
    ranked = [row for row in _ranked(index, "instinct", scopes, now, limit) if row.path not in hidden]
    edits, repeated = lacking(index, scopes, loaded), [row for row in ranked if is_loaded(row, loaded)]
    lines = [(row, lesson_line(row, row.weight)) for row in edits + ranked if row not in repeated]
    lessons = fill("lessons", HEADING, lines, budget - reserved - _NOTICE_SIZE)
    lessons.left_out.extend((row, "the host loads it already") for row in repeated)
    left_out = _count(index, scopes, now, hidden) + len(edits) - len(repeated) - len(lessons.rows)
    if left_out:
        notice = (
            f"({counted(left_out, 'more lesson')} did not fit. They are added when a prompt calls for them.)"
        )
        lessons = lessons._replace(text=f"{lessons.text or HEADING}\n{notice}")
    facts = fill("facts", _FACTS_HEADING, key_facts, budget - used([lessons]), in_order=False)
    room = min(budget - used([lessons, facts]), budget // 3)
    others = [
        row for row in _pointed_at(index, scopes, room) if row not in facts.rows and row.path not in hidden
    ]
    pointers = fill(
        "pointers", _POINTERS_HEADING, [(row, pointer_line(row)) for row in others[:MOST_POINTERS]], room
    )
    return Stable([lessons, facts, pointers], left_out)


def _ranked(index: Index, kind: str, scopes: list[str], now: float, limit: int) -> list[Row]:
    """The person's own first, then by weight, then what always applies.

    There is one query for each scope, so that each walks an index.
    """
    condition = (
        "rowid IN (SELECT rowid FROM records INDEXED BY by_rank WHERE kind = ? AND scope = ?"
        " AND stable_until > 0 AND stable_until > ?"
        " ORDER BY origin != 'user', weight DESC, cue != '', id LIMIT ?)"
    )
    rows = [row for scope in scopes for row in index.where(condition, kind, scope, now, limit)]
    return sorted(
        rows,
        key=lambda r: (
            r.origin != "user",
            r.origin == "team",
            -r.weight,
            bool(r.cue),
            scopes.index(r.scope),
            r.id.lower(),
        ),
    )


def _pointed_at(index: Index, scopes: list[str], room: int) -> list[Row]:
    """Playbooks, then the most trusted facts of each category."""
    condition = "kind = 'fact' AND scope = ? AND topic = ? AND weight >= ? ORDER BY weight DESC, id LIMIT ?"
    limit = min(MOST_POINTERS, max(0, room) // _SHORTEST_LINE)
    facts = [
        row
        for scope in scopes
        for topic in CATEGORIES
        for row in index.where(condition, scope, topic, HIDDEN_BELOW, limit)
    ]
    playbooks = [row for scope in scopes for row in index.where(_PLAYBOOKS, scope, limit)]
    return playbooks + sorted(facts, key=lambda row: -row.weight)


def _count(index: Index, scopes: list[str], now: float, hidden: dict[str, Row]) -> int:
    condition = f"kind = 'instinct' AND scope IN ({slots(scopes)}) AND stable_until > ?"
    total: int = index.db.execute(
        f"SELECT count(*) FROM records WHERE {condition}", [*scopes, now]
    ).fetchone()[0]
    return total - sum(row.kind == "instinct" and row.stable_until > now for row in hidden.values())
