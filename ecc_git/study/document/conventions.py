"""The conventions that the generator and the validator of the document share."""

import re

from ecc_git.study import markup
from ecc_git.study.markup import Sheet, word

_UNSEEN = re.compile(r"<!--.*?-->|<a\s[^>]*>\s*</a>", re.DOTALL)
_PADDING = re.compile(r"(.{1,20}?)\1{4,}")
COLD_START = re.compile(r"cold[ -]start|冷启动", re.IGNORECASE)
COMPLETE, DRAFT = "complete", "incomplete-draft"
DONE = ("done", "complete", "completed", "verified", "已完成")
SKIPPED = ("skipped", "stale", "跳过", "已跳过")


def is_draft(sheet: Sheet) -> bool:
    return word(sheet.front["status"]) == DRAFT


def step_id(written: str) -> str:
    return re.sub(r"^(微 ?|micro )?steps? ?", "", word(written))


def visible(text: str) -> str:
    return " ".join(_UNSEEN.sub("", text).split())


def length(text: str) -> int:
    """Count the visible characters of a text. Repeated padding counts once."""
    return 0 if markup.is_empty(visible(text)) else len(_PADDING.sub(r"\1", visible(text)))


def retired(log: Sheet) -> dict[str, str]:
    """Map each retired wording to the id of the correction that retired it."""
    rows = log.rows("corrections")
    return {row["stale_pattern"]: row["id"] for row in rows if not markup.is_empty(row["stale_pattern"])}
