"""What is shown at the start of every session. The same knowledge gives the same bytes."""

from typing import NamedTuple

from ecc_git.context.layers import Layer, fact_line, fill, joined, lesson_line, pointer_line, used
from ecc_git.context.loaded import Loaded
from ecc_git.kinds.memory.trust import CATEGORIES, HIDDEN_BELOW
from ecc_git.store.index.lessons import Lesson
from ecc_git.store.index.queries import best_stable, count_stable, heaviest
from ecc_git.store.index.reader import Index, Row
from ecc_git.text.phrases import comparable, counted, one_line

HEADING = "Lessons that this person has approved (ecc-git). Follow them unless told otherwise:"
MOST_POINTERS = 100
_FACTS_HEADING = "Facts that this person has saved:"
_POINTERS_HEADING = "More is stored. ecc-git's `show` gives one by its id, and `search` finds others:"
_SHORTEST_LINE = 40
_NOTICE_SIZE = 110
_FACTS_SHARE = 0.3  # of the budget, which lessons cannot take from key facts


def missing_edits(index: Index, scopes: list[str], loaded: str) -> list[Lesson]:
    """Return the lessons that were written into an instruction file, but that the host has not loaded."""
    edits = [Lesson(*row) for row in index.with_topic("edit", scopes, "")]
    lines = (
        (edit, (edit.data["patch"] or {}).get("line", edit.text)) for edit in edits if not edit.is_repair
    )
    return [edit for edit, line in lines if comparable(line.lstrip("-*+0123456789.) \t")) not in loaded]


def overlay_text(index: Index, scopes: list[str], skill: str) -> tuple[str, list[Row]]:
    """Return the additions to a skill whose own file is left unchanged, and their records."""
    name = skill.rpartition(":")[2]
    rows = [row for row in index.with_topic("edit", scopes, name) if not row.data["patch"]] if name else []
    lines = [f"- {one_line(row.text)} [{row.id}]" for row in rows]
    heading = f"Approved additions to the skill {name}, which take precedence over its text (ecc-git):"
    return "\n".join([heading, *lines]) if lines else "", rows


class Stable(NamedTuple):
    layers: list[Layer]  # lessons, key facts, pointers
    left_out: int  # how many lessons did not fit

    @property
    def text(self) -> str:
        return joined(self.layers)

    @property
    def rows(self) -> list[Row]:
        return self.layers[0].rows + self.layers[1].rows


def stable_part(index: Index, scopes: list[str], budget: int, now: float, loaded: Loaded) -> Stable:
    hidden = index.hidden(scopes)
    key_facts = [(row, fact_line(row)) for row in _ranked(index, "fact", scopes, now, budget, hidden)]
    reserved = used([fill("facts", _FACTS_HEADING, key_facts, int(budget * _FACTS_SHARE), in_order=False)])
    ranked = [Lesson(*row) for row in _ranked(index, "instinct", scopes, now, budget, hidden)]
    edits = missing_edits(index, scopes, loaded.text)
    repeated = [row for row in ranked if loaded.states(row.text, row.cue)]
    lines = [(row, lesson_line(row, row.weight)) for row in edits + ranked if row not in repeated]
    lessons = fill("lessons", HEADING, lines, budget - reserved - _NOTICE_SIZE)
    lessons.left_out.extend((row, "the host loads it already") for row in repeated)
    overridden = sum(row.kind == "instinct" and row.stable_until > now for row in hidden.values())
    wanted = count_stable(index, "instinct", scopes, now) - overridden + len(edits) - len(repeated)
    if left_out := wanted - len(lessons.rows):
        more = counted(left_out, "more lesson")
        notice = f"({more} did not fit. They are added when a prompt calls for them.)"
        lessons = lessons._replace(text=f"{lessons.text or HEADING}\n{notice}")
    facts = fill("facts", _FACTS_HEADING, key_facts, budget - used([lessons]), in_order=False)
    room = min(budget - used([lessons, facts]), budget // 3)
    others = (row for row in _pointed_at(index, scopes, room) if row not in facts.rows)
    named = [(row, pointer_line(row)) for row in others if row.path not in hidden]
    pointers = fill("pointers", _POINTERS_HEADING, named[:MOST_POINTERS], room)
    return Stable([lessons, facts, pointers], left_out)


def _ranked(
    index: Index, kind: str, scopes: list[str], now: float, budget: int, hidden: dict[str, Row]
) -> list[Row]:
    """Rank the person's own records first, then by weight, then those that always apply."""

    def rank(row: Row) -> tuple[int, float, bool, int, str]:
        by_origin = {"user": 0, "team": 2}.get(row.origin, 1)
        return by_origin, -row.weight, bool(row.cue), scopes.index(row.scope), row.id.lower()

    limit = budget // _SHORTEST_LINE + len(hidden)
    rows = (row for scope in scopes for row in best_stable(index, kind, scope, now, limit))
    return sorted((row for row in rows if row.path not in hidden), key=rank)


def _pointed_at(index: Index, scopes: list[str], room: int) -> list[Row]:
    """Return the playbooks, then the most trusted facts of each category."""
    limit = min(MOST_POINTERS, max(0, room) // _SHORTEST_LINE)
    facts = [
        row
        for scope in scopes
        for topic in CATEGORIES
        for row in heaviest(index, "fact", scope, topic, limit, HIDDEN_BELOW)
    ]
    playbooks = [row for scope in scopes for row in heaviest(index, "playbook", scope, "", limit)]
    return playbooks + sorted(facts, key=lambda row: -row.weight)
