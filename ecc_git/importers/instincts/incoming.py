"""Turn a raw record into the fields of an instinct, and tell whether two instincts say the same."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ecc_git.importers.instincts.splitter import EXPORTED_BY, EXPORTER, Header, RawRecord, Splitter
from ecc_git.importers.report import Report
from ecc_git.importers.sources import Source
from ecc_git.kinds.instincts.portable import COUNTS, STAMPS, without_why
from ecc_git.kinds.instincts.record import ACTION_KEYS
from ecc_git.records import markdown
from ecc_git.records.document import Document
from ecc_git.records.problems import Fault, LimitExceeded
from ecc_git.records.validate import text_faults
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id, slug
from ecc_git.text.phrases import one_line

INHERITED = "inherited"  # the `source` that ECC gives every instinct that it imports
_DEFAULT_CONFIDENCE = 0.5
_LEVELS = {"very high": 0.9, "high": 0.85, "medium": 0.5, "moderate": 0.5, "low": 0.3, "very low": 0.3}
_NUMBER = re.compile(r"\+?(\d{1,9}(?:[.,]\d*)?|[.,]\d+) ?(%|/ ?10{1,2})?")
_OUR_KEYS = ("id", "name", "trigger", "confidence", "domain", "action", *STAMPS, "guard")
_BOOKKEEPING = {
    *("id", "imported_id", "confidence", "scope", "project_id", "project_name", "source", "created"),
    *COUNTS.values(),
    *(f"{prefix}{key}" for key in (*STAMPS, "guard") for prefix in ("", "imported_")),
}
_ADDED_BY_PROMOTION = ("promoted_date", "seen_in_projects")


@dataclass
class Incoming:
    """An instinct that has been read from a source and is not yet in the store."""

    source: Source
    piece: RawRecord
    header: Header
    fields: dict[str, Any]
    body: str
    exported: bool  # whether ecc-git exported it, in which case it confirms no stored instinct

    @property
    def id(self) -> str:
        return str(self.fields["id"])

    @property
    def confidence(self) -> float:
        return float(self.fields["confidence"])

    @cached_property
    def fingerprint(self) -> str:
        """Return the hash of what the source says. Keys that are restored later do not change it."""
        return fingerprint(self.fields, self.body)

    @property
    def is_inherited(self) -> bool:
        return self.fields.get("source") == INHERITED

    @property
    def states_confidence(self) -> bool:
        """Tell whether the source gave a confidence. ECC's export leaves out a confidence of 0."""
        return any(key.lower() == "confidence" for key in self.header.fields)

    def repeats(self, document: Document) -> bool:
        """Tell whether this says what a stored instinct says, apart from what ECC drops, adds or respells."""
        mine, stored = _advice_keys(self.fields), _advice_keys(document.fields)
        is_subset = all(stored.get(key) == value for key, value in mine.items())
        return is_subset and _plain_body(self.fields, self.body) == _plain_body(
            document.fields, document.body
        )

    def restore_dropped_keys(self, document: Document) -> None:
        """Take back from the stored instinct the keys that ECC dropped, unless they hold the old action."""
        kept = document.fields.keys() - _BOOKKEEPING - self.fields.keys() - set(ACTION_KEYS)
        self.fields |= {key: value for key, value in document.fields.items() if key in kept}
        self.body = unescape_rules(self.body)

    @property
    def place(self) -> str:
        return f"{self.source.shown}:{self.piece.line}"


def read_instincts(source: Source, report: Report) -> Iterator[Incoming]:
    splitter = Splitter(source.text)
    pieces = list(splitter.pieces())
    if not pieces:
        report.skip(source.shown, "line 1: no instinct was found; start one with `id` and `trigger` keys")
    for note in splitter.notes:
        report.note(source.shown, note)
    for piece in pieces:
        try:
            yield _interpret(source, piece, alone=len(pieces) == 1)
        except Fault as fault:
            report.skip(source.shown, refusal(piece, fault))


def refusal(piece: RawRecord, fault: Fault) -> str:
    """Explain why a record is refused. A secret is reported first, so that no message can repeat it."""
    unsafe = None if isinstance(fault, LimitExceeded) else next(text_faults(piece.text), None)
    line = piece.line + unsafe.line - 1 if unsafe else fault.line
    name = piece.header.fields.get("id") if isinstance(piece.header, Header) else None
    named = f"{name}, " if isinstance(name, str) and is_legal_id(name) else ""
    return f"{named}line {line}: {unsafe or fault}"


def _interpret(source: Source, piece: RawRecord, alone: bool) -> Incoming:
    header = piece.header
    if isinstance(header, Fault):
        raise header
    notes = header.notes
    fields = _with_known_keys(header)
    if not fields.keys() & {"id", "trigger", "confidence"}:
        raise Fault(piece.line, "this record is not an instinct", "give it an `id` and a `trigger`")
    exported = fields.get(EXPORTED_BY) == EXPORTER
    if exported:
        del fields[EXPORTED_BY]
    body = (unescape_rules(piece.body) if exported else piece.body).lstrip("\n").rstrip()
    name = _id(fields, source.stem if alone else "", notes)
    trigger = _trigger(fields, body, name, notes)
    confidence = _confidence(fields.get("confidence"), header.lines.get("confidence", piece.line), notes)
    first = {"id": name, "trigger": trigger, "confidence": confidence}
    if "domain" in fields and not isinstance(fields["domain"], str):
        fields["domain"] = one_line(as_text(fields["domain"], ", ")) or "general"
        notes.append(f"domain read as `{fields['domain']}`")
    _set_stamps_aside(fields, notes)
    body = with_action_section(fields, body)
    return Incoming(source, piece, header, first | fields | first, body, exported)


def _with_known_keys(header: Header) -> dict[str, Any]:
    fields = {}
    for key, value in header.fields.items():
        if key.lower() in _OUR_KEYS and key.lower() not in header.fields:
            header.notes.append(f"`{key}` read as `{key.lower()}`")
            fields[key.lower()] = value
        else:
            fields[key] = value
    return fields


def _id(fields: dict[str, Any], stem: str, notes: list[str]) -> str:
    name = as_text(fields.get("id"), "-")
    for where, other in (
        ("`name`", as_text(fields.get("name"), "-")),
        ("the file name", stem),
        ("the trigger", "" if name else slug(as_text(fields.get("trigger"), " "))),
    ):
        if not name and (name := other):
            notes.append(f"id from {where}")
    if is_legal_id(composed := unicodedata.normalize("NFC", name)):
        return composed
    fields["imported_id"] = name
    legal = distinct_id(name)
    notes.append(f"the id is not a legal file name, and became {legal}")
    return legal


def distinct_id(name: str) -> str:
    """Return a legal id for a name. Its hash keeps the id stable and apart from other records' ids."""
    return f"{slug(name)}-{digest(name, length=6)}"


def _trigger(fields: dict[str, Any], body: str, name: str, notes: list[str]) -> str:
    for key in ("trigger", "triggers", "when", "description", "title"):
        if text := one_line(as_text(fields.get(key), "; ")):
            if key != "trigger" or not isinstance(fields[key], str):
                notes.append(f"trigger made of `{key}`")
            return text
    section = markdown.find_section(body, "Trigger", "When", "When to use")
    text = one_line(markdown.content(body, section)) if section else ""
    notes.append("trigger from the body" if text else "there is no trigger, so the id's words stand for it")
    return text or name.replace("-", " ")


def _confidence(value: Any, line: int, notes: list[str]) -> float:
    """Read a confidence written as a number, a percentage, a score or a word, or raise Fault."""
    if type(value) in (int, float) and 0 <= value <= 1:
        return float(value)
    text = one_line(unicodedata.normalize("NFKC", as_text(value, " ")))
    if not text:
        notes.append(f"there is no confidence, so it is {_DEFAULT_CONFIDENCE}")
        return _DEFAULT_CONFIDENCE
    level = _LEVELS.get(re.sub("[-_]", " ", text.lower()))
    if found := _NUMBER.fullmatch(text):
        number = float(found[1].replace(",", "."))
        if found[2]:
            level = number / (100 if found[2] == "%" else int(found[2][1:]))
        else:  # 8 may be out of ten or out of a hundred, so it is left over 1 and refused
            level = number / 100 if number > 10 else number
    if level is None or level > 1:
        fix = "write a number from 0 to 1, such as 0.7"
        raise Fault(line, f"`{one_line(text, 40)}` is not a confidence", fix)
    notes.append(f"confidence `{text}` read as {round(level, 6):g}")
    return round(level, 6)


def _set_stamps_aside(fields: dict[str, Any], notes: list[str]) -> None:
    """Rename the keys that an imported file may not set, such as its origin, its times and a guard."""
    if fields.pop("imported_from", None):  # ECC writes a path of its machine there
        notes.append("`imported_from` was replaced")
    for key in (*STAMPS, "guard"):
        if key in fields:
            fields[f"imported_{key}"] = fields.pop(key)
            notes.append(f"`{key}` has no effect here, and is kept as `imported_{key}`")


def as_text(value: Any, separator: str) -> str:
    if isinstance(value, dict):
        return separator.join(f"{key}: {as_text(item, ', ')}" for key, item in value.items())
    if isinstance(value, list):
        return separator.join(as_text(item, ", ") for item in value)
    return "" if value is None else str(value).strip()


def with_action_section(fields: Mapping[str, Any], body: str) -> str:
    """Add an `## Action` section made from the action key, because ECC reads the action only there."""
    value = next((fields[key] for key in ACTION_KEYS if fields.get(key)), None)
    if value is None or markdown.find_section(body, "Action"):
        return body
    if body and value is fields.get("description"):
        return body
    text = f"- {as_text(value, chr(10) + '- ')}" if isinstance(value, list | dict) else str(value).strip()
    section = f"## Action\n\n{text}"
    if len(markdown.sections(section)) > 1:  # a comment in a script would read as a heading, and end it
        fence = "~" * (text.count("~") + 3)
        section = f"## Action\n\n{fence}\n{text}\n{fence}"
    return f"{body}\n\n{section}".lstrip("\n")


def escape_rules(body: str) -> str:
    """Put a backslash before each `---` line, where ECC would otherwise start a new record."""
    return re.sub(r"(?m)^([^\S\n]*)(\\*---[^\S\n]*)$", r"\1\\\2", body)


def unescape_rules(body: str) -> str:
    return re.sub(r"(?m)^([^\S\n]*)\\(\\*---[^\S\n]*)$", r"\1\2", body)


def _advice_keys(fields: Mapping[str, Any]) -> dict[str, str]:
    said = {key: one_line(as_text(value, ", ")) for key, value in fields.items() if key not in _BOOKKEEPING}
    said["domain"] = said.get("domain") or "general"
    return {key: text for key, text in said.items() if text and key not in _ADDED_BY_PROMOTION}


def _plain_body(fields: Mapping[str, Any], body: str) -> str:
    return re.sub(r"\\+---", "---", one_line(with_action_section(fields, without_why(body))))


def fingerprint(fields: Mapping[str, Any], body: str) -> str:
    """Hash what an instinct says, in a way that exporting and importing it does not change."""
    said = {key: value for key, value in fields.items() if key not in _BOOKKEEPING and value is not None}
    said["trigger"] = one_line(str(said.get("trigger", "")))
    text = with_action_section(fields, without_why(body))
    return digest(json.dumps(said, sort_keys=True), one_line(text))
