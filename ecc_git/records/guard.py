"""The `guard` field of a lesson, which names the commands and paths at which the hook intervenes."""

import shlex
from collections.abc import Iterator
from typing import Any

from ecc_git.records.document import Document
from ecc_git.records.problems import Fault

MODES = ("warn", "ask", "deny")
GUARDED = "#guard"  # the subject under which the index lists every record with a guard


def guard_fields(mode: str, commands: list[str], paths: list[str]) -> dict[str, Any]:
    lists = {"command": commands, "path": paths}
    patterns = {key: found[0] if len(found) == 1 else found for key, found in lists.items() if found}
    return {"mode": mode} | patterns


def read_guard(fields: Any) -> dict[str, Any] | None:
    """Return a guard's `mode`, `commands` and `paths`, or None if the field holds no guard."""
    if not isinstance(fields, dict):
        return None
    lists = {f"{key}s": fields.get(key) or [] for key in ("command", "path")}
    patterns = {key: [value] if isinstance(value, str) else value for key, value in lists.items()}
    return {"mode": fields["mode"]} | patterns


def guard_data(document: Document) -> dict[str, Any]:
    guard = read_guard(document.fields.get("guard"))
    return {"guard": guard} if guard else {}


def guard_faults(document: Document) -> Iterator[Fault]:
    guard = read_guard(document.fields.get("guard"))
    if guard and not (guard["commands"] or guard["paths"]):
        yield Fault(document.line_of("guard"), "the guard matches nothing", "give it a `command` or a `path`")
    for command in guard["commands"] if guard else ():
        try:
            shlex.split(command)
        except ValueError:
            yield Fault(document.line_of("guard"), "the guard's command has an open quote", "close it")
