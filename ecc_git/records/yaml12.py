"""YAML with the scalars of 1.2, within limits, and with the place of every top-level key.

The values are built from the parser's events, so that depth is refused before anything recurses.
"""

import json
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

from ecc_git.records.problems import Fault

MAX_DEPTH = 20
MAX_ALIASED = 100_000  # characters that aliases may repeat
_TOO_DEEP = f"nesting passes the limit of {MAX_DEPTH} levels"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS: dict[str, Any] = {"": None, "~": None}
_WORDS |= dict.fromkeys(("null", "Null", "NULL"))
_WORDS |= {form: form.lower() == "true" for form in ("true", "True", "TRUE", "false", "False", "FALSE")}
# A leading zero marks a name, such as a hash, and never an octal number.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,17})(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]{1,2})?")
_SIMPLE_LINE = re.compile(r'([a-z_]{1,40}): (?:"([^"\\]*)"|([A-Za-z0-9][A-Za-z0-9_.-]*))')
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_TEXT_KEYS = ("id", "name", "version")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")

Position = tuple[int, int]  # line and column, from 0


class Span(NamedTuple):
    key: Position
    key_end: Position
    value: Position
    value_end: Position


def load(text: str) -> tuple[Any, dict[str, Span]]:
    """Raises Fault, with lines counted from 1."""
    return _simple_lines(text) or _parsed(text)


def _simple_lines(text: str) -> tuple[dict[str, Any], dict[str, Span]] | None:
    """What `_parsed` gives, several times quicker, for the header of nearly every record that we write."""
    *lines, rest = text.split("\n")
    fields: dict[str, Any] = {}
    spans: dict[str, Span] = {}
    for number, line in enumerate(lines):
        if not (found := _SIMPLE_LINE.fullmatch(line)) or not line.isprintable() or found[1] in fields:
            return None
        key, quoted, plain = found.groups()
        fields[key] = quoted if plain is None else plain if _is_name(key) else _typed(plain)
        spans[key] = Span((number, 0), (number, len(key)), (number, len(key) + 2), (number, len(line)))
    return (fields, spans) if fields and not rest else None


def _parsed(text: str) -> tuple[Any, dict[str, Span]]:
    builder = _Builder(yaml.parse(text, Loader=_LOADER))
    try:
        return builder.document(), builder.spans
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "end of stream" in str(error.problem) else error.problem_mark
        line = min((mark.line if mark else 0) + 1, text.rstrip().count("\n") + 1)
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and can meet its own limit first
            raise Fault(line, _TOO_DEEP, "flatten it") from None
        fix = "put quotes around a value that holds a colon or starts with a symbol"
        raise Fault(line, f"the YAML cannot be read ({error.problem})", fix) from None
    except yaml.YAMLError:
        raise Fault(1, "the YAML holds a control character", "remove it") from None


def dump(value: Any) -> str:
    """One line that every YAML reader takes for the same value: strings are always quoted."""
    line = _ENCODER.encode(value)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


@lru_cache(maxsize=256)
def dump_key(key: str) -> str:
    return key if re.fullmatch(r"[^\W\d][\w.-]*", key) else dump(key)


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.spans: dict[str, Span] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0
        self.aliased = 0
        self.end: Position = (0, 0)

    def document(self) -> Any:
        value, seen = None, False
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                if seen:
                    raise _fault(event, "a second YAML document starts here", "keep one")
                value, seen = self.node(event, 0), True
        return value

    def node(self, event: Any, depth: int, as_text: bool = False) -> Any:
        if isinstance(event, yaml.AliasEvent):
            self.end = _position(event.end_mark)
            return self.alias(event)
        before = self.size
        self.size += 1
        if isinstance(event, yaml.ScalarEvent):
            self.size += len(event.value)
            self.end = _position(event.end_mark)
            value = _scalar(event, as_text)
        elif depth >= MAX_DEPTH:
            raise _fault(event, _TOO_DEEP, "flatten it")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.node(item, depth + 1, as_text) for item in self.children(event)]
        else:
            value = self.mapping(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise _fault(event, "an alias has no anchor", "put quotes around a value that starts with *")
        value, size = self.anchors[event.anchor]
        self.size += size
        self.aliased += size
        if self.aliased > MAX_ALIASED:
            raise _fault(event, f"aliases expand past the limit of {MAX_ALIASED:,} characters", "use fewer")
        return value

    def children(self, start: Any) -> Iterator[Any]:
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                if start.flow_style:
                    self.end = _position(event.end_mark)
                return
            yield event

    def mapping(self, start: Any, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self.children(start):
            if not isinstance(event, yaml.ScalarEvent):
                raise _fault(event, "a key is not plain text", "put quotes around a value that starts with {")
            key, first = event.value, next(self.events)
            if key in mapping:
                raise _fault(event, f"the key {key!r} appears twice", "keep one")
            mapping[key] = self.node(first, depth + 1, _is_name(key))
            if depth == 0:
                marks = map(_position, (event.start_mark, event.end_mark, first.start_mark))
                self.spans[key] = Span._make([*marks, self.end])
        return mapping


def _scalar(event: Any, as_text: bool) -> Any:
    text: str = event.value
    return text if event.style or event.tag or (as_text and text) else _typed(text)


def _is_name(key: str) -> bool:
    return key in _TEXT_KEYS or key.endswith(("_id", "_ids"))


def _typed(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if not number:
        return text
    if not any(number.groups()):
        return int(text)
    return float(text) if math.isfinite(float(text)) else text


def _position(mark: Any) -> Position:
    return mark.line, mark.column


def _fault(event: Any, what: str, fix: str) -> Fault:
    return Fault(event.start_mark.line + 1, what, fix)
