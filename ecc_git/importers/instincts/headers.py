"""Read an imported header as YAML or, where it is invalid YAML, key by key as ECC does."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ecc_git.records import yaml12
from ecc_git.records.document import render
from ecc_git.records.lines import split_lines
from ecc_git.records.problems import Fault, LimitExceeded

KEY = re.compile(r"""["']?([^\W\d][\w.-]*)["']?[ \t]*:""")
_PROSE_KEYS = ("trigger", "action")


class Header(NamedTuple):
    fields: dict[str, Any]
    written: dict[str, str]  # each key's lines as the author wrote them
    lines: dict[str, int]  # each key's line number in the file
    notes: list[str]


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
