"""The files, and the blocks in a file, that a program writes and that we must therefore leave alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecc_git.records.lines import split_lines
from ecc_git.text.tokens import words

OWN_BLOCK = "ecc-git"  # the name in the comments around the block that `publish` writes

_MADE = r"(?:auto-?|automatically |machine-)?(?:generated|synced|synchroni[sz]ed|managed|built|compiled)"
# The subject must be the file itself. "A client that is generated from OpenAPI" describes the project.
_NOTICE = re.compile(
    r"(?im)\bdo not (?:edit|modify)(?: (?:this(?: file| document)?|it))?(?: (?:by hand|manually|directly))?"
    r"\s*(?:$|[^\w\s`'\"])|@generated"
    rf"|\bthis (?:file|document) (?:is|was|has been) (?!{_MADE} (?:by hand|manually)){_MADE}"
    r"|(?:^\W*|[.:(!-] ?)(?:auto-?|automatically )(?:generated|synced)\b(?! (?:files|code|types))"
    r"|^\W*(?:code )?generated (?:by|from|with)\b|<!--\W*managed by\b"
    r"|\b(?:changes|edits)\b[^.\n]{0,30} will be (?:overwritten|lost)"
    r"|(?:^\W*|本文件.{0,30}|此文件.{0,30})自动生成|请勿(?:手动)?(?:编辑|修改)(?:本文件|此文件|\W|$)"
)
_COMMENT = re.compile(r"\s*(?:<!--(.*?)-->|\[[^]]*\]: (?:#|<>) [(\"](.*)[)\"]|\{/\*(.*)\*/\})\s*$")
# A heading such as "# Start here" is no marker, so this form must have capitals or arrows.
_SHELL_COMMENT = re.compile(r"#+ ((?:-* ?(?:BEGIN|START|END)\b|>>>|<<<).*?)\s*$")
_TAG = re.compile(r"\s*<(/?[a-z]+(?:[-_][a-z]+)+)>\s*$")
# People use tags to structure a prompt too, so only a tag that names a program's text counts.
_PROGRAMS_TAG = re.compile("context|guidelines|generated|managed|skills")
_EDGE = re.compile(r"(?i)(?<![a-z])(?:(begin|start)|end)(?![a-z])|(>>>)|<<<|^\s*/")


class Block(NamedTuple):
    """Lines that a program replaces as a whole. They count from 0, and include the comments around them."""

    name: str
    lines: range


def is_generated(text: str) -> bool:
    """Return whether the top of a file says that a program writes the whole of it."""
    blocks, lines = managed_blocks(text), split_lines(text)[:12]
    top = "".join(line for n, line in enumerate(lines) if not any(n in block.lines for block in blocks))
    # A rule such as "Do not edit the generated client." stands below a second-level heading, or in a list.
    notice = re.sub(r"(?m)^\s*(?:[-*+]|\d+\.) .*", "", re.split(r"(?m)^##", top)[0])
    return bool(_NOTICE.search(notice))


def managed_blocks(text: str) -> list[Block]:
    """Return the blocks between two comments or tags, such as `<!-- BEGIN X -->` and `<!-- END X -->`."""
    blocks = []
    opened: list[tuple[str, int]] = []
    labels: dict[str, int] = {}  # comments such as `<!-- x -->`, which open a block only if it is closed
    for number, marker in _markers(text):
        name = OWN_BLOCK if OWN_BLOCK in marker else " ".join(words(_EDGE.sub(" ", marker))[:3])
        if not (edge := _EDGE.search(marker)):
            labels[name] = number
        elif edge[1] or edge[2]:
            opened.append((name or "a program", number))
        elif name in labels and name not in dict(opened):
            blocks.append(Block(name or "a program", range(labels.pop(name), number + 1)))
        elif opened:
            name, first = opened.pop()
            blocks.append(Block(name, range(first, number + 1)))
    return blocks


def _markers(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each line outside code that is only a comment or a program's tag."""
    in_code = False
    for number, line in enumerate(split_lines(text.removeprefix("\ufeff"))):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if in_code:
            continue
        if comment := _COMMENT.match(line) or _SHELL_COMMENT.match(line):
            yield number, "".join(comment.groups(""))
        elif (tag := _TAG.match(line)) and _PROGRAMS_TAG.search(tag[1]):
            yield number, tag[1]
