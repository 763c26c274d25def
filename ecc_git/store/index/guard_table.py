"""The guards, written out beside the index, so that a tool event need not load SQLite."""

import json
import shlex
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.locations import GLOBAL
from ecc_git.records.guard import GUARDED
from ecc_git.store.index.reader import Index
from ecc_git.text.phrases import one_line


def write(index: Index, path: Path) -> None:
    guards = []
    for row in index.about(GUARDED):
        if not (guard := row.data.get("guard")):
            continue
        namesakes = [
            other for other in index.named(row.id) if other.kind == row.kind and other.scope != GLOBAL
        ]
        guards.append(
            {
                "id": row.id,
                "lesson": one_line(row.text, 600),
                "mode": guard["mode"],
                "commands": [shlex.split(command) for command in guard["commands"]],
                "paths": guard["paths"],
                "in": index.scopes([row.scope])[:-1],  # none for a global one
                "except": index.scopes(other.scope for other in namesakes)[:-1]
                if row.scope == GLOBAL
                else [],
            }
        )
    files.replace(
        path, json.dumps({"head": index.meta["head"], "guards": guards}).encode(), files.PRIVATE, sync=False
    )
