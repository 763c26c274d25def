"""Writing the guards and the lessons for files or errors beside the index, to spare a tool event SQLite.

The file is a JSON array with one item on each line, which lets `hook/table.py` parse only the lines it needs:
the format with the commit, the cues for commands, for paths and for errors, and then the entries. A cue is a
text that a command, a path or an output must hold to match, and it lists the numbers of its entries.
"""

import json
import shlex
from collections import defaultdict
from functools import cache
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import GLOBAL
from ecc_git.records.guard import GUARDED
from ecc_git.store.index.lessons import FOR_ERRORS, FOR_FILES, Lesson, as_lesson
from ecc_git.store.index.reader import Index, Row, team_scope
from ecc_git.text.error_lines import cue_of
from ecc_git.text.globs import alternatives, literal_part
from ecc_git.text.phrases import one_line


def write_tool_table(index: Index, path: Path) -> None:
    entries = _entries(index)
    by_command, by_path, by_error = defaultdict(list), defaultdict(list), defaultdict(list)
    for number, entry in enumerate(entries):
        if "error" in entry:
            by_error[cue_of(entry["error"])].append(number)
        for words in entry.get("commands", ()):
            by_command[words[0].partition("*")[0]].append(number)
        for glob in entry["paths"]:
            for pattern in [glob] if "mode" in entry else alternatives(glob):
                by_path[literal_part(pattern)].append(number)
    lines = (
        json.dumps(item) for item in (f"2 {index.meta['head']}", by_command, by_path, by_error, *entries)
    )
    files.replace(path, ("[\n" + ",\n".join(lines) + "\n]").encode(), files.PRIVATE, sync=False)


def _entries(index: Index) -> list[JsonObject]:
    teams = ["", *index.teams]

    @cache
    def projects(scope: str) -> list[str]:
        return index.scopes([scope])[:-1]  # empty for the global scope

    def distance(row: Row) -> tuple[bool, bool, int]:
        return bool(row.team), _own_scope(row) == GLOBAL, teams.index(row.team) if row.team in teams else 0

    entries = []
    for subject, fields in (
        (GUARDED, _guard_fields),
        (FOR_FILES, _lesson_fields),
        (FOR_ERRORS, _error_fields),
    ):
        for lesson in filter(None, map(as_lesson, index.about(subject))):
            # A nearer lesson of the same id hides this one, as it does in the context.
            namesakes = (row for row in index.named(lesson.id, teams_too=True) if row.kind == lesson.kind)
            hiding = [_own_scope(row) for row in namesakes if distance(row) < distance(lesson)]
            if GLOBAL not in hiding and (own := fields(lesson)):
                hidden_in = [project for scope in hiding for project in projects(scope)]
                entries.append(
                    {"id": lesson.id, "in": projects(_own_scope(lesson)), "except": hidden_in} | own
                )
    return entries


def _own_scope(row: Row) -> str:
    """Return the project or the global scope that a record is for, whether or not a team holds it."""
    return row.scope.removeprefix(team_scope(row.team, "")) if row.team else row.scope


def _guard_fields(lesson: Lesson) -> JsonObject:
    if not (guard := lesson.guard):
        return {}
    commands = [shlex.split(command) for command in guard["commands"]]
    text = one_line(lesson.text, 600)
    return {"lesson": text, "mode": guard["mode"], "commands": commands, "paths": guard["paths"]}


def _error_fields(lesson: Lesson) -> JsonObject:
    return _lesson_fields(lesson) | {"error": lesson.error, "paths": []}


def _lesson_fields(lesson: Lesson) -> JsonObject:
    return {
        "text": lesson.text,
        "trigger": lesson.cue,
        "paths": lesson.paths,
        "source": lesson.source,
        "confidence": lesson.weight,
        "decays_from": lesson.decays_from,
    }
