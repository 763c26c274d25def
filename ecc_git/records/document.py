"""Frontmatter Markdown: read it, write it, and change one value while every other byte stays."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from frontmatter.default_handlers import YAMLHandler

from ecc_git.records import yaml12
from ecc_git.records.problems import Fault

BOM = "\ufeff"
_HANDLER = YAMLHandler(fm_boundary=re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.MULTILINE))
_BRACKETED_HINT = re.compile(r"^(argument-hint:[ \t]+)\[[^\r\n]*", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    opening: str  # a byte order mark, if any, and the first fence
    header: str
    closing: str
    body: str
    fields: dict[str, Any]
    spans: dict[str, yaml12.Span]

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
        """Written as `{a: 1, b: 2}`, so that a key has no lines of its own."""
        return bool(re.search(r"\A(?:[\s\ufeff]|#.*\n)*\{", self.header))

    def line_of(self, key: str) -> int:
        return self.spans[key].key[0] + 2 if key in self.spans else 1

    def string(self, key: str) -> str:
        value = self.fields.get(key)
        return "" if value is None else str(value).strip()

    def strings(self, key: str) -> list[str]:
        """A list field. One value stands for a list of one."""
        value = self.fields.get(key) or []
        return [str(item) for item in (value if isinstance(value, list) else [value])]

    def offset(self, position: yaml12.Position) -> int:
        line, column = position
        return self._line_starts[line] + column if line < len(self._line_starts) else len(self.header)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\r\n|[\n\r\x85\u2028\u2029]", self.header))]

    def with_body(self, body: str) -> "Document":
        closing = self.closing if self.closing.endswith("\n") or not body else self.closing + self.newline
        return Document(self.opening, self.header, closing, body, self.fields, self.spans)

    def with_fields(self, changes: Mapping[str, Any]) -> "Document":
        """Set each key. None removes it."""
        document = self
        for key, value in changes.items():
            if document.fields.get(key) != value:
                document = parse(self.opening + document._header_with(key, value) + self.closing + self.body)
        return document

    def _header_with(self, key: str, value: Any) -> str:
        if self.is_braced and (value is None or key not in self.spans):
            fields = {k: v for k, v in (self.fields | {key: value}).items() if k != key or v is not None}
            return "".join(f"{yaml12.dump_key(k)}: {yaml12.dump(v)}{self.newline}" for k, v in fields.items())
        return self._without(key) if value is None else self._with(key, value)

    def _with(self, key: str, value: Any) -> str:
        if key not in self.spans:
            indent = " " * next((span.key[1] for span in self.spans.values()), 0)
            return f"{self.header}{indent}{yaml12.dump_key(key)}: {yaml12.dump(value)}{self.newline}"
        span = self.spans[key]
        start, end = self.offset(span.value), self.value_end(span)
        if span.value[0] == span.key[0] and start < end:
            return self.header[:start] + yaml12.dump(value) + self.header[end:]
        return f"{self.header[: self.offset(span.key_end)]}: {yaml12.dump(value)}{self.header[end:]}"

    def _without(self, key: str) -> str:
        span = self.spans[key]
        end = self.header.index("\n", self.value_end(span)) + 1
        return self.header[: self.offset((span.key[0], 0))] + self.header[end:]

    def value_end(self, span: yaml12.Span) -> int:
        end = self.offset(span.value_end)
        while end and self.header[end - 1].isspace():
            end -= 1
        return end


def has_frontmatter(text: str) -> bool:
    return bool(_HANDLER.detect(text.removeprefix(BOM)))


def parse(text: str) -> Document:
    """Raises Fault."""
    if re.match(rf"{BOM}?---[ \t]*\r(?!\n)", text):
        raise Fault(1, "the lines end in a bare CR", "save the file with LF or CRLF line ends")
    if not has_frontmatter(text):
        raise Fault(1, "there is no frontmatter", "start the file with a line of ---")
    try:
        header, body = _HANDLER.split(text.removeprefix(BOM))
    except ValueError:
        raise Fault(1, "the frontmatter is not closed", "end it with a line of ---") from None
    try:
        fields, spans = _load(header)
    except Fault as fault:
        fault.line += 1
        raise
    if not isinstance(fields, dict | None):
        raise Fault(2, "the frontmatter is not a set of keys", "write lines of `key: value`")
    opening = text[: text.index("\n") + 1]
    closing = text[len(opening) + len(header) : len(text) - len(body)]
    return Document(opening, header, closing, body, fields or {}, spans)


def _load(header: str) -> tuple[Any, dict[str, yaml12.Span]]:
    """Hosts take `argument-hint: [a] [b]` as text, and document it so, though it is no YAML."""
    try:
        return yaml12.load(header)
    except Fault:
        if not (hint := _BRACKETED_HINT.search(header)):
            raise
    start, value = hint.end(1), hint[0][len(hint[1]) :].rstrip()
    # A stand-in of the same length keeps every position.
    fields, spans = yaml12.load(header[:start] + "x" * len(value) + header[start + len(value) :])
    if isinstance(fields, dict) and "argument-hint" in fields:
        fields["argument-hint"] = value
    return fields, spans


def render(fields: Mapping[str, Any], body: str = "") -> str:
    """A new record. Keys whose value is None are left out."""
    lines = (f"{yaml12.dump_key(k)}: {yaml12.dump(v)}\n" for k, v in fields.items() if v is not None)
    return f"---\n{''.join(lines)}---\n" + (f"\n{body.rstrip()}\n" if body.strip() else "")
