"""The items that are read from another tool's memory, and the conversions that their readers share."""

import json
from typing import Any, NamedTuple

from ecc_git.core import clock
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.trust import CATEGORIES

_OTHER_NAMES = {
    "user-preference": ("user", "user-pref", "preference", "preferences", "user-preferences", "feedback"),
    "environment": ("environment-facts", "tool"),
    "project": ("project-notes",),
    "technical": ("technical-knowledge", "reference"),
}
_LATEST = 4e9  # A larger timestamp is not in seconds.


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
    """Return the names in a list, or in one comma-separated string."""
    parts = value if isinstance(value, list) else str(value or "").replace("，", ",").split(",")
    return [name for part in parts if (name := str(part).strip())]


def json_or_none(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def fact_fields(record: dict[str, Any], source: str, report: Report) -> dict[str, Any]:
    """Return a fact's optional fields from a foreign record, and note the values that are invalid."""
    trust: Any = record.get("trust")
    is_number = type(trust) in (int, float)  # A bool is not a number here.
    fields = {
        "category": category_named(record.get("category")),
        "created": stamp_of(record.get("created")),
        "trust": round(trust, 4) if is_number and 0 <= trust <= 1 else None,
    }
    for key, value in fields.items():
        if value is None and record.get(key) not in (None, ""):
            report.note(source, f"its {key}, {str(record[key])[:40]}, was not understood and is left out")
    return fields | {key: names_in(record.get(key)) for key in ("entities", "tags")}
