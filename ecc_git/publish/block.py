"""Our block in an instruction file: writing it, reading it back, and leaving all other bytes as they are.

The closing comment holds a checksum of the block, and then a mark for each item. A mark is the key of the
item's lesson and a hash of its text, so an item is recognised even when another was edited by hand.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.instructions.generated import OWN_BLOCK, managed_blocks
from ecc_git.publish.items import Item
from ecc_git.records.lines import newline_of
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

_BEGIN, _END = f"<!-- {OWN_BLOCK}:begin", f"<!-- {OWN_BLOCK}:end"
_OPENING = f"{_BEGIN} (`ecc-git publish` writes this block; put your own rules outside it) -->"
_HEADING = "## Lessons learned in this project"
_IN_COMMENT = (
    "<!-- Follow these rules too. They are in a comment because some agents have them as rule files."
)
_ONLY_FOR = " (only for files that match "
_FENCED = r"^[ \t]*(?P<fence>```|~~~)(?s:.*?)^[ \t]*(?P=fence)"
_COMMENTS = re.compile(rf"(?m){_FENCED}|(?:^|(?<=\ufeff))[ \t]*(?P<edge>{_BEGIN}|{_END})[^\r\n]*?-->")
_TOP = re.compile(r"(?s)\ufeff?(?:---[ \t]*\r?\n.*?\n---[ \t]*\r?\n)?")


class Found(NamedTuple):
    """A block as a file has it now."""

    start: int
    end: int
    items: list[Item]  # those that are as we wrote them
    is_edited: bool


def render(items: Sequence[Item], header: str = "", hides_scoped: bool = False) -> str:
    """Return the block, after the header of a rule file if there is one.

    With `hides_scoped`, the items for some files only stand in a comment, which some hosts do not load.
    """
    ordered = sorted(items, key=lambda item: (bool(item.globs), item.text.casefold(), item))
    shown = [f"- {_line(item)}" for item in ordered if not (hides_scoped and item.globs)]
    hidden = [f"- {_line(item)}" for item in ordered[len(shown) :]]
    lists = [shown, [_IN_COMMENT, *hidden, "-->"] if hidden else []]
    body = "\n\n".join([header + _OPENING, _HEADING, *("\n".join(lines) for lines in lists if lines)])
    marks = [f"{item.key}.{_hash(_line(item))}" for item in ordered]
    return f"{body}\n\n{_END} {_hash(body, *marks)} {' '.join(marks)} -->"


def find(name: str, text: str, is_whole_file: bool = False) -> Found | None:
    """Return a file's block. In a rule file of ours, the checksum covers the header too."""
    comments = [found for found in _COMMENTS.finditer(text) if found["edge"]]
    if not comments:
        return None
    if [found["edge"] for found in comments] != [_BEGIN, _END]:
        line = text.count("\n", 0, comments[-1].start()) + 1
        hint = "Restore the file with git, or delete what is left of the block, and publish again."
        message = f"{name}:{line}: the comments around the block of ecc-git are missing or repeated."
        raise EccError("hand-edit", message, hint)
    opening, closing = comments
    body = text[0 if is_whole_file else opening.start() : closing.start()].removeprefix("\ufeff")
    checksum, *marks = closing[0].strip().removeprefix(_END).removesuffix("-->").split() or [""]
    keys = {text_hash: key for key, _, text_hash in (mark.partition(".") for mark in marks)}
    lines = map(one_line, re.findall(r"(?m)^[-*] (.*(?:\n  .*)*)", body))  # a formatter may have wrapped them
    items = [_item(keys[_hash(line)], line) for line in lines if _hash(line) in keys]
    has_more = is_whole_file and bool(text[closing.end() :].strip())
    return Found(opening.start(), closing.end(), items, has_more or checksum != _hash(body, *marks))


def is_all_of(text: str, found: Found | None) -> bool:
    """Return whether we made the file. In an empty file that was there already, a blank line comes first."""
    return found is not None and found.start == 0 and not text[found.end :].strip()


def put(text: str | None, found: Found | None, block: str, byte_limit: int | None = None) -> str:
    """Return the text with this block in it: where it is, or else at the end, or else at the top."""
    if text is None:
        return block + "\n"
    newline = newline_of(text)
    block = block.replace("\n", newline)
    if found:
        before, after = text[: found.start], text[found.end :]
        if _hash(text[found.start : found.end]) == _hash(block):
            block = text[found.start : found.end]
    elif text.endswith("\n") or not text:
        before, after = text + newline, newline
    else:
        before, after = text + 2 * newline, ""
    is_past_limit = byte_limit is not None and len(utf8.encode_exactly(before + block)) > byte_limit
    # An unclosed code fence would swallow the block.
    if not is_past_limit and any(seen.name == OWN_BLOCK for seen in managed_blocks(before + block)):
        return before + block + after
    rest = take_out(text, found) or ""
    return rest[: _top_of(rest)] + block + 2 * newline + rest[_top_of(rest) :]


def take_out(text: str, found: Found | None) -> str | None:
    """Return the text without the block and the line ends that came with it, or None if we made the file."""
    if found is None or is_all_of(text, found):
        return None if found else text
    before, after = text[: found.start], text[found.end :]
    if not after:
        return re.sub(r"(?:\r?\n){1,2}\Z", "", before)
    if found.start == _top_of(text):
        return before + re.sub(r"\A(?:\r?\n){1,2}", "", after)
    return re.sub(r"(?:\A|(?<=\n))\r?\n\Z", "", before) + re.sub(r"\A\r?\n", "", after)


def _top_of(text: str) -> int:
    """Return where the text begins, after its byte order mark and frontmatter."""
    return top.end() if (top := _TOP.match(text)) else 0


def _line(item: Item) -> str:
    globs = ", ".join(f"`{glob}`" for glob in item.globs)
    return f"{item.text}{_ONLY_FOR}{globs})" if globs else item.text


def _item(key: str, line: str) -> Item:
    scoped = re.fullmatch(rf"(.*){re.escape(_ONLY_FOR)}((?:`[^`]+`(?:, )?)+)\)", line)
    return Item(key, scoped[1], tuple(re.findall("`([^`]+)`", scoped[2]))) if scoped else Item(key, line)


def _hash(*texts: str) -> str:
    """Hash the words alone, since git and formatters change line ends, blank lines and list markers."""
    return digest(*re.sub(r"(?m)^\* ", "- ", " ".join(texts)).split(), length=6)
