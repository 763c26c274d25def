"""The rules of an instruction file, and the parts of it that a program writes and we must leave alone."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ecc_git.instructions.files import InstructionFile, loaded_files
from ecc_git.records import document, markdown
from ecc_git.records.lines import split_lines
from ecc_git.text.advice import read_advice
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import is_cjk, words

OWN_BLOCK = "ecc-git"  # the name in the comments around the block that `publish` writes

_LEAST_WORDS = 3
_SHORT_COMMAND = re.compile(r"(?i)\W*(?:use|prefer|avoid|never|always|no|run|keep|write|don['’]?t|sign)\b")
_ORDER = re.compile(
    r"(?i)\b(?:always|never|must|should|do not|don['’]t|avoid|prefer)\b|必须|不要|禁止|务必|始终|一律|使用"
    r"|(?:^\W*|[:.] |, (?!test|name|format|document|no))(?:use|run|keep|write|add|make|ensure|follow|put|indent|format|commit|sign|update|no"
    r"|check|ask|include|name|install|limit|wrap|answer|reply|respond|squash|rebase|create|test|document) "
)
_GENERATED = re.compile(
    r"(?i)\bdo not (?:edit|modify) (?:this|it\b|by hand|manually|directly)|\bdo not (?:edit|modify)\W*$"
    r"|@generated|\b(?:auto-?|automatically )generated\b(?! (?:files|code|types))"
    r"|^\W*generated (?:by|from|with)\b|\bthis (?:file|document) (?:is|was) generated"
    r"|自动生成|请勿(?:手动)?(?:编辑|修改)",
    re.MULTILINE,
)
_MARKER = re.compile(r"^\s*(?:<!--(.*?)-->|</?([a-z]+(?:[-_][a-z]+)+)>)\s*$")
_EDGE = re.compile(r"(?i)(?<![a-z])(?:(begin|start)|(end))(?![a-z])")


class Rule(NamedTuple):
    """A paragraph, list item or table row that says something by itself."""

    file: InstructionFile
    line: int  # counted from 1
    last_line: int
    text: str
    heading: str
    is_loaded: bool  # False past the host's limit
    block: str  # the name of the program's block that it stands in, if any


class Block(NamedTuple):
    """Lines that a program replaces as a whole. They count from 0, and include the comments around them."""

    name: str
    lines: range


def rules_of(file: InstructionFile) -> list[Rule]:
    header, body = document.split(file.text)
    body = "\n" * (0 if header is None else header.count("\n") + 2) + body  # keeps the line numbers
    blocks, lines = managed_blocks(file.text), split_lines(file.text)
    loaded_lines = len(lines) if file.loaded >= len(file.text) else file.text.count("\n", 0, file.loaded)
    found, heading = [], ""
    for opening, inline in pairwise(markdown.blocks(body)):
        if opening.type == "heading_open":
            heading = inline.content
        elif opening.map and opening.type in ("paragraph_open", "tr_open") and inline.type != "th_open":
            first, end = opening.map
            text = " ".join((inline.content or lines[first].strip("| \r\n")).split())
            if states_something(text):
                block = next((block.name for block in blocks if first in block.lines), "")
                found.append(Rule(file, first + 1, end, text, heading, end <= loaded_lines, block))
    return found


def loaded_rules(worktree: str, host: str) -> list[Rule]:
    """Return the rules that a host gives its agent in every session."""
    files = (file for file in loaded_files(worktree, host) if file.is_always_loaded)
    return [rule for file in files for rule in rules_of(file) if rule.is_loaded]


def states_something(text: str) -> bool:
    """Return whether a text is a statement, as opposed to a label, a bare name or a line of imports."""
    plain = re.sub(r"(?<!\S)@\S+|\]\([^)]*\)", " ", text)
    length = sum(len(word) / 2 if is_cjk(word) else 1 for word in words(plain))
    if plain.rstrip("*_ ").endswith((":", "：")) and not read_advice(plain).unwanted:
        return length > 2 * _LEAST_WORDS
    return length >= _LEAST_WORDS or (length > 1 and bool(_SHORT_COMMAND.match(plain)))


def is_order(text: str) -> bool:
    """Return whether a text tells the agent what to do, as opposed to describing the project."""
    return bool(_ORDER.search(text))


def statements_in(paragraph: str) -> list[str]:
    """Return a paragraph and each of its sentences, leaving out whatever says nothing by itself."""
    return list(dict.fromkeys(filter(states_something, (paragraph, *split_sentences(paragraph)))))


def is_generated(text: str) -> bool:
    """Return whether the top of a file says that a program writes the whole of it."""
    blocks, lines = managed_blocks(text), split_lines(text)[:12]
    top = "".join(line for n, line in enumerate(lines) if not any(n in block.lines for block in blocks))
    # A rule such as "Do not edit the generated client." stands below a second-level heading, or in a list.
    notice = re.sub(r"(?m)^\s*(?:[-*+]|\d+\.) .*", "", re.split(r"(?m)^##", top)[0])
    return bool(_GENERATED.search(notice))


def managed_blocks(text: str) -> list[Block]:
    """Return the blocks between two comments or tags, such as `<!-- BEGIN X -->` and `<!-- END X -->`."""
    blocks = []
    opened: list[tuple[str, int]] = []
    for number, name, opens in _markers(text):
        if opens:
            opened.append((name, number))
        elif opened:
            name, first = opened.pop()
            blocks.append(Block(name, range(first, number + 1)))
    return blocks


def _markers(text: str) -> Iterator[tuple[int, str, bool]]:
    """Yield the line and the name of each comment or tag that opens or closes a block, and which it does."""
    in_code = False
    for number, line in enumerate(split_lines(text.removeprefix("\ufeff"))):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if in_code or not (marker := _MARKER.match(line)):
            continue
        if marker[2]:
            # People use tags to structure a prompt too, so only a tag that names a program's text counts.
            if re.search("context|guidelines|generated|managed|skills", marker[2]):
                yield number, marker[2], "</" not in line
        elif edge := _EDGE.search(marker[1]):
            name = OWN_BLOCK if OWN_BLOCK in marker[1] else " ".join(words(_EDGE.sub(" ", marker[1]))[:3])
            yield number, name or "a program", bool(edge[1])
