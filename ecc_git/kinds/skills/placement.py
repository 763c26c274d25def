"""Insert or replace a rule in a Markdown file, choosing its section and matching the list's style."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.instructions.generated import managed_blocks
from ecc_git.instructions.rules import statements_in
from ecc_git.kinds.skills.edit import Patch, item_text, take_out
from ecc_git.records import document, markdown
from ecc_git.records.lines import newline_of, split_lines
from ecc_git.text.advice import gist, read_advice, same_advice
from ecc_git.text.phrases import comparable
from ecc_git.text.tokens import overlap, terms

NEW_SECTION = "Learned preferences"
_RULE_TITLES = frozenset(
    terms("rules conventions guidelines constraints preferences best practices principles important")
    + terms("notes tips coding project general learned 规则 约定 规范 约束 注意")
)
_BAN_TITLES = re.compile(r"\b(not|don['’]?ts?|never|avoid|pitfalls?|cautions?)\b|不要|禁止", re.IGNORECASE)
_NO_PLACE_FOR_RULES = re.compile(
    r"when (not )?to (use|apply|activate)|done when|examples?|licen[cs]e|changelog|contents|references"
    r"|sources|triggers?|members|overview|示例|何时",
    re.IGNORECASE,
)
# The titles under which a domain's rules usually stand.
_TITLES_OF = {
    "git": "git commits branches version control",
    "code-style": "style formatting naming",
    "testing": "testing",
    "tooling": "tools commands dependencies setup stack",
    "workflow": "workflow process",
    "file-patterns": "structure layout organization",
    "architecture": "architecture design",
    "security": "security",
    "documentation": "documentation",
}


class Placed(NamedTuple):
    text: str
    patch: Patch
    current: str  # the text that it follows or replaces


class Block(NamedTuple):
    type: str  # as markdown-it names it
    start: int  # a line number
    end: int


def _within(blocks: list[Block], start: int, end: int) -> list[Block]:
    first, last = (bisect_left(blocks, line, key=lambda block: block.start) for line in (start, end))
    return blocks[first:last]


class Outline:
    """The sections, blocks and list items of a Markdown file, by line number."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = split_lines(text)
        header, body = document.split(text)
        self.header_lines = 0 if header is None else header.count("\n") + 2
        body = "\n" * self.header_lines + body  # Blank lines keep the file's line numbers.
        self.tokens = markdown.blocks(body)
        self.sections = markdown.sections(body)
        self.offsets = [0, *accumulate(map(len, self.lines))]  # of each line, and of the end
        found = [(token.level, Block(token.type, *token.map)) for token in self.tokens if token.map]
        self.blocks = [block for level, block in found if level == 0]
        self._items = [block for level, block in found if level == 1 and block.type == "list_item_open"]
        self.managed = managed_blocks(text)
        starts = [section.heading for section in self.sections]
        self._next_heading = dict(pairwise([*starts, len(self.lines)]))

    def section(self, title: str) -> markdown.Section | None:
        wanted = comparable(title.lstrip("# "))
        return next((section for section in self.open_sections if comparable(section.title) == wanted), None)

    @property
    def open_sections(self) -> list[markdown.Section]:
        """The sections that we may add to, which leaves out those in another program's block."""
        return [section for section in self.sections if not self.is_managed(section.heading)]

    def is_managed(self, line: int) -> bool:
        return any(line in block.lines for block in self.managed)

    def own_blocks(self, section: markdown.Section) -> list[Block]:
        """Return a section's blocks up to the next heading of any level."""
        blocks = _within(self.blocks, section.heading, self._next_heading[section.heading])
        return [block for block in blocks if not self.is_managed(block.start)]

    def items(self, block: Block) -> list[Block]:
        return _within(self._items, block.start, block.end)

    def statements(self) -> list[str]:
        """Return every paragraph and list item, and each of their sentences, without code and headings."""
        pairs = pairwise(self.tokens)
        texts = (text.content for tag, text in pairs if text.type == "inline" and tag.type != "heading_open")
        return list(dict.fromkeys(part for text in texts for part in statements_in(text)))

    def end_of(self, line: int) -> int:
        """Return the offset at which the last text before a line ends."""
        line = min(line, len(self.lines))
        while line and not self.lines[line - 1].strip():
            line -= 1
        return self.offsets[line - 1] + len(re.sub(r"\r?\n\Z", "", self.lines[line - 1])) if line else 0


def fitting_section(text: str, rule: str, trigger: str = "", domain: str = "") -> str:
    """Return the title of the section that a rule belongs in, which may be a new section."""
    outline, advice = Outline(text), read_advice(rule)
    wanted = gist(rule) | gist(trigger)
    usual = set(terms(_TITLES_OF.get(domain, "")))
    scored = []
    for section in outline.open_sections:
        if _NO_PLACE_FOR_RULES.search(section.title) or (section.level == 1 and len(outline.sections) > 1):
            continue
        title, blocks = set(terms(section.title)), outline.own_blocks(section)[1:]
        prose = ["".join(outline.lines[b.start : b.end]) for b in blocks if b.type != "fence"]
        score = 3.0 * len(title & (wanted | advice.terms)) + 2.5 * bool(title & usual)
        score += 0.75 * min(4, len(wanted & set(terms(" ".join(prose)))))
        score += 1.5 * bool(title and title <= _RULE_TITLES)
        score += (2 if advice.unwanted else -3) * bool(_BAN_TITLES.search(section.title))
        scored.append((score + 0.25 * any(_lists_rules(outline, block) for block in blocks), section.title))
    best = max(scored, key=lambda pair: pair[0], default=(0, ""))
    return best[1] if best[0] >= 1.5 else NEW_SECTION


def _lists_rules(outline: Outline, block: Block) -> bool:
    """Say whether a block is a bullet list of rules, and not of files, commands or links."""
    if block.type != "bullet_list_open":
        return False
    items = [item_text(outline.lines[item.start]) for item in outline.items(block)]
    return 2 * sum(bool(re.match(r"\**(`|\[|\S+/)", item)) for item in items) <= len(items)


def add_rule(text: str, rule: str, title: str, earlier: Sequence[Patch] = ()) -> Placed:
    """Add a rule as a list item under a title. `earlier` holds the patches that the file already has."""
    outline = Outline(text)
    for offset, lead, patch in _candidates(outline, rule, title, earlier):
        new = text[:offset] + lead + patch.line + text[offset:]
        if _is_an_item(Outline(new), outline, patch) and take_out(new, patch) == text:
            return Placed(new, patch, text[:offset].rpartition("\n")[2] if "#" not in lead else "")
    message = "The file has no place where the rule would stand as a list item."
    raise EccError("no-place", message, "Redirect it with --to instinct.")


def replace_rule(text: str, rule: str, old: str) -> Placed:
    """Replace an old rule, which must appear exactly once outside code."""
    outline, wanted = Outline(text), comparable(item_text(old))
    paragraphs = (token.map for token in outline.tokens if token.type == "paragraph_open" and token.map)
    spans = [(outline.offsets[first], outline.end_of(last)) for first, last in paragraphs]
    found = [span for span in spans if wanted in comparable(text[slice(*span)])]
    found = found or [span for span in spans if same_advice(item_text(text[slice(*span)]), old)]
    if len(found) != 1 or not wanted:
        message = f'"{old}" stands {"several times" if found else "nowhere"} in the file.'
        raise EccError("conflict", message, "Edit the file by hand, or redirect it with --to instinct.")
    start, end = found[0]
    if outline.is_managed(text.count("\n", 0, start)):
        message = f'"{old}" stands in a block that a program writes, and an edit there would be lost.'
        raise EccError("generated", message, "Change it at its source, or redirect it with --to instinct.")
    paragraph = text[start:end]
    own = item_text(paragraph)
    words = re.search(r"\s+".join(map(re.escape, wanted.split())) + "[.。]?", own, re.IGNORECASE)
    whole = not words or overlap(gist(words[0]), gist(own)) > 0.5
    first, last = (0, len(own)) if whole or not words else words.span()
    line = paragraph[: len(paragraph) - len(own) + first] + _styled_like(rule, [own[first:last]]) + own[last:]
    if line in text:
        raise EccError("exists", "The file says that already.", "Reject the proposal.")
    return Placed(text[:start] + line + text[end:], Patch(line, removed=paragraph), paragraph)


def can_swap(text: str, patch: Patch) -> bool:
    """Say whether a patch's old text stands once, outside any program's block, and could be put back."""
    if not patch.removed or text.count(patch.removed) != 1:
        return False
    start = text.index(patch.removed)
    lines = range(text.count("\n", 0, start), text.count("\n", 0, start + len(patch.removed)) + 1)
    is_managed = any(line in block.lines for block in managed_blocks(text) for line in lines)
    return not is_managed and take_out(text.replace(patch.removed, patch.line), patch) == text


def _candidates(
    outline: Outline, rule: str, title: str, earlier: Sequence[Patch]
) -> Iterator[tuple[int, str, Patch]]:
    """Yield the places to try, best first: an offset, the text before the rule, and the patch."""
    newline = newline_of(outline.text)
    gap, marker = 2 * newline, next((t.markup for t in outline.tokens if t.type == "bullet_list_open"), "-")
    line = f"{marker} {_styled_like(rule, [])}"
    if section := outline.section(title):
        blocks = outline.own_blocks(section)
        lists = [block for block in blocks if _lists_rules(outline, block)]
        for block in reversed(lists or [block for block in blocks if block.type == "ordered_list_open"]):
            yield _next_item(outline, block, rule, newline, earlier)
        for block in reversed([block for block in blocks if block.type != "hr"]):
            yield outline.end_of(block.end), gap, Patch(line, newline, gap)
    levels = [section.level for section in outline.sections]
    end = outline.end_of(len(outline.lines))
    hashes = "#" * min((level for level in levels if level > 1), default=2)
    heading = f"{gap if end else ''}{hashes} {title.lstrip('# ')}{gap}"
    yield end, heading, Patch(line, newline, heading)
    for block in reversed(outline.blocks):  # the file ends inside a fence or a comment
        yield outline.end_of(block.start), gap, Patch(line, newline, gap)


def _next_item(
    outline: Outline, block: Block, rule: str, newline: str, earlier: Sequence[Patch]
) -> tuple[int, str, Patch]:
    items = outline.items(block)
    firsts = [outline.lines[item.start].rstrip("\r\n").lstrip("\ufeff") for item in items]
    marker = firsts[-1].removesuffix(item_text(firsts[-1])) or f"{firsts[-1].rstrip()} "
    counts_up = len(firsts) == 1 or not firsts[-2].startswith(marker)
    marker = re.sub(r"\d+", lambda number: str(int(number[0]) + counts_up), marker).replace("[x]", "[ ]")
    joint = newline * (2 if len(items) > 1 and not outline.lines[items[-1].start - 1].strip() else 1)
    opening = next((patch.opening for patch in earlier if patch.line == firsts[0]), "")
    line = marker + _styled_like(rule, [item_text(first) for first in firsts])
    return outline.end_of(items[-1].end), joint, Patch(line, joint, opening)


def _styled_like(rule: str, others: list[str]) -> str:
    """Match a rule's capital, full stop and contractions to those of its neighbours."""
    others = [text.strip() for text in others if text.strip()]
    if 2 * sum(text.endswith((".", "。")) for text in others) < len(others):
        rule = rule.removesuffix(".").removesuffix("。")
    if 2 * sum(text[0].islower() for text in others) > len(others) and rule.split()[0].istitle():
        rule = rule[0].lower() + rule[1:]
    if rule.startswith("Do not ") and any("Don't" in text for text in others):
        rule = rule.replace("Do not ", "Don't ", 1)
    return rule


def _is_an_item(new: Outline, old: Outline, patch: Patch) -> bool:
    """Say whether the patch became a list item of its own, outside code, with every heading intact."""
    number = next((n for n, line in enumerate(new.lines) if line.rstrip("\r\n") == patch.line), -1)
    items = (token.map for token in new.tokens if token.type == "list_item_open" and token.map)
    item = next((lines for lines in items if lines[0] == number), None)
    alone = item is not None and not "".join(new.lines[number + 1 : item[1]]).strip()
    titles = [section.title for section in new.sections]
    return (
        alone
        and not new.is_managed(number)
        and titles[: len(old.sections)] == [section.title for section in old.sections]
    )
