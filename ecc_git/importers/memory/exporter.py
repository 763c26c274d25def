"""Render facts in forms that other tools read, and that `memory import` reads back."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from ecc_git.core import clock
from ecc_git.kinds.memory.trust import CATEGORIES
from ecc_git.store.index.reader import Row

TITLE = "# Facts"


def described(row: Row) -> dict[str, Any]:
    data = row.data
    return {
        "id": row.id,
        "text": row.text,
        "category": row.topic,
        "trust": row.weight,
        "origin": row.origin,
        "created": clock.stamp(data["created"]) if data["created"] else None,
        **{key: data.get(key, []) for key in ("entities", "tags")},
    }


def as_json_lines(rows: Sequence[Row]) -> str:
    return "".join(json.dumps(described(row), ensure_ascii=False) + "\n" for row in rows)


def as_markdown(rows: Sequence[Row]) -> str:
    """List the facts under their category and their day. `rows` are in the order of writing."""
    parts = [f"{TITLE}\n"]
    for category in CATEGORIES:
        if own := [row for row in rows if row.topic == category]:
            parts.append(f"## {category}\n")
        for day, same in groupby(own, _day):
            parts += [f"### {day}\n"] if day else []
            parts.append("".join("- " + row.text.replace("\n", "\n  ") + "\n" for row in same))
    return "\n".join(parts)


def _day(row: Row) -> str:
    return clock.local_date(created) if (created := row.data["created"]) else ""
