"""Validate files. The same checks apply to our commits, to people's commits and to loose files."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ecc_git.core.settings import FORMAT
from ecc_git.records import schemas
from ecc_git.records.document import Document, parse
from ecc_git.records.kind import MEBIBYTE, Kinds, Place
from ecc_git.records.lines import split_lines
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault, LimitExceeded, Problem
from ecc_git.text.hidden import find_hidden
from ecc_git.text.names import is_legal_id, is_portable
from ecc_git.text.secrets import ALLOW_MARKER, find_secrets, redact

MAX_FILE_BYTES = 16 * MEBIBYTE
LINK_MODE = 0o120000
_MOST_REPORTED = 20
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)


class Inspection(NamedTuple):
    place: Place | None
    document: Document | None  # None unless the file is a valid record
    problems: list[Problem]


def inspect(kinds: Kinds, path: str, data: bytes, mode: int = 0) -> Inspection:
    """Validate a file for its path in a store."""
    if mode == LINK_MODE:
        return Inspection(None, None, [Problem(path, 1, "this is a symbolic link; put the file itself here")])
    place = kinds.locate(path)
    found = inspect_as(place, path, data)
    if not all(map(is_portable, path.split("/"))):
        found.problems.append(Problem(path, 1, "the name is not legal on every system; rename it"))
    if place is None and (owner := kinds.owner_of_folder(path)) and not path.endswith("/.gitkeep"):
        message = f"this path is not that of any {owner.name}, so it is never read; name it <id>.md"
        found.problems.append(Problem(path, 1, message))
    if path == MANIFEST:
        try:
            if not 1 <= read_manifest(data)["format"] <= FORMAT:  # Committing it would lock us out.
                raise Fault(1, "this version does not write that `format`", f"write `format = {FORMAT}`")
        except Fault as fault:
            found.problems.append(Problem(path, fault.line, str(fault)))
    return Inspection(place, None, found.problems) if found.problems else found


def inspect_as(place: Place | None, path: str, data: bytes) -> Inspection:
    """Validate a file as the record that `place` names, or as an ordinary file if that is None."""
    document, faults = None, []
    try:
        text = _decode(place, data)
        faults += list(text_faults(text))
        if place and not _CONFLICT_MARKER.search(text):
            document = parse(text)
            faults += _record_faults(place, document)
    except Fault as fault:
        faults.append(fault)
    problems = sorted({Problem(path, fault.line, redact(str(fault))) for fault in faults})
    return Inspection(place, None if problems else document, problems[:_MOST_REPORTED])


def _decode(place: Place | None, data: bytes) -> str:
    limit = place.kind.max_bytes if place else MAX_FILE_BYTES
    if len(data) > limit:
        raise LimitExceeded(1, f"the file passes the limit of {limit // MEBIBYTE} MiB", "shorten or split it")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        if place:
            line = data.count(b"\n", 0, error.start) + 1
            raise Fault(line, "the text is not UTF-8", "save it as UTF-8") from None
    # A picture or a script in another encoding: its readable parts can still hold a secret.
    return re.sub(rb"[^\n -~]", b" ", data).decode()


def text_faults(text: str) -> Iterator[Fault]:
    """Yield the secrets, hidden characters and conflict markers in a text."""
    secrets, hidden, marker = find_secrets(text), find_hidden(text), _CONFLICT_MARKER.search(text)
    if not (secrets or hidden or marker):
        return
    lines = split_lines(text)
    ends = [found.end() for found in re.finditer("\n", text)]
    allowed = {number for number, line in enumerate(lines, 1) if ALLOW_MARKER in line}
    for start, _, label in secrets:
        if (line := bisect_right(ends, start) + 1) not in allowed:
            fix = f"remove it, or put {ALLOW_MARKER} on the line if it is harmless"
            yield Fault(line, f"this looks like a secret ({label})", fix)
    for offset, code in hidden[:_MOST_REPORTED]:
        yield Fault(bisect_right(ends, offset) + 1, f"hidden character {code}", "remove it")
    if marker:
        line = bisect_right(ends, marker.start()) + 1
        yield Fault(line, "a conflict marker is left", "keep the right text and delete the markers")


def _record_faults(place: Place, document: Document) -> Iterator[Fault]:
    violations = list(schemas.violations(place.kind.name, document.fields))
    for key, what, fix in violations:
        yield Fault(document.line_of(key), what, fix)
    if not is_legal_id(place.id):
        yield Fault(1, "the file name is not a legal id", "use letters, digits, `.`, `_` and `-`")
    if "id" in document.fields and document.string("id") != place.id:
        yield Fault(document.line_of("id"), "`id` differs from the file name", "make them the same")
    if "\\" in document.header:  # an escape in a quoted value can spell what the raw text does not show
        for key, value in document.fields.items():
            if _has_hidden(value) and "\\" in document.header[document.lines_of(key)]:
                yield Fault(document.line_of(key), f"`{key}` holds an escaped hidden character", "remove it")
    if not violations:
        yield from place.kind.check(document, place.id)


def _has_hidden(value: object) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(map(_has_hidden, value))
    return isinstance(value, str) and bool(find_hidden(value))


def clashes(kinds: Kinds, added: Iterable[str], neighbours: Iterable[str]) -> Iterator[Problem]:
    """Yield a problem for each new path whose record id or file name is taken, ignoring case."""

    def identity(path: str) -> tuple[str, ...]:
        place = kinds.locate(path)
        return (place.kind.name, place.scope, place.id.casefold()) if place else (path.casefold(),)

    new = list(added)
    names = {path.rpartition("/")[2].casefold() for path in new}
    alike = (path for path in neighbours if path.rpartition("/")[2].casefold() in names)
    seen = {identity(path): path for path in sorted(set(alike) - set(new))}
    for path in new:
        if (other := seen.setdefault(identity(path), path)) != path:
            yield Problem(path, 1, f"the name is taken by {other}; choose another id")
