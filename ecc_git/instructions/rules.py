"""The rules that an instruction file states."""

import re
from itertools import pairwise
from typing import NamedTuple

from ecc_git.instructions.files import InstructionFile, loaded_files
from ecc_git.instructions.generated import managed_blocks
from ecc_git.records import document, markdown
from ecc_git.records.lines import split_lines
from ecc_git.text.advice import read_advice
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import is_cjk, words

_LEAST_WORDS = 3
_SHORT_COMMAND = re.compile(r"(?i)\W*(?:use|prefer|avoid|never|always|no|run|keep|write|don['’]?t|sign)\b")
_ORDER = re.compile(
    r"(?i)\b(?:always|never|must|should|do not|don['’]t|avoid|prefer)\b|必须|不要|禁止|务必|始终|一律|使用"
    r"|(?:^\W*|[:.] |, (?!test|name|format|document|no))"
    r"(?:use|run|keep|write|add|make|ensure|follow|put|indent|format|commit|sign|update|no"
    r"|check|ask|include|name|install|limit|wrap|answer|reply|respond|squash|rebase|create|test|document"
    r"|max|maximum) "
)
_WRONG = re.compile(
    r"(?i)\b(?:not|don['’]?ts?|never|avoid|bad|wrong|forbidden|anti-?patterns?|mistakes)\b|❌|不要|禁止"
)


class Rule(NamedTuple):
    """A paragraph, list item or table row that says something by itself."""

    file: InstructionFile
    line: int  # counted from 1
    last_line: int
    text: str
    heading: str
    is_loaded: bool  # False past the host's limit
    block: str  # the name of the program's block that it stands in, if any
    label: str = ""  # the text that introduces its list, such as "**Backend:**" or the item above it

    @property
    def is_listed_as_wrong(self) -> bool:
        """Whether it stands below words such as "Don't", which may turn its meaning round."""
        return any(_WRONG.search(text) for text in (self.heading, self.label))


def rules_of(file: InstructionFile) -> list[Rule]:
    header, body = document.split(file.text)
    body = "\n" * (0 if header is None else header.count("\n") + 2) + body  # keeps the line numbers
    blocks, lines = managed_blocks(file.text), split_lines(file.text)
    loaded_lines = len(lines) if file.loaded >= len(file.text) else file.text.count("\n", 0, file.loaded)
    found, heading = [], ""
    labels: dict[int, str] = {}  # by depth, the latest text that a deeper list would belong to
    for opening, inline in pairwise(markdown.blocks(body)):
        if opening.type == "heading_open":
            heading, labels = inline.content, {}
        elif opening.map and opening.type in ("paragraph_open", "tr_open") and inline.type != "th_open":
            first, end = opening.map
            text = " ".join((inline.content or lines[first].strip("| \r\n")).split())
            labels = {depth: label for depth, label in labels.items() if depth < opening.level}
            label = labels[max(labels)] if labels else ""
            introduces = text.startswith("**") or text.endswith((":", "："))
            if opening.type == "paragraph_open" and (opening.level or introduces):
                labels[opening.level] = text
            if states_something(text):
                block = next((block.name for block in blocks if first in block.lines), "")
                found.append(Rule(file, first + 1, end, text, heading, end <= loaded_lines, block, label))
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
