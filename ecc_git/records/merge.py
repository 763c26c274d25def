"""The three-way merge of records, used by revert, by sync and as git's merge driver.

Frontmatter merges key by key and the body line by line. Swapping the sides gives the same text.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ecc_git.records import yaml12
from ecc_git.records.document import Document, parse
from ecc_git.records.kind import WHY, FieldRule
from ecc_git.records.line_merge import merge_lines
from ecc_git.records.lines import newline_of, split_lines
from ecc_git.records.problems import Fault


class Merged(NamedTuple):
    data: bytes
    clean: bool  # If False, `data` holds conflict markers, or our side of a binary file.


def merge(
    base: bytes,
    ours: bytes,
    theirs: bytes,
    rules: Mapping[str, FieldRule] | None = None,
    *,
    favour_ours: bool = False,
) -> Merged:
    """Merge two versions of a file. With `favour_ours`, a conflict keeps our side and gets no markers."""
    if ours == theirs or theirs == base:
        return Merged(ours, True)
    if ours == base:
        return Merged(theirs, True)
    try:
        texts = [side.decode() for side in (base, ours, theirs)]
    except UnicodeDecodeError:
        return Merged(ours, False)
    merger = _Merger(rules or {}, not base, favour_ours)
    newline = _changed(*map(newline_of, texts)) or "\n"
    if len({newline_of(text) for text in texts if text}) > 1:  # one side was saved with other line ends
        text = merger.text(*(text.replace("\r\n", "\n") for text in texts)).replace("\n", newline)
    else:
        merger.newline = newline
        text = merger.text(*texts)
    return Merged(text.encode(), merger.clean)


def united(base: Any, ours: Any, theirs: Any) -> list[Any]:
    """Merge a list as a set, keeping the additions and the removals of both sides."""
    was, one, other = (side if isinstance(side, list) else [] for side in (base, ours, theirs))
    added = {yaml12.dump(item): item for item in one + other if item not in was}
    return [item for item in was if item in one and item in other] + [added[key] for key in sorted(added)]


def earliest(base: Any, ours: Any, theirs: Any) -> Any:
    return min((side for side in (ours, theirs) if side is not None), key=str)


def latest(base: Any, ours: Any, theirs: Any) -> Any:
    return max((side for side in (ours, theirs) if side is not None), key=str)


def _changed(base: str | None, ours: str | None, theirs: str | None) -> str | None:
    """Return the side that changed. If both did, the choice does not depend on their order."""
    if ours == base or theirs == base:
        return theirs if ours == base else ours
    return min(ours or "", theirs or "") or ours or theirs


@dataclass
class _Merger:
    rules: Mapping[str, FieldRule]
    unrelated: bool  # whether the sides have no common base
    favour_ours: bool
    clean: bool = True
    newline: str = "\n"

    def text(self, base: str, ours: str, theirs: str) -> str:
        try:
            documents = [parse(text) for text in (base or "---\n---\n", ours, theirs)]
        except Fault:
            return self.lines(base, ours, theirs)
        if any(document.is_braced for document in documents):
            return self.lines(base, ours, theirs)
        was, one, other = documents
        opening = _changed(was.opening, one.opening, other.opening) or ""
        closing = _changed(was.closing, one.closing, other.closing) or ""
        body = self.lines(was.body, one.body, other.body)
        if body and not closing.endswith("\n"):
            closing += self.newline
        return opening + self.header(was, one, other) + closing + body

    def lines(self, base: str, ours: str, theirs: str) -> str:
        one_start, other_start = (
            "".join(text.partition(f"## {WHY}{self.newline}")[:2]) for text in (ours, theirs)
        )
        if self.unrelated and one_start == other_start:  # Two machines learned the same lesson.
            base = one_start
        elif self.unrelated:  # Different files were created under one name.
            return "".join(self.conflict(split_lines(ours), split_lines(theirs)))
        # A last line without an end is the same line once another follows it.
        ends = ["" if text and not text.endswith("\n") else self.newline for text in (base, ours, theirs)]
        texts = (t if end else t + self.newline for t, end in zip((base, ours, theirs), ends, strict=True))
        was, one, other = map(split_lines, texts)
        merged = "".join(merge_lines(was, one, other, self.conflict))
        return merged if _changed(*ends) or not self.clean else merged.removesuffix(self.newline)

    def conflict(self, ours: list[str], theirs: list[str]) -> list[str]:
        self.clean = False
        if self.favour_ours:
            return ours
        lines = ["<<<<<<< ours", *ours, "=======", *theirs, ">>>>>>> theirs"]
        return [line if line.endswith("\n") else line + self.newline for line in lines]

    def header(self, base: Document, ours: Document, theirs: Document) -> str:
        pieces = [_pieces(document) for document in (base, ours, theirs)]
        was, one, other = (list(side) for side in pieces)
        order = merge_lines(was, one, other, lambda a, b: min(a, b) + max(a, b))
        merged = []
        for key in dict.fromkeys([*order, *sorted({*one, *other})]):
            old, mine, yours = (side.get(key) for side in pieces)
            if mine == yours or old in (mine, yours):
                merged.append(_changed(old, mine, yours) or "")
            elif key.startswith("#"):
                merged.append(self.lines(old or "", mine or "", yours or ""))
            else:
                values = [document.fields.get(key[1:]) for document in (base, ours, theirs)]
                merged.append(self.field(key[1:], values, mine or "", yours or ""))
        return "".join(merged)

    def field(self, key: str, values: list[Any], ours: str, theirs: str) -> str:
        """Merge a key whose text both sides changed."""
        base, one, other = values
        if one == other:
            return min(ours, theirs)
        if base in (one, other):
            return theirs if base == one else ours
        rule = self.rules.get(key)
        if rule is None and all(isinstance(value, list | None) for value in values):
            rule = united
        if rule is None:
            return "".join(self.conflict(split_lines(ours), split_lines(theirs)))
        return yaml12.dump_entry(key, rule(base, one, other), self.newline)


def _pieces(document: Document) -> dict[str, str]:
    """Split a header, in order, into `:key` for a key's lines and `#key` for the comments after it."""
    header, pieces = document.header, {}
    previous, position = "", 0
    for key in document.spans:
        lines = document.lines_of(key)
        start, end = max(position, lines.start), lines.stop
        pieces[f"#{previous}"], pieces[f":{key}"] = header[position:start], header[start:end]
        previous, position = key, end
    pieces[f"#{previous}"] = header[position:]
    return {key: text for key, text in pieces.items() if text}
