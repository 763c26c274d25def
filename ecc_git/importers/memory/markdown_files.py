"""Read a Markdown file of notes: a list, an index, a topic file, a day's log or our own export."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ecc_git.core import clock
from ecc_git.importers import sources
from ecc_git.importers.instincts.splitter import read_header
from ecc_git.importers.memory import subjects
from ecc_git.importers.memory.categories import category_named
from ecc_git.importers.memory.dates import Dated, date_field, date_in, date_of_note, date_of_value
from ecc_git.importers.memory.exporter import TITLE
from ecc_git.importers.memory.items import Day, Fact, Item
from ecc_git.importers.memory.outline import SHOWN, Above, Note, Outline
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.trust import CATEGORIES
from ecc_git.records import markdown
from ecc_git.records.document import has_frontmatter, split
from ecc_git.records.problems import Fault

_INDEX = "MEMORY.md"
_MARKDOWN = (".md", ".markdown")
_INDEX_LINK = re.compile(r"\[([^\]]*)\]\(([^)]+\.md)\)")
_HERMES_SEPARATOR = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
_EXPORT = re.compile(rf"{TITLE}\s+## (?:{'|'.join(CATEGORIES)})\s*\n")
_YEAR_2001 = 978_307_200  # Archives and builds give files older times, which mean nothing.
_TOPIC_KEYS = {"name", "description", "metadata", "type"}


def read_markdown(path: Path, text: str, report: Report, folders: Sequence[str] = ()) -> Iterator[Item]:
    """Yield a file's notes. `folders` lead to the file from the folder that is being imported."""
    try:
        file = _File(path, text, report, folders)
    except Fault as fault:
        report.skip(f"{path}:{fault.line}", str(fault))
        return
    facts = list(file.facts())
    if facts and file.is_day:
        yield Day(str(path), path.stem, facts, file.paragraphs)
    else:
        yield from facts


class _File:
    def __init__(self, path: Path, text: str, report: Report, folders: Sequence[str]) -> None:
        self.path, self.report, self.folders = path, report, folders
        is_headed = has_frontmatter(text.lstrip())
        header, self.body = split(text.lstrip() if is_headed else text)
        if header is None and is_headed:
            raise Fault(1, "the frontmatter is not closed", "end it with a line of ---")
        fields = read_header(header, 2).fields if header and header.strip() else {}
        self.fields = _lower_keys(fields)
        self.fields |= _lower_keys(_nested(self.fields.get("metadata")))
        self.first_line = text.count("\n") - self.body.count("\n") + 1
        self.is_topic = bool(fields.keys() & _TOPIC_KEYS)
        self.is_export = bool(_EXPORT.match(text))
        is_named_by_day = re.fullmatch(r"\d{4}-\d\d-\d\d", path.stem) and clock.parse(path.stem)
        self.is_day = bool(is_named_by_day) and not self.is_topic
        self.doubts: set[str] = set()
        self.paragraphs: list[str] = []

    def facts(self) -> Iterator[Fact]:
        if _HERMES_SEPARATOR.search(self.body) and not self.is_export:
            return self._entries()
        outline = Outline(self.body, verbatim=self.is_export)
        self.paragraphs = outline.paragraphs
        if self._opens_like_an_entry() and not (outline.has_list or outline.has_sections):
            return self._entries()
        if not (outline.has_list or self.is_topic or self.is_day or self.path.suffix.lower() in _MARKDOWN):
            # In plain text, a line may be a fact or a part of one.
            self.report.skip(self.path, "the file holds no list of facts; start each fact with `- `")
            return iter(())
        return self._notes(outline)

    def _opens_like_an_entry(self) -> bool:
        """Return whether this may be a file of Hermes with one entry, and so without a separator."""
        if self.path.name not in (_INDEX, "USER.md") or self.first_line > 1 or not self.body.strip():
            return False
        blocks = markdown.blocks(self.body)
        return bool(blocks) and blocks[0].type == "paragraph_open" and not _INDEX_LINK.search(self.body)

    def _entries(self) -> Iterator[Fact]:
        category, date = "user-preference" if self.path.name == "USER.md" else None, self._date(None)
        for number, entry in enumerate(filter(str.strip, _HERMES_SEPARATOR.split(self.body)), 1):
            fields = {"category": category, "created": self._stamp(date_of_note(entry.strip()) or date)}
            yield Fact(f"{self.path}, entry {number}", entry, fields)

    def _notes(self, outline: Outline) -> Iterator[Fact]:
        title = subjects.label(re.sub(rf"^{re.escape(self.path.name)}\s*[—–:-]", "", outline.title))
        category = category_named(self._string("type") or self._string("category"))
        category = category or category_named(title) or category_named(self.path.stem)
        names, date = self._names(title), self._date(outline)
        if self.path.name == _INDEX and (project := subjects.without_own_name(title)) != title:
            title = "" if outline.has_sections else project  # The facts' scope names the project.
        title = "" if subjects.is_generic(title) else title
        is_one = self.is_topic or self._opens_like_an_entry()
        whole = (self.body.strip() or self._string("description")) if is_one else ""
        notes = self._chosen(outline)
        if not notes:
            self.report.skip(self.path, "the file holds no notes")
        for note in notes:
            source = f"{self.path}:{self.first_line + note.line}"
            if not self._is_index_line(source, note.text):
                labels = [title, *note.above.labels]
                # A name counts as said only by labels, or by a file's one note: a mention is not a subject.
                said = " ".join([*labels, note.text if len(notes) == 1 else ""])
                labels[:0] = [name for name in names if subjects.adds_to(name, said)]
                if self._needs_description([*names, *labels], note.text, is_alone=len(notes) == 1):
                    labels.insert(len(labels) - len(note.above.labels), self._description())
                fields = {"category": note.above.category or category}
                fields["created"] = self._stamp(note.above.date or date)
                text = subjects.with_subject(labels, note.text)
                yield Fact(source, text, fields, whole or note.whole, self.is_export)

    def _description(self) -> str:
        return subjects.label(self._string("description"))

    def _needs_description(self, labels: list[str], text: str, is_alone: bool) -> bool:
        """Return whether only the description says what a note is about, as for a bare "Safe to wipe"."""
        description, name = self._description(), " ".join(labels)
        if not description or not subjects.adds_to(description, f"{name} {text}"):
            return False
        return (is_alone or subjects.is_generic(name)) and not subjects.mentions(
            text, f"{name} {description}"
        )

    def _chosen(self, outline: Outline) -> list[Note]:
        """Return the notes to import. A file on one topic is cut only where it must be."""
        notes, lines = outline.notes, self.body.split("\n")
        if category_named(self.path.stem) and "---" in lines and not self.is_topic:
            # In Hermes's files, the prose above the rule describes the file.
            rule = lines.index("---")
            notes = [note for note in notes if note.line > rule or note.text not in lines]
        if self.is_topic and not notes and (description := self._string("description")):
            return [Note(0, 0, description, Above(), "")]
        is_prose = not (outline.has_list or self.is_day or self.path.name == _INDEX or notes != outline.notes)
        dates = {note.above.date for note in notes}
        if (self.is_topic or is_prose) and not outline.has_sections and len(dates) == 1:
            titled = markdown.sections(self.body)[0].start if outline.title else 0
            if len(text := "\n".join(lines[titled:]).strip()) <= SHOWN:
                return [Note(notes[0].line, len(lines), text, Above(date=dates.pop()), "")]
        return outline.passages() if self.is_topic else notes

    def _names(self, title: str) -> list[str]:
        """Return what the file is called, by its folders and by the best name that it has."""
        if self.is_export:
            return []
        given = self._string("title") or self._string("name")
        name = subjects.label(given) if " " in given else subjects.name_label(given)
        if subjects.is_generic(name) and subjects.is_generic(title):
            name = _titles_in_index(self.path.parent).get(self.path.name, "")
        stem = subjects.name_label(self.path.stem)
        is_told = name and (given or not subjects.adds_to(stem, name))
        return [*map(subjects.name_label, self.folders), "" if is_told else stem, name]

    def _date(self, outline: Outline | None) -> Dated | None:
        """Return the date of the notes that have none of their own."""
        if (value := date_field(self.fields)) is not None:
            if dated := date_of_value(value):
                return dated
            self.report.note(self.path, f"its date, {str(value)[:40]}, was not understood and is left out")
        if outline and (dated := outline.date or date_in(outline.title)):
            return dated
        if dated := date_in(self.path.stem) or date_in("/".join([*self.folders, self.path.stem])):
            return dated
        changed = self.path.stat().st_mtime
        return Dated(changed, "", "") if _YEAR_2001 < changed < clock.now() - clock.DAY else None

    def _stamp(self, dated: Dated | None) -> str | None:
        if dated and dated.doubt and dated.doubt not in self.doubts:
            self.doubts.add(dated.doubt)
            self.report.note(self.path, dated.warning)
        return clock.stamp(dated.moment) if dated else None

    def _is_index_line(self, source: str, text: str) -> bool:
        link = _INDEX_LINK.match(text.lstrip("*")) if self.path.name == _INDEX else None
        if not link or "://" in link[2]:
            return False
        if not (self.path.parent / link[2]).is_file():
            self.report.skip(source, f"the link points to {link[2]}, which is not there")
        return True

    def _string(self, key: str) -> str:
        return str(self.fields.get(key) or "").strip()


def _lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in fields.items()}


def _nested(value: object) -> dict[str, Any]:
    """Return the keys under `metadata`, which is plain text if one of its lines is not valid YAML."""
    if isinstance(value, str):
        first, _, rest = value.partition("\n")
        with suppress(Fault):
            return read_header(f"{first}\n{textwrap.dedent(rest)}\n", 1).fields
    return value if isinstance(value, dict) else {}


def _titles_in_index(folder: Path) -> dict[str, str]:
    """Return the title that a folder's index gives each file, by the file's name."""
    index = sources.read_file(folder / _INDEX, Report())
    links = _INDEX_LINK.findall(index.text) if index else []
    return {name.removeprefix("./"): subjects.label(text) for text, name in links if not text.endswith(".md")}
