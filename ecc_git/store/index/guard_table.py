"""The guards, written out beside the index, so that a tool event need not load SQLite."""

import json
import shlex
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.locations import GLOBAL
from ecc_git.records.guard import GUARDED
from ecc_git.store.index.lessons import as_lesson
from ecc_git.store.index.reader import Index
from ecc_git.text.phrases import one_line


def write(index: Index, path: Path) -> None:
    guards = []
    for lesson in filter(None, map(as_lesson, index.about(GUARDED))):
        if not (guard := lesson.guard):
            continue
        # A project's lesson hides the global lesson of the same id, and so its guard.
        hiding = [other.scope for other in index.named(lesson.id) if other.kind == lesson.kind]
        guards.append(
            {
                "id": lesson.id,
                "lesson": one_line(lesson.text, 600),
                "mode": guard["mode"],
                "commands": [shlex.split(command) for command in guard["commands"]],
                "paths": guard["paths"],
                "in": index.scopes([lesson.scope])[:-1],  # empty for a global lesson
                "except": index.scopes(hiding)[:-1] if lesson.scope == GLOBAL else [],
            }
        )
    files.replace(
        path, json.dumps({"head": index.meta["head"], "guards": guards}).encode(), files.PRIVATE, sync=False
    )
