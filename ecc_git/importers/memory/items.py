"""What a reader of another tool's memory hands to the import."""

from typing import Any, NamedTuple

from ecc_git.core import clock
from ecc_git.kinds.memory.trust import CATEGORIES

_OTHER_NAMES = {
    "user-preference": ("user", "user-pref", "preference", "preferences", "user-preferences", "feedback"),
    "environment": ("environment-facts", "tool"),
    "project": ("project-notes",),
    "technical": ("technical-knowledge", "reference"),
}
_LATEST = 4e9


class Fact(NamedTuple):
    source: str
    text: str
    fields: dict[str, Any]


class Day(NamedTuple):
    source: str
    date: str
    lines: list[str]


class Task(NamedTuple):
    source: str
    context: dict[str, Any]


Item = Fact | Day | Task


def category_named(name: object) -> str | None:
    key = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    return key if key in CATEGORIES else next((c for c, names in _OTHER_NAMES.items() if key in names), None)


def stamp_of(value: object) -> str | None:
    moment = value if isinstance(value, int | float) else clock.parse(value) if value else None
    return clock.stamp(moment) if moment and 0 < moment < _LATEST else None


def names_in(value: object) -> list[str]:
    """From a list, or from one string with commas."""
    parts = value if isinstance(value, list) else str(value or "").replace("，", ",").split(",")
    return [name for part in parts if (name := str(part).strip())]
