"""Convert an instinct's text between ECC's form and ours, and tell whether two copies say the same."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ecc_git.kinds.instincts.portable import COUNTS, STAMPS, without_why
from ecc_git.kinds.instincts.record import ACTION_KEYS
from ecc_git.records import markdown
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

_BOOKKEEPING = {
    *("id", "imported_id", "confidence", "scope", "project_id", "project_name", "source", "created"),
    *COUNTS.values(),
    *(f"{prefix}{key}" for key in (*STAMPS, "guard") for prefix in ("", "imported_")),
}


def as_text(value: Any, separator: str) -> str:
    if isinstance(value, dict):
        return separator.join(f"{key}: {as_text(item, ', ')}" for key, item in value.items())
    if isinstance(value, list):
        return separator.join(as_text(item, ", ") for item in value)
    return "" if value is None else str(value).strip()


def with_action_section(fields: Mapping[str, Any], body: str) -> str:
    """Add an `## Action` section made from the action key, because ECC reads the action only there."""
    value = next((fields[key] for key in ACTION_KEYS if fields.get(key)), None)
    if value is None or markdown.find_section(body, "Action"):
        return body
    if body and value is fields.get("description"):
        return body
    text = f"- {as_text(value, chr(10) + '- ')}" if isinstance(value, list | dict) else str(value).strip()
    section = f"## Action\n\n{text}"
    if len(markdown.sections(section)) > 1:  # a comment in a script would read as a heading, and end it
        fence = "~" * (text.count("~") + 3)
        section = f"## Action\n\n{fence}\n{text}\n{fence}"
    return f"{body}\n\n{section}".lstrip("\n")


def escape_rules(body: str) -> str:
    """Put a backslash before each `---` line, where ECC would otherwise start a new record."""
    return re.sub(r"(?m)^([^\S\n]*)(\\*---[^\S\n]*)$", r"\1\\\2", body)


def unescape_rules(body: str) -> str:
    return re.sub(r"(?m)^([^\S\n]*)\\(\\*---[^\S\n]*)$", r"\1\2", body)


def fingerprint(fields: Mapping[str, Any], body: str) -> str:
    """Hash what an instinct says, in a way that exporting and importing it does not change."""
    said = {key: value for key, value in fields.items() if key not in _BOOKKEEPING and value is not None}
    said["trigger"] = one_line(str(said.get("trigger", "")))
    text = with_action_section(fields, without_why(body))
    return digest(json.dumps(said, sort_keys=True), one_line(text))
