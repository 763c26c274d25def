"""Bringing in another tool's memory, as one commit."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ecc_git.core.errors import EccError
from ecc_git.importers import sources
from ecc_git.importers.memory.database import read_database
from ecc_git.importers.memory.items import Day, Fact, Item, Task
from ecc_git.importers.memory.task_contexts import task_fields
from ecc_git.importers.memory.text_files import read_text
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.daily import MAX_CHARACTERS, note_path, oldest_day
from ecc_git.kinds.memory.fact import MEMORY
from ecc_git.kinds.memory.storage import Facts
from ecc_git.kinds.tasks.storage import write_task
from ecc_git.records.document import render
from ecc_git.records.validate import inspect, text_faults
from ecc_git.store.messages import ORIGIN
from ecc_git.store.objects import File
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line

_DATABASES = (".db", ".sqlite", ".sqlite3")
_TEXTS = (".md", ".markdown", ".txt", ".json", ".jsonl", ".ndjson")
_HERMES_HOME = ("memories", "memory", "memory_store.db", "task_contexts")


def import_memory(workspace: Workspace, paths: Sequence[Path], scope: str, dry_run: bool = False) -> Report:
    if missing := next((path for path in paths if not path.exists()), None):
        raise EccError("not-found", f"{missing} does not exist.", "Give a file or a folder.")
    report = Report()
    if dry_run:
        MemoryImport(workspace, Transaction(workspace.store), scope, report).take(paths)
        return report
    with workspace.transaction(scope) as transaction:
        MemoryImport(workspace, transaction, scope, report).take(paths)
        if report.added:
            subject = (
                f"{MEMORY}: import {counted(len(report.added), 'record')} from {paths[0].resolve().name}"
            )
            report.commit = transaction.commit(subject, [(ORIGIN, "imported")])
    return report


def _files(path: Path, report: Report) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif any((path / name).is_dir() for name in _HERMES_HOME):
        # The rest of a tool's home is settings, sessions and skills.
        for part in (path / name for name in _HERMES_HOME if (path / name).exists()):
            yield from _files(part, report)
        report.note(str(path), f"only {', '.join(_HERMES_HOME)} were looked for")
    else:
        for file in sources.files_under(path, report):
            if file.suffix.lower() in _DATABASES + _TEXTS:
                yield file
            else:
                report.skip(str(file), "it is in no known format")


def _items(path: Path, report: Report) -> Iterator[Item]:
    if path.suffix.lower() in _DATABASES:
        yield from read_database(path, report)
    elif source := sources.read_file(path, report):
        yield from read_text(path, source.text, report)


class MemoryImport:
    def __init__(self, workspace: Workspace, transaction: Transaction, scope: str, report: Report) -> None:
        self.workspace = workspace
        self.transaction = transaction
        self.scope = scope
        self.report = report
        self.facts = Facts(workspace, scope)
        self.written: set[str] = set()

    def take(self, paths: Sequence[Path]) -> None:
        report = self.report
        found = (file for path in paths for file in _files(path, report))
        items = [item for file in found for item in _items(file, report)]
        for item in self.workspace.store.progress(items, "Checking"):
            if isinstance(item, Fact):
                self._fact(item)
            elif isinstance(item, Day):
                self._day(item)
            else:
                self._task(item)
        if not (report.added or report.unchanged):
            reasons = [f"{item['source']}: {item['reason']}" for item in report.skipped[:10]]
            hint = 'Give a Markdown list, JSON Lines of {"text": ...}, or a folder of Claude Code or Hermes.'
            raise EccError("nothing-to-import", "\n".join(["No memory was found.", *reasons]), hint)

    def _fact(self, fact: Fact) -> None:
        if not fact.text.strip():
            self.report.skip(fact.source, "it has no text")
        elif known := self.facts.duplicate(fact.text):
            self.report.unchanged.append(known.id)
        else:
            name, path, text = self.facts.draft(fact.text, origin="imported", **fact.fields)
            if name in self.written:
                self.report.note(fact.source, f"it repeats {name}")
            else:
                self._put(fact.source, name, path, text)

    def _put(self, source: str, name: str, path: str, text: str) -> None:
        """Checked here and not again, so that a large import does not hold every parsed record."""
        file = File(text.encode(errors="replace"))
        if problems := inspect(self.workspace.store.kinds, path, file.data).problems:
            self.report.skip(source, problems[0].message)
        elif self.transaction.file(path):
            self.report.skip(source, f"{path} is there already, and differs")
        else:
            self.transaction.put(path, file, checked=False)
            self.written.add(name)
            self.report.added.append(name)

    def _day(self, day: Day) -> None:
        """A recent day becomes a note. What is older, or finds no room there, becomes facts."""
        path = note_path(self.scope, day.date)
        existing = self.transaction.file(path)
        noted = existing.text if existing else ""
        is_open = not existing and day.date >= oldest_day()
        body, rest = "", []
        for text in day.lines:
            line = f"- {one_line(text)}\n"
            if is_open and len(body + line) <= MAX_CHARACTERS and not any(text_faults(line)):
                body += line
            elif line not in noted:
                rest.append(text)
        if body:
            self._put(day.source, day.date, path, render({"id": day.date, "origin": "imported"}, body))
        elif existing:
            self.report.unchanged.append(day.date)
        for text in rest:
            self._fact(Fact(day.source, text, {"created": f"{day.date}T00:00:00Z"}))
        if rest:
            self.report.note(day.source, f"{counted(len(rest), 'line')} taken as facts, not as a daily note")

    def _task(self, task: Task) -> None:
        try:
            fields = task_fields(task.context)
        except ValueError as error:
            self.report.skip(task.source, str(error))
            return
        if self.workspace.index.find("task", fields["id"], self.facts.scopes):
            self.report.unchanged.append(fields["id"])
            return
        draft = Transaction(self.workspace.store)  # never committed, so one bad task spoils no other
        name = write_task(draft, self.scope, fields)
        for path, file in draft.changes.items():
            self._put(task.source, name, path, file.data.decode() if file else "")
