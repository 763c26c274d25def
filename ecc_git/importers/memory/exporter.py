"""Render facts in forms that other tools read, and that `memory import` reads back."""

import json
from collections.abc import Sequence
from typing import Any

from ecc_git.core import clock
from ecc_git.kinds.memory.trust import CATEGORIES
from ecc_git.store.index.reader import Row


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
    parts = ["# Facts\n"]
    for category in CATEGORIES:
        if items := ["- " + row.text.replace("\n", "\n  ") + "\n" for row in rows if row.topic == category]:
            parts.append(f"## {category}\n\n{''.join(items)}")
    return "\n".join(parts)
