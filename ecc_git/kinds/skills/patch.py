"""The exact text that an edit added to a file, and how to remove it after the file has changed."""

import re
from typing import NamedTuple

from ecc_git.kinds.skills.instructions import comparable

_MARKER = r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\] )?"


class Patch(NamedTuple):
    """Text that was inserted before a line ending, so a missing final newline makes no difference."""

    line: str  # what was added, or what took the place of `removed`
    joint: str = ""  # the line endings between the previous item and `line`
    opening: str = ""  # for a list that an edit began: what precedes its first item, such as a heading
    removed: str = ""


def is_in(text: str, patch: Patch) -> bool:
    return _find(text, patch) is not None


def take_out(text: str, patch: Patch) -> str:
    span = _find(text, patch)
    if span is None:
        return text
    before, after = text[: span[0]], text[span[1] :]
    if patch.removed:
        return before + patch.removed + after
    if patch.opening and before.endswith(patch.opening):
        if sibling := re.match(rf"\r?\n(?={_MARKER})", after):  # the next item now opens the list
            return before + after[sibling.end() :]
        if "#" not in patch.opening or not after.strip() or after.lstrip().startswith("#"):
            return before.removesuffix(patch.opening) + after
    elif patch.joint and before.endswith(patch.joint):
        return before.removesuffix(patch.joint) + after
    return before + re.sub(r"^\r?\n", "", after)


def item_text(line: str) -> str:
    return re.sub(f"^{_MARKER}", "", line)


def _find(text: str, patch: Patch) -> tuple[int, int] | None:
    """Return the span of the patch's line, even if a formatter changed its list marker or full stop."""
    if patch.removed:
        start = text.find(patch.line)
        return None if start < 0 else (start, start + len(patch.line))
    wanted = comparable(item_text(patch.line))
    lines = [found for found in re.finditer(r"[^\r\n]+", text) if wanted in comparable(found[0])]
    exact = [found for found in lines if found[0] == patch.line]
    alike = [
        found for found in lines if re.match(_MARKER, found[0]) and comparable(item_text(found[0])) == wanted
    ]
    return next((found.span() for found in exact + alike), None)
