"""A lesson is an instinct or an applied edit. This is the one view of both, and their queries."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, TypedDict

from ecc_git.core import clock
from ecc_git.core.lazy import json
from ecc_git.core.locations import GLOBAL
from ecc_git.store.index.reader import COLUMNS, Index, Row, slots
from ecc_git.text.phrases import one_line

LESSON_KINDS = ("instinct", "edit")
FOR_FILES = "#paths"  # the subject under which the index lists every lesson with `paths`
FOR_ERRORS = "#error"  # and every lesson with an `error`


class Guard(TypedDict):
    mode: Literal["warn", "ask", "deny"]
    commands: list[str]
    paths: list[str]


class Lesson(Row):
    """What is true of a lesson wherever it lives. `text` is its rule, and `cue` its trigger."""

    __slots__ = ()

    @property
    def is_edit(self) -> bool:
        """Whether the lesson lives in a skill or an instruction file, which the host loads by itself."""
        return self.kind == "edit"

    @property
    def is_repair(self) -> bool:
        """Whether it is the audit's fix of a line, which teaches nothing beyond that one file."""
        return self.is_edit and self.origin == "observed" and bool((self.data["patch"] or {}).get("removed"))

    @property
    def skill(self) -> str:
        """The skill whose use the lesson is confined to. It is empty for a lesson of all work."""
        return self.topic if self.is_edit else ""

    @property
    def target(self) -> str:
        """The skill or the file that the lesson was written into. It is empty for an instinct."""
        return str(self.topic or self.data["target"][1]) if self.is_edit else ""

    @property
    def guard(self) -> Guard | None:
        return self.data.get("guard")

    @property
    def paths(self) -> list[str]:
        """The globs of the files that the lesson is confined to. It is empty for a lesson of all files."""
        return list(self.data.get("paths", ()))

    @property
    def error(self) -> str:
        """The error at which the lesson is given. It is empty for a lesson that waits for none."""
        return str(self.data.get("error", ""))

    @property
    def source(self) -> str:
        """What an agent is told of a lesson that is not the person's own."""
        if self.origin == "imported":
            return f"imported from {one_line(self.data.get('imported_from', 'a file'), 60)}"
        if self.origin == "team":
            return f"from the team {self.team}".rstrip() + ", so the person's own rules win"
        return ""

    @property
    def said(self) -> list[str]:
        """The lines that say why the lesson was learned, with the person's words."""
        return list(self.data.get("said", ()))

    @property
    def stated(self) -> float:
        """When the lesson took its present form. What was said before then is part of it already."""
        return float((clock.parse(self.data["created"]) if self.is_edit else self.data["stated"]) or 0)

    @property
    def learned(self) -> float:
        """When the lesson came into this store. An imported lesson was created long before that."""
        if self.is_edit or self.origin == "imported":
            return self.stated
        return float(self.data["learned"] or self.stated)


def as_lesson(row: Row) -> Lesson | None:
    return Lesson(*row) if row.kind in LESSON_KINDS else None


def visible(index: Index, scopes: Sequence[str], kinds: Sequence[str] = LESSON_KINDS) -> list[Lesson]:
    """Return the lessons that apply in these scopes."""
    return [Lesson(*row) for kind in kinds for row in index.visible(kind, scopes)]


def everywhere(index: Index) -> list[Lesson]:
    """Return the lessons of every project and team."""
    return [Lesson(*row) for row in index.where(f"kind IN ({slots(LESSON_KINDS)})", *LESSON_KINDS)]


def shared_ids(index: Index) -> set[str]:
    """Return, in lower case, the ids that several records have."""
    return {
        name.lower() for (name,) in index.db.execute("SELECT id FROM records GROUP BY id HAVING count(*) > 1")
    }


def evidence_by_subject(index: Index) -> dict[str, list[Row]]:
    """Return all evidence in one query, by the id of the record that it is about."""
    query = (
        f"SELECT subject, {COLUMNS} FROM about JOIN records ON records.rowid = record WHERE kind = 'evidence'"
    )
    found = defaultdict(list)
    for subject, *columns in index.db.execute(query):
        found[subject].append(Row(*columns))
    return found


def instinct_counts(index: Index, scopes: list[str]) -> dict[str, dict[str, int]]:
    """Return how many instincts apply, by "project" or "global" and then by domain."""
    hidden = [(row.scope, row.topic, -1) for row in index.hidden(scopes).values() if row.kind == "instinct"]
    totals: dict[str, dict[str, int]] = {"project": defaultdict(int), GLOBAL: defaultdict(int)}
    for scope, domain, count in _domains(index, scopes) + hidden:
        totals[_scope_label(scope)][domain] += count
    return {label: {name: n for name, n in domains.items() if n} for label, domains in totals.items()}


_INSTINCT_JSON = """json_object(
    'id', id, 'scope', :label, 'trigger', cue, 'action', text,
    'domain', topic, 'origin', origin, 'confidence', weight,
    'effective_confidence', CASE WHEN decays_from IS NULL THEN weight ELSE decayed(weight, decays_from) END,
    'path', path, 'team', CASE WHEN origin = 'team' THEN json_extract(data_json, '$.team') END,
    'paths', json(CASE WHEN rowid IN (SELECT record FROM about WHERE subject = :for_files)
        THEN json_extract(data_json, '$.paths') ELSE '[]' END)
)"""


def instincts_as_json(
    index: Index, scopes: list[str], decayed: Callable[[float, float], float], per_domain: int | None
) -> bytes:
    """List the instincts by scope, domain and confidence. SQLite writes thousands faster than Python."""
    index.db.execute("PRAGMA mmap_size = 268435456")  # This reads most of the file, and out of order.
    index.db.create_function("decayed", 2, cache(decayed))
    hidden = list(index.hidden(scopes))
    not_hidden = "AND path NOT IN (SELECT value FROM json_each(:hidden))" if hidden else ""
    query = f"""SELECT CAST(group_concat(item) AS BLOB) FROM (
        SELECT {_INSTINCT_JSON} AS item FROM records
        WHERE kind = 'instinct' AND scope = :scope AND topic = :topic {not_hidden}
        ORDER BY weight DESC, id LIMIT :limit)"""
    common = {"hidden": json.dumps(hidden), "limit": per_domain or -1, "for_files": FOR_FILES}
    pieces = []
    for scope, topic, _ in sorted(_domains(index, scopes), key=lambda one: (scopes.index(one[0]), one[1])):
        values = common | {"scope": scope, "topic": topic, "label": _scope_label(scope)}
        pieces.append(index.db.execute(query, values).fetchone()[0])
    return b"[" + b",".join(filter(None, pieces)) + b"]"


def _scope_label(scope: str) -> str:
    return GLOBAL if scope.endswith(GLOBAL) else "project"


def _domains(index: Index, scopes: list[str]) -> list[tuple[str, str, int]]:
    condition = f"kind = 'instinct' AND scope IN ({slots(scopes)})"
    query = f"SELECT scope, topic, count(*) FROM records WHERE {condition} GROUP BY 1, 2"
    return index.db.execute(query, scopes).fetchall()
