"""Find the records in a text (frontmatter back to back, plain YAML, or a YAML list) and read their headers.

ECC takes every `---` for the edge of a header. Here it starts a record only if an instinct's keys follow.
A header is read as YAML or, where it is invalid YAML, key by key as ECC does.
"""

import re
import textwrap
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ecc_git.importers.sources import without_excess
from ecc_git.records import yaml12
from ecc_git.records.document import render
from ecc_git.records.kind import MEBIBYTE
from ecc_git.records.lines import split_lines
from ecc_git.records.problems import Fault, LimitExceeded

EXPORTED_BY, EXPORTER = "exported_by", "ecc-git"
_CODE_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_ITEM = re.compile(r" *-(?:\s|$)")
_LIST = re.compile(r"^instincts[ \t]*:", re.MULTILINE)
_NAMES, _TRAITS = {"id", "name"}, {"trigger", "confidence"}
KEY = re.compile(r"""["']?([^\W\d][\w.-]*)["']?[ \t]*:""")
_MARKS = ("---", "id:", "name:", "trigger:", '"trigger"', '"id"')
_PROSE_KEYS = ("trigger", "action")


class Header(NamedTuple):
    fields: dict[str, Any]
    written: dict[str, str]  # each key's lines as the author wrote them
    lines: dict[str, int]  # each key's line number in the file
    notes: list[str]


class RawRecord(NamedTuple):
    line: int
    text: str  # exactly as the file has it
    header: Header | Fault
    body: str = ""


class Splitter:
    def __init__(self, text: str) -> None:
        self.notes: list[str] = []
        self.lines = split_lines(without_excess(text, _MARKS))
        self._unwrap()
        self.dividers = [number for number, line in enumerate(self.lines) if line.rstrip() == "---"]
        self._open_fences: set[str] = set()

    def _unwrap(self) -> None:
        """Blank out a code fence around the whole text, as copying from a chat leaves one."""
        filled = [number for number, line in enumerate(self.lines) if line.strip()]
        fence = _CODE_FENCE.match(self.lines[filled[0]]) if filled[1:] else None
        if fence and self.lines[filled[-1]].strip() == fence[1]:
            self.lines[filled[0]] = self.lines[filled[-1]] = "\n"
            self.notes.append("the code fence around the whole file was dropped")

    def pieces(self) -> Iterator[RawRecord]:
        start = self._first_header()
        while start < len(self.lines):
            end = self._next_divider(start)
            header = "".join(self.lines[start:end])
            if "\n\t" in header:
                header = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), header)
                self.notes.append(f"tabs that indent the keys from line {start + 1} were read as spaces")
            # A body that we exported holds no bare `---`, whatever state its fences are in.
            after = self._body_end(end, fences=f"\n{EXPORTED_BY}: " not in header)
            body = "".join(self.lines[end + 1 : after])
            if _is_list(header):
                yield from self._items(header, start + 1)
                if body.strip():
                    self.notes.append(f"the text from line {end + 2} belongs to no instinct, and was left")
            else:
                yield _piece(header, start + 1, "".join(self.lines[start:after]), body)
            start = after + 1

    def _next_divider(self, start: int) -> int:
        position = bisect_left(self.dividers, start)
        return self.dividers[position] if position < len(self.dividers) else len(self.lines)

    def _content_lines(self, start: int) -> list[str]:
        """Return the lines up to the next `---` that are neither blank nor comments."""
        lines = self.lines[start : self._next_divider(start)]
        return [line for line in lines if line.strip()[:1] not in ("", "#")]

    def _first_header(self) -> int:
        before = self._content_lines(0)
        if before and (_is_list("".join(before)) or before[0][0] == "{" or _keys(before) & {"id", "trigger"}):
            return 0
        if before and not self.dividers and KEY.match(before[0]):
            return 0
        if not before and self.dividers and self._content_lines(self.dividers[0] + 1):
            return self.dividers[0] + 1
        end = self._body_end(-1, fences=True)
        if before and end < len(self.lines):
            self.notes.append(f"the text before line {end + 1} belongs to no instinct, and was left")
        return end + 1

    def _body_end(self, closing: int, fences: bool) -> int:
        """Return the line of the `---` that opens the next record, which in a YAML stream is `closing`."""
        if closing >= 0 and self._is_header(closing + 1, strict=True):
            return closing
        number = closing + 1
        while number < len(self.lines):
            line = self.lines[number]
            if line.rstrip() == "---" and self._is_header(number + 1):
                break
            if fences and (fence := _CODE_FENCE.match(line)):
                number = self._fence_end(number, fence[1])
            number += 1
        return min(number, len(self.lines))

    def _fence_end(self, start: int, fence: str) -> int:
        """Return the line that closes a code fence, or `start` if the fence is never closed."""
        for number in () if fence in self._open_fences else range(start + 1, len(self.lines)):
            line = self.lines[number].strip()
            if line.startswith(fence) and not line.strip(fence[0]):
                inside = self.dividers[bisect_left(self.dividers, start) : bisect_left(self.dividers, number)]
                for rule in (rule for rule in inside if self._is_header(rule + 1)):
                    self.notes.append(f"line {rule + 1} is in a code fence, and was read as an example")
                return number
        self._open_fences.add(fence)
        return start

    def _is_header(self, start: int, strict: bool = False) -> bool:
        block = self._content_lines(start)
        keys = _keys(block)
        only_keys = all(KEY.match(line) or line[0] in " \t-" for line in block)
        if strict:
            return only_keys and bool(keys & _NAMES) and "trigger" in keys
        closed = self._next_divider(start) < len(self.lines)
        return bool((keys & _NAMES and keys & _TRAITS) or keys >= _TRAITS) or (
            only_keys and closed and bool(keys & {"id", "trigger"})
        )

    def _items(self, text: str, line: int) -> Iterator[RawRecord]:
        """Yield the items of a YAML list. Each is read separately, so a bad item does not spoil the rest."""
        written = _written_items(text)
        try:
            whole = yaml12.load_in_bulk(text)[0]
        except Fault as fault:
            if isinstance(fault, LimitExceeded) or not written:
                fault.line += line - 1
                yield RawRecord(line, text, fault)
            else:
                yield from (_piece(item, line + offset, item) for offset, item in written)
            return
        if isinstance(whole, dict) and (others := [key for key in whole if key != "instincts"]):
            self.notes.append(f"keys beside the list were left: {', '.join(others)}")
        values = whole.get("instincts") if isinstance(whole, dict) else whole
        if isinstance(values, dict):
            values = [{"id": key, **v} if isinstance(v, dict) else v for key, v in values.items()]
        values = values if isinstance(values, list) else []
        places = written if len(written) == len(values) else [(0, "")] * len(values)
        for value, (offset, item) in zip(values, places, strict=True):
            piece = _piece(item, line + offset, item)
            if not isinstance(value, dict):
                piece = piece._replace(header=Fault(piece.line, "this item has no keys", "write `id: …`"))
            elif not item or "*" in item or isinstance(piece.header, Fault):  # An alias needs the whole list.
                piece = piece._replace(header=Header(value, {}, {}, []))
            yield piece


def _piece(header: str, line: int, text: str, body: str = "") -> RawRecord:
    try:
        if len(text) > MEBIBYTE:
            raise LimitExceeded(line, "the record passes the limit of 1 MiB", "shorten or split it")
        return RawRecord(line, text, read_header(textwrap.dedent(header), line), body)
    except Fault as fault:
        return RawRecord(line, text, fault)


def _keys(block: list[str]) -> set[str]:
    """Return the top-level keys of a block, or none unless the block starts with a key."""
    if not block or not KEY.match(block[0].lstrip(" ")):
        return set()
    indent = len(block[0]) - len(block[0].lstrip(" "))
    return {found[1].lower() for line in block if (found := KEY.match(line, indent))}


def _is_list(text: str) -> bool:
    first = next((line for line in text.split("\n") if line.strip()[:1] not in ("", "#")), "")
    if _ITEM.match(first):
        return bool(re.search(r"^[\s{-]*(?:id|name|trigger):", text, re.MULTILINE))
    if first.startswith("{"):
        return '"instincts"' in text
    bracketed = bool(re.match(r"\s*\[\s*\{", text))
    return bracketed or bool(_LIST.search(text) and not re.search("^trigger:", text, re.MULTILINE))


def _written_items(text: str) -> list[tuple[int, str]]:
    """Return each list item's line offset and its text, with the dash replaced by a space."""
    found = _LIST.search(text)
    skipped = text.count("\n", 0, found.end()) + 1 if found else 0
    items: list[tuple[int, list[str]]] = []
    dash = 0
    for offset, line in enumerate(split_lines(text)[skipped:], skipped):
        if _ITEM.match(line) and (not items or dash == line.index("-")):
            dash = line.index("-")
            items.append((offset, [line.replace("-", " ", 1)]))
        elif KEY.match(line):
            break
        elif items:
            if line.lstrip().startswith("#") and line.index("#") <= dash:
                line = " " * (dash + 2) + line.lstrip()  # A comment further left would prevent dedenting.
            items[-1][1].append(line)
    return [(offset, "".join(lines)) for offset, lines in items]


def read_header(text: str, line: int) -> Header:
    """Read a header that starts at `line` of its file, or raise Fault."""
    try:
        header = _as_yaml(text, line)
    except Fault as fault:
        if isinstance(fault, LimitExceeded | yaml12.ControlCharacter):
            fault.line += line - 1
            raise
        header = _key_by_key(text, line)
    for key in _PROSE_KEYS:
        # To YAML, "when fixing issue #12" ends in a comment. To ECC and to its author it does not.
        whole = header.written.get(key, "").partition("\n")[0].partition(":")[2].strip()
        if " #" in whole and whole.partition(" #")[0].strip() == header.fields[key]:
            header.fields[key] = whole
            del header.written[key]
            header.notes.append(f"`#` in `{key}` read as text")
    return header


def _as_yaml(text: str, line: int) -> Header:
    fields, key_lines = yaml12.load_in_bulk(text)
    if not isinstance(fields, dict):
        raise Fault(1, "the header is not a set of keys", "write lines of `key: value`")
    lines, starts = split_lines(text), list(key_lines.values())
    pieces = zip(key_lines, [0, *starts[1:]], [*starts[1:], len(lines)], strict=False)
    written = {key: "".join(lines[start:end]) for key, start, end in pieces}
    return Header(fields, written, {key: line + offset for key, offset in key_lines.items()}, [])


def _key_by_key(text: str, line: int) -> Header:
    header, lines = Header({}, {}, {}, []), split_lines(text)
    starts = [number for number, text in enumerate(lines) if KEY.match(text)]
    for number, stray in enumerate(lines[: starts[0] if starts else None]):
        if stray.strip()[:1] not in ("", "#"):
            raise Fault(line + number, "this line is not `key: value`", "give it a key, or remove it")
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        piece = "".join(lines[start:end])
        key = piece.partition(":")[0].strip("\"' \t")
        if key in header.fields:
            header.notes.append(f"`{key}` appears twice, and the one on line {line + start} was taken")
        header.lines[key] = line + start
        header.written.pop(key, None)
        try:
            header.fields[key] = _as_yaml(piece, 0).fields[key]
            header.written[key] = piece
        except (Fault, KeyError) as fault:
            if isinstance(fault, LimitExceeded):
                fault.line += line + start - 1
                raise
            header.fields[key] = _literal(piece)
            header.notes.append(f"`{key}` on line {line + start} is not valid YAML, and was read as text")
    return header


def _literal(piece: str) -> str:
    """Return the value of a `key: value` entry as plain text, without enclosing quotes."""
    first, *rest = piece.partition(":")[2].split("\n")
    text = "\n".join([first, *(line for line in rest if not line.startswith("#"))]).strip()
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    # In `"build" fails with "oops"` the outer quotes belong to the text.
    if quoted and not re.match(rf"{text[0]}[^{text[0]}]*[^\s{text[0]}]{text[0]}\s", text):
        return text[1:-1]
    return text


def rewritten(header: Header, fields: Mapping[str, Any], body: str) -> str:
    """Render a record in which unchanged values keep their comments and their layout."""
    pieces = []
    for key, value in fields.items():
        piece = header.written.get(key, "").rstrip()
        if ("#" in piece or "\n" in piece) and header.fields[key] == value:
            pieces.append(f"{piece}\n")
        else:
            pieces.append(yaml12.dump_entry(key, value))
    return render({}, body).replace("---\n", "---\n" + "".join(pieces), 1)
