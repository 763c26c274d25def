"""The `memory import` command: import another tool's memory as one commit."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from ecc_git.core import clock, utf8
from ecc_git.core.errors import EccError
from ecc_git.importers import sources
from ecc_git.importers.memory.forgotten import Forgotten
from ecc_git.importers.memory.items import Day, Fact, Item, Task
from ecc_git.importers.memory.readers import read_database, read_text, task_fields
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.daily import MAX_CHARACTERS, note_path, oldest_day
from ecc_git.kinds.memory.fact import MEMORY, id_for
from ecc_git.kinds.memory.storage import Facts, body_text, with_text
from ecc_git.kinds.tasks.storage import write_task
from ecc_git.records.document import render
from ecc_git.records.kind import MEBIBYTE
from ecc_git.records.validate import inspect, text_faults
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import ORIGIN
from ecc_git.store.objects import File
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line

_DATABASES = (".db", ".sqlite", ".sqlite3")
_TEXTS = (".md", ".markdown", ".txt", ".json", ".jsonl", ".ndjson")
_HERMES_HOME = ("memories", "memory", "memory_store.db", "task_contexts")
_BESIDE = ("MEMORY.md", "USER.md")  # A workspace keeps these beside its folder of daily notes.
_HERMES_TERMS = ("long-term", "short-term")


def import_memory(workspace: Workspace, paths: Sequence[Path], scope: str, dry_run: bool = False) -> Report:
    if missing := next((path for path in paths if not path.exists()), None):
        raise EccError("not-found", f"{missing} does not exist.", "Give a file or a folder.")
    report = Report()
    with begin_import(workspace, scope, dry_run) as transaction:
        MemoryImport(workspace, transaction, scope, report).add_files(paths)
        if (changed := report.added + report.updated) and not dry_run:
            what = f"{counted(len(changed), 'record')} from {paths[0].resolve().name}"
            report.commit = transaction.commit(f"{MEMORY}: import {what}", [(ORIGIN, "imported")])
    return report


def begin_import(workspace: Workspace, scope: str, dry_run: bool) -> AbstractContextManager[Transaction]:
    """Begin a save. A dry run gets a scratch transaction, which does not lock the store."""
    return nullcontext(Transaction(workspace.store)) if dry_run else workspace.transaction(scope)


def _files(path: Path, report: Report) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif any((path / name).is_dir() for name in _HERMES_HOME):
        # The rest of a tool's home is settings, sessions and skills.
        for part in (path / name for name in (*_BESIDE, *_HERMES_HOME) if (path / name).exists()):
            yield from _files(part, report)
        report.note(path, f"only {', '.join((*_BESIDE, *_HERMES_HOME))} were looked for")
    else:
        for file in sources.files_under(path, report):
            if file.suffix.lower() in _DATABASES + _TEXTS:
                yield file
            else:
                report.skip(file, "the file is in no known format")


def _folders(file: Path, root: Path) -> tuple[str, ...]:
    """Return the folders that sort a file within the memory that is being imported."""
    folders = file.relative_to(root).parts[:-1]
    homes = [position for position, name in enumerate(folders, 1) if name in (*_HERMES_HOME, *_HERMES_TERMS)]
    return folders[max(homes, default=0) :]


def _items(path: Path, root: Path, report: Report) -> Iterator[Item]:
    if path.suffix.lower() in _DATABASES:
        yield from read_database(path, report)
    elif source := sources.read_file(path, report):
        text = sources.without_excess(source.text, ("\n", "{", '",'))
        yield from read_text(path, text, report, _folders(path, root))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def _is_of_first_release(row: Row) -> bool:
    return row.origin == "imported" and "order" not in row.data


class MemoryImport:
    """Write facts, daily notes and tasks to a transaction, skipping those that the store holds."""

    def __init__(self, workspace: Workspace, transaction: Transaction, scope: str, report: Report) -> None:
        self.workspace = workspace
        self.transaction = transaction
        self.scope = scope
        self.report = report
        self.facts = Facts(workspace, scope)
        self.forgotten = Forgotten(workspace.store, self.facts.scopes)
        self.written: set[str] = set()
        self.latest: dict[str, str] = {}  # by the id of each incoming fact, the last date that it is given
        self.taken: dict[str, str] = {}  # by the id of each completed record, the id of its new text
        self.absorbed: dict[Row, str] = {}  # with the source of each
        self.kept_out = 0

    def add_files(self, paths: Sequence[Path]) -> None:
        report = self.report
        found = ((file, path) for path in paths for file in _files(path, report))
        items = [item for file, root in found for item in _items(file, root, report)]
        self._expect(items)
        for item in self.workspace.store.progress(items, "Checking"):
            if isinstance(item, Fact):
                self._add_fact(item)
            elif isinstance(item, Day):
                self._add_day(item)
            else:
                self._add_task(item)
        self._drop_absorbed()
        if not (report.added or report.updated or report.unchanged or self.kept_out):
            hint = 'Give a Markdown list, JSON Lines of {"text": ...}, or a folder of Claude Code or Hermes.'
            raise EccError("nothing-to-import", report.failure("No memory was found."), hint)

    def _expect(self, items: Sequence[Item]) -> None:
        for item in items:
            for fact in item.lines if isinstance(item, Day) else [item] if isinstance(item, Fact) else []:
                name = id_for(fact.text)
                self.latest[name] = max(self.latest.get(name, ""), fact.fields.get("created") or "")

    def _add_fact(self, fact: Fact) -> None:
        if not fact.text.strip():
            self.report.skip(fact.source, "the fact has no text")
        elif len(fact.text) > MEBIBYTE:
            self.report.skip(fact.source, "the fact passes the limit of 1 MiB; shorten or split it")
        elif known := self._stored(fact):
            self._complete(known, fact)
        elif any(self.forgotten.holds(id_for(text), fact.exported) for text in {fact.text, fact.bare}):
            self.kept_out += 1
            self.report.skip(fact.source, "you forgot or replaced this fact; `memory add` saves it again")
        else:
            name, path, text = self.facts.draft(fact.text, origin="imported", **self._fields(fact))
            if name in self.written:
                self.report.note(fact.source, f"this fact repeats {name}")
            else:
                self._put(fact.source, name, path, text)

    def _fields(self, fact: Fact) -> dict[str, Any]:
        return fact.fields | {"created": self.latest.get(id_for(fact.text)) or fact.fields.get("created")}

    def _stored(self, fact: Fact) -> Row | None:
        """Return the record that a fact became before, with or without its subject, even if it was edited."""
        if known := self.facts.saved_as(fact.text):
            return known
        known = self.facts.saved_as(fact.bare) if fact.bare.strip() and fact.bare != fact.text else None
        # One bare text can stand for several facts, such as the same item under two headings.
        holds = self.taken.get(known.id, id_for(known.text)) if known else ""
        return None if holds in self.latest and holds != id_for(fact.text) else known

    def _unedited(self, text: str) -> Row | None:
        """Return the fact that the first release imported with just this text."""
        row = self.facts.duplicate(text) if text.strip() else None
        return row if row and _is_of_first_release(row) else None

    def _complete(self, row: Row, fact: Fact) -> None:
        """Give a fact that was imported before the subject and the date that it lacks."""
        if row.origin != "imported" or row.id in self.taken:
            return self.report.unchanged.append(row.id)
        is_bare = row.text != fact.text and id_for(row.text) == id_for(fact.bare) != id_for(fact.text)
        created = self._fields(fact)["created"]
        # The first release gave a fact the time of its import.
        is_older = created and (clock.parse(created) or 0) + clock.DAY < (row.data["created"] or 0)
        is_misdated = is_older and _is_of_first_release(row)
        if not (is_bare or is_misdated):
            return self.report.unchanged.append(row.id)
        document = self.transaction.document(row.path)
        created = created if is_misdated else document.string("created")
        document = document.with_fields({"created": created or None, "order": self.facts.next_order(created)})
        text = (with_text(document, body_text(fact.text)) if is_bare else document).text
        if problems := inspect(self.workspace.store.kinds, row.path, utf8.encode(text)).problems:
            return self.report.skip(fact.source, problems[0].message)
        self.transaction.write(row.path, text)
        self.taken[row.id] = id_for(fact.text)
        self.report.updated.append(row.id)

    def _put(self, source: str, name: str, path: str, text: str) -> None:
        """Validate and write a record. The transaction skips its own check, which would keep it in memory."""
        file = File(utf8.encode(text))
        if problems := inspect(self.workspace.store.kinds, path, file.data).problems:
            self.report.skip(source, problems[0].message)
        elif self.transaction.file(path):
            self.report.skip(source, f"{path} is there already, and differs")
        else:
            self.transaction.put(path, file, checked=False)
            self.written.add(name)
            self.report.added.append(name)

    def _add_day(self, day: Day) -> None:
        """Write a recent day as a daily note. Older lines, and lines that do not fit, become facts."""
        path = note_path(self.scope, day.date)
        existing = self.transaction.file(path)
        noted = existing.text if existing else ""
        is_open = not existing and day.date >= oldest_day()
        body, rest = "", []
        for fact in day.lines:
            line = f"- {one_line(fact.text)}\n"
            if is_open and len(body + line) <= MAX_CHARACTERS and not any(text_faults(line)):
                body += line
            elif line not in noted and not (fact.bare and f"- {one_line(fact.bare)}\n" in noted):
                rest.append(fact)
        if body:
            self._put(day.source, day.date, path, render({"id": day.date, "origin": "imported"}, body))
        elif existing:
            self.report.unchanged.append(day.date)
        for fact in rest:
            self._add_fact(fact)
        self._find_absorbed(day, rest)
        if rest:
            self.report.note(day.source, f"{counted(len(rest), 'line')} taken as facts, not as a daily note")

    def _find_absorbed(self, day: Day, facts: list[Fact]) -> None:
        """Find the first release's facts, such as a lead-in, that became part of facts of this save."""
        if earlier := list(filter(None, map(self._unedited, day.paragraphs))):
            saved = self.written | set(self.taken.values())
            said = "\n".join(_words(fact.text) for fact in facts if id_for(fact.text) in saved)
            self.absorbed |= {row: day.source for row in earlier if said and _words(row.text) in said}

    def _drop_absorbed(self) -> None:
        for row, source in self.absorbed.items():
            if row.id not in self.taken and row.id not in self.latest:
                self.transaction.delete(row.path)
                self.report.note(source, f"{row.id} is now part of another fact")

    def _add_task(self, task: Task) -> None:
        try:
            fields = task_fields(task.context)
        except ValueError as error:
            return self.report.skip(task.source, str(error))
        if self.workspace.index.find("task", fields["id"], self.facts.scopes):
            return self.report.unchanged.append(fields["id"])
        draft = Transaction(self.workspace.store)
        self._put_draft(task.source, write_task(draft, self.scope, fields), draft)

    def _put_draft(self, source: str, name: str, draft: Transaction) -> None:
        """Copy the files of a scratch transaction, which keeps one invalid record from failing the import."""
        for path, file in draft.changes.items():
            self._put(source, name, path, file.text if file else "")
