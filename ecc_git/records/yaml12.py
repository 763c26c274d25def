"""Read and write YAML 1.2 with ruamel.yaml, within the store's limits.

ruamel.yaml is slow to import and to run, so it is loaded on first use, and `load_in_bulk` tries libyaml
first. Values are built from parser events, so that depth and aliases are limited before anything expands.
"""

import io
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import yaml as libyaml

from ecc_git.records.problems import Fault, LimitExceeded

MAX_DEPTH = 20
MAX_ALIASED = 100_000  # characters that aliases may repeat
_LIBYAML_LOADER = getattr(libyaml, "CSafeLoader", libyaml.SafeLoader)
_CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# This is narrower than YAML's numbers, so that a hash such as 0123 or 12e345 stays text.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,17})(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]{1,2})?")
_JSON = json.JSONEncoder(ensure_ascii=False)
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class ControlCharacter(Fault):
    """The text holds a character that YAML forbids."""


class Position(NamedTuple):
    """A place in a YAML text. All three fields count from 0."""

    line: int
    column: int
    offset: int


class Span(NamedTuple):
    """Where a top-level key and its value start and end."""

    key: Position
    key_end: Position
    value: Position
    value_end: Position


def load(text: str) -> tuple[Any, dict[str, Span]]:
    """Return the value of a YAML text and the span of each top-level key, or raise Fault."""
    tree = _read(text)
    return tree.value, {
        key: Span(*(Position(mark.line, mark.column, mark.index) for mark in marks))
        for key, marks in tree.marks.items()
    }


def load_in_bulk(text: str) -> tuple[Any, dict[str, int]]:
    """Return the same value as `load`, about ten times faster, and the line of each top-level key."""
    # The two parsers disagree about Unicode's line separators, which YAML 1.2 reads as text.
    is_ordinary = text.isascii() or not _UNPRINTABLE.search(text)
    tree = (is_ordinary and _read_with_libyaml(text)) or _read(text)
    return tree.value, {key: marks[0].line for key, marks in tree.marks.items()}


def _read(text: str) -> "_Tree":
    try:
        return _Tree(_ruamel_events(text))
    except Fault:
        # ruamel.yaml refuses a little valid YAML that stores may hold, such as a tab after a colon.
        if tree := _read_with_libyaml(text):
            return tree
        raise


def _read_with_libyaml(text: str) -> "_Tree | None":
    try:
        return _Tree(libyaml.parse(text, _LIBYAML_LOADER))
    except libyaml.YAMLError:
        return None


def _ruamel_events(text: str) -> Iterator[Any]:
    from ruamel.yaml import YAML, error, reader

    try:
        for event in YAML(typ="safe", pure=True).parse(text):
            getattr(event, "value", "").encode()  # An escape can spell half of a surrogate pair.
            yield event
    except error.MarkedYAMLError as failure:
        is_unclosed = "end of stream" in str(failure.problem)
        mark = failure.context_mark if is_unclosed else failure.problem_mark
        line = min(mark.line if mark else 0, text.rstrip().count("\n")) + 1
        fix = "put quotes around a value that holds a colon or starts with a symbol"
        raise Fault(line, f"the YAML cannot be read ({failure.problem})", fix) from None
    except reader.ReaderError as failure:
        line = text.count("\n", 0, failure.position) + 1
        raise ControlCharacter(line, "the YAML holds a control character", "remove it") from None
    except (AssertionError, OverflowError, ValueError):
        raise Fault(1, "the YAML holds an invalid escape or directive", "remove it") from None


def dump_edit(value: Any) -> str:
    """Render a value that is to be spliced into existing YAML: on one line, with every string quoted."""
    from ruamel.yaml import YAML, representer

    class Representer(representer.SafeRepresenter):
        def represent_data(self, data: Any) -> Any:
            if isinstance(data, str):
                return self.represent_scalar("tag:yaml.org,2002:str", str(data), style='"')
            return super().represent_data(data)

        def ignore_aliases(self, data: Any) -> bool:
            return True

    writer, output = YAML(typ="safe", pure=True), io.StringIO()
    writer.Representer, writer.default_flow_style, writer.width = Representer, True, 2**31
    writer.brace_single_entry_mapping_in_flow_sequence = True
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump([value], output)  # A scalar by itself would be followed by an end-of-document marker.
    return output.getvalue().strip()[1:-1]


def dump(value: Any) -> str:
    """Render a value of a new record as JSON, which is valid YAML and is also what ECC's parser reads."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", _JSON.encode(value))


@lru_cache(maxsize=256)
def dump_key(key: str) -> str:
    return key if re.fullmatch(r"[^\W\d][\w.-]*", key) else dump(key)


def dump_entry(key: str, value: Any, newline: str = "\n") -> str:
    return f"{dump_key(key)}: {dump(value)}{newline}"


class _Tree:
    """Build a value from the events of either parser, whose event classes have the same names."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.marks: dict[str, tuple[Any, ...]] = {}  # the parser's marks for each field of a Span
        self.anchors: dict[str, tuple[Any, int]] = {}  # each anchor's value and size
        self.size = self.aliased = 0
        self.last: Any = None  # the latest event that ends a value in the text
        self.value: Any = None
        roots = (event for event in events if hasattr(event, "anchor"))
        for number, root in enumerate(roots):
            if number:
                raise Fault(_line(root), "a second YAML document starts here", "keep one")
            self.value = self.node(root, 0)

    def node(self, event: Any, depth: int, as_text: bool = False) -> Any:
        kind, size_before, self.last = type(event).__name__, self.size, event
        if kind == "AliasEvent":
            return self.alias(event)
        self.size += 1
        if kind == "ScalarEvent":
            self.size += len(event.value)
            is_text = event.style or event.tag or (as_text and event.value)
            value = event.value if is_text else _plain_scalar(event.value)
        elif depth >= MAX_DEPTH:
            raise LimitExceeded(_line(event), f"nesting passes the limit of {MAX_DEPTH} levels", "flatten it")
        elif kind == "SequenceStartEvent":
            value = [self.node(item, depth + 1, as_text) for item in self.children(event)]
        else:
            value = self.mapping(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - size_before
        return value

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            fix = "put quotes around a value that starts with *"
            raise Fault(_line(event), "an alias has no anchor", fix)
        value, size = self.anchors[event.anchor]
        self.size += size
        self.aliased += size
        if self.aliased > MAX_ALIASED:
            what = f"aliases expand past the limit of {MAX_ALIASED:,} characters"
            raise LimitExceeded(_line(event), what, "use fewer")
        return value

    def children(self, start: Any) -> Iterator[Any]:
        while hasattr(event := next(self.events), "anchor"):  # Only the collection's end has no anchor.
            yield event
        if start.flow_style:
            self.last = event

    def mapping(self, start: Any, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self.children(start):
            if type(event).__name__ != "ScalarEvent":
                fix = "put quotes around a value that starts with {"
                raise Fault(_line(event), "a key is not plain text", fix)
            key, first = event.value, next(self.events)
            if key in mapping:
                raise Fault(_line(event), f"the key {key!r} appears twice", "keep one")
            is_identifier = key in ("id", "name", "version") or key.endswith(("_id", "_ids"))
            mapping[key] = self.node(first, depth + 1, as_text=is_identifier)
            if depth == 0:
                self.marks[key] = event.start_mark, event.end_mark, first.start_mark, self.last.end_mark
        return mapping


def _plain_scalar(text: str) -> Any:
    if number := _NUMBER.fullmatch(text):
        return float(text) if any(number.groups()) else int(text)
    return _CONSTANTS.get(text, text)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
