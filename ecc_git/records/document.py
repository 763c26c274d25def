"""Markdown with YAML frontmatter: parse it, render it, and edit one value while every other byte stays."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from frontmatter.default_handlers import YAMLHandler

from ecc_git.records import yaml12
from ecc_git.records.problems import Fault

BOM = "\ufeff"
_HANDLER = YAMLHandler(fm_boundary=re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.MULTILINE))
_BRACKETED_HINT = re.compile(r"^argument-hint:[ \t]+(\[[^\r\n]*?)[ \t]*\r?$", re.MULTILINE)
_Places = TypeVar("_Places")


@dataclass(frozen=True)
class Document:
    """A parsed file. Its four parts add up to the original text exactly."""

    opening: str  # the first fence, with the byte order mark if the file has one
    header: str
    closing: str
    body: str
    fields: dict[str, Any]

    @property
    def text(self) -> str:
        return self.opening + self.header + self.closing + self.body

    @property
    def newline(self) -> str:
        return "\r\n" if self.opening.endswith("\r\n") else "\n"

    @property
    def body_line(self) -> int:
        return self.header.count("\n") + 3

    @property
    def is_braced(self) -> bool:
        """Say whether the header is written as `{a: 1, b: 2}`, where a key has no lines of its own."""
        return bool(re.search(r"\A(?:[\s\ufeff]|#.*\n)*\{", self.header))

    @cached_property
    def spans(self) -> dict[str, yaml12.Span]:
        """Locate each top-level key in the header. Only edits, merges and error messages need this."""
        return _load(self.header, yaml12.load)[1]

    def line_of(self, key: str) -> int:
        return self.spans[key].key.line + 2 if key in self.spans else 1

    def string(self, key: str) -> str:
        value = self.fields.get(key)
        return "" if value is None else str(value).strip()

    def strings(self, key: str) -> list[str]:
        """Return a list field. A single value counts as a list of one."""
        value = self.fields.get(key) or []
        return [str(item) for item in (value if isinstance(value, list) else [value])]

    def lines_of(self, key: str) -> slice:
        """Return the part of the header that holds the whole lines of a key and its value."""
        start = self.spans[key].key
        return slice(start.offset - start.column, self.header.index("\n", self._value_end(key)) + 1)

    def with_body(self, body: str) -> "Document":
        closing = self.closing if self.closing.endswith("\n") or not body else self.closing + self.newline
        return replace(self, closing=closing, body=body)

    def with_fields(self, changes: Mapping[str, Any]) -> "Document":
        """Return a copy with the keys set to new values. A value of None removes its key."""
        changed = {key: value for key, value in changes.items() if self.fields.get(key) != value}
        if not changed:
            return self
        # Locating keys is slow. Values are replaced from the last to the first, so it is needed only once.
        header = self.header
        for key in sorted(self.spans, key=lambda key: -self.spans[key].key.offset):
            if changed.get(key) is not None:
                header = self._value_replaced(header, key, yaml12.dump_edit(changed.pop(key)))
        document = self if header == self.header else self._with_header(header)
        for key, value in changed.items():
            document = self._with_header(document._key_added_or_removed(key, value))
        return document

    def _with_header(self, header: str) -> "Document":
        return parse(self.opening + header + self.closing + self.body)

    def _value_replaced(self, header: str, key: str, rendered: str) -> str:
        span, end = self.spans[key], self._value_end(key)
        if span.value.line == span.key.line and span.value.offset < end:
            return header[: span.value.offset] + rendered + header[end:]
        return f"{header[: span.key_end.offset]}: {rendered}{header[end:]}"

    def _key_added_or_removed(self, key: str, value: Any) -> str:
        header = self.header
        if self.is_braced:
            fields = {k: v for k, v in (self.fields | {key: value}).items() if k != key or v is not None}
            return "".join(yaml12.dump_entry(*field, self.newline) for field in fields.items())
        if value is None:
            lines = self.lines_of(key)
            return header[: lines.start] + header[lines.stop :]
        first = next((header[self.lines_of(other)] for other in self.spans), "")
        indent = first.removesuffix(first.lstrip(" "))
        return f"{header}{indent}{yaml12.dump_key(key)}: {yaml12.dump_edit(value)}{self.newline}"

    def _value_end(self, key: str) -> int:
        return len(self.header[: self.spans[key].value_end.offset].rstrip())


def has_frontmatter(text: str) -> bool:
    return bool(_HANDLER.detect(text.removeprefix(BOM)))


def split(text: str) -> tuple[str | None, str]:
    """Return the unparsed header and the body. The header is None unless the text has closed frontmatter."""
    text = text.removeprefix(BOM)
    try:
        return _HANDLER.split(text) if _HANDLER.detect(text) else (None, text)
    except ValueError:
        return None, text


def parse(text: str) -> Document:
    """Parse a file that must have frontmatter, or raise Fault."""
    header, body = split(text)
    if header is None:
        if re.match(rf"{BOM}?---[ \t]*\r(?!\n)", text):
            raise Fault(1, "the lines end in a bare CR", "save the file with LF or CRLF line ends")
        if has_frontmatter(text):
            raise Fault(1, "the frontmatter is not closed", "end it with a line of ---")
        raise Fault(1, "there is no frontmatter", "start the file with a line of ---")
    try:
        fields = _load(header, yaml12.load_in_bulk)[0]
    except Fault as fault:
        fault.line += 1
        raise
    if not isinstance(fields, dict | None):
        raise Fault(2, "the frontmatter is not a set of keys", "write lines of `key: value`")
    opening = text[: text.index("\n") + 1]
    closing = text[len(opening) + len(header) : len(text) - len(body)]
    return Document(opening, header, closing, body, fields or {})


def _load(header: str, load: Callable[[str], tuple[Any, _Places]]) -> tuple[Any, _Places]:
    """Load a header, accepting `argument-hint: [a] [b]`, which is invalid YAML that hosts read as text."""
    try:
        return load(header)
    except Fault:
        if not (hint := _BRACKETED_HINT.search(header)):
            raise
    # A placeholder of the same length keeps every position.
    fields, places = load(header[: hint.start(1)] + "x" * len(hint[1]) + header[hint.end(1) :])
    if isinstance(fields, dict) and "argument-hint" in fields:
        fields["argument-hint"] = hint[1]
    return fields, places


def render(fields: Mapping[str, Any], body: str = "") -> str:
    """Return the text of a new record. Keys whose value is None are left out."""
    lines = (yaml12.dump_entry(key, value) for key, value in fields.items() if value is not None)
    return f"---\n{''.join(lines)}---\n" + (f"\n{body.rstrip()}\n" if body.strip() else "")
