"""Bringing in WorkBuddy's `.workbuddy/memory/`, as one commit."""

import re
from pathlib import Path
from typing import Any

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.importers import sources
from ecc_git.importers.memory.importing import MemoryImport
from ecc_git.importers.memory.items import Day, names_in
from ecc_git.importers.memory.text_files import read_text
from ecc_git.importers.report import Report
from ecc_git.importers.workbuddy import tasks
from ecc_git.importers.workbuddy.tasks import Joined, local_stamp, text_of
from ecc_git.insights.distill.avoid import avoid_rule
from ecc_git.kinds.instincts.editing import Draft, write_new
from ecc_git.kinds.tasks.playbook import render_playbook
from ecc_git.kinds.tasks.storage import new_key, write_task
from ecc_git.records import yaml12
from ecc_git.records.document import parse
from ecc_git.records.problems import Fault
from ecc_git.records.validate import inspect
from ecc_git.store import history
from ecc_git.store.messages import ORIGIN
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import slug
from ecc_git.text.phrases import one_line

_TRAILER = "WorkBuddy"  # the marks of what came in, so that what was removed since does not come again
_NOTE = r"\d{4}-\d\d-\d\d\.md"
_AVOID_CONFIDENCE = 0.5
_WHY = "Imported from WorkBuddy."


def migrate(workspace: Workspace, path: Path, dry_run: bool = False) -> Report:
    folder, scope, report = _memory_folder(path), workspace.project.id, Report()
    if dry_run and not workspace.store.exists:  # a dry run must not create it
        with workspace.rehearsing() as empty:
            return migrate(empty, path, dry_run)
    if dry_run:
        _Move(workspace, Transaction(workspace.store), scope, report).take_all(folder)
        return report
    with workspace.transaction(scope) as transaction:
        marks = _Move(workspace, transaction, scope, report).take_all(folder)
        if report.added or report.updated:
            lines = [(_TRAILER, " ".join(marks[start : start + 5])) for start in range(0, len(marks), 5)]
            subject = f"{workspace.store.kinds.prefix_for(transaction.changes)}: move in from WorkBuddy"
            report.commit = transaction.commit(subject, [(ORIGIN, "imported"), *lines])
    return report


def _memory_folder(path: Path) -> Path:
    for folder in (path / ".workbuddy" / "memory", path / "memory", path):
        has_parts = any((folder / name).is_dir() for name in (*tasks.FOLDERS, "patterns"))
        if has_parts or any(folder.glob("templates/**/*.yaml")) or any(folder.glob("????-??-??.md")):
            return folder
    hint = "Give the folder `.workbuddy/memory`, or the workspace that holds it."
    raise EccError("not-found", f"{path} holds no memory of WorkBuddy.", hint)


class _Move(MemoryImport):
    def __init__(self, workspace: Workspace, transaction: Transaction, scope: str, report: Report) -> None:
        super().__init__(workspace, transaction, scope, report)
        found = history.changes(workspace.store, f"--grep=^{_TRAILER}: ")
        self.earlier = {mark for one in found for line in one.trailers(_TRAILER) for mark in line.split()}
        self.marks: list[str] = []
        self.tasks = tasks.Tasks(report)

    def take_all(self, folder: Path) -> list[str]:
        for path in sources.files_under(folder, self.report):
            self._file(path, path.relative_to(folder).as_posix())
        for name, task in self.tasks.by_id.items():
            self._joined(name, task)
        return self.marks

    def _file(self, path: Path, inside: str) -> None:
        top = inside.partition("/")[0]
        is_tasks = top in tasks.FOLDERS and path.suffix == ".json"
        is_template = top == "templates" and path.suffix in (".yaml", ".yml")
        if top == "patterns":
            self.report.skip(str(path), "patterns and thresholds are worked out afresh here")
        elif not (is_tasks or is_template or re.fullmatch(_NOTE, inside)) or not path.is_file():
            self.report.skip(str(path), "it is none of the learning files; try `ecc-git memory import`")
        elif source := sources.read_file(path, self.report):
            if is_tasks:
                self.tasks.read(top, path, source.text)
            elif is_template:
                self._yaml(path, source.text)
            else:
                self._note(path, source.text)

    def _mark(self, *parts: str) -> str:
        return digest("workbuddy", self.scope, *parts)

    def _add(self, source: str, name: str, draft: Transaction, marks: list[str]) -> None:
        """From a transaction that is never committed, so that one bad record spoils no other."""
        for path, file in draft.changes.items():
            before = len(self.report.added)
            self._put(source, name, path, file.data.decode() if file else "")
            self.marks += marks if len(self.report.added) > before else []

    def _note(self, path: Path, text: str) -> None:
        for item in read_text(path, text, self.report):
            if not isinstance(item, Day):
                self.report.skip(item.source, "it is not part of a dated note")
            elif new := [line for line in item.lines if self._mark(item.date, line) not in self.earlier]:
                refused = len(self.report.skipped)
                self._day(item._replace(lines=new))
                if len(self.report.skipped) == refused:
                    self.marks += [self._mark(item.date, line) for line in new]
            else:
                self.report.unchanged.append(item.date)

    def _joined(self, name: str, task: Joined) -> None:
        own_id = tasks.task_id(name)
        ratings = {self._mark(name, str(one)): one for one in task.feedback}
        if self._mark("task", name) in self.earlier:
            new = {mark: rating for mark, rating in ratings.items() if mark not in self.earlier}
            return self._rate(task.source, own_id, new)
        try:
            fields = tasks.task_fields(name, task, self.report)
        except ValueError as error:
            return self.report.skip(task.source, str(error))
        draft = Transaction(self.workspace.store)
        write_task(draft, self.scope, fields)
        self._add(task.source, own_id, draft, [self._mark("task", name), *ratings])

    def _rate(self, source: str, name: str, ratings: dict[str, dict[str, Any]]) -> None:
        """Feedback that was given after its task had come in."""
        row = self.workspace.index.find("task", name, self.facts.scopes) if ratings else None
        if not (row and (file := self.transaction.file(row.path))):
            return self.report.unchanged.append(name)
        document = parse(file.data.decode())
        for rating in ratings.values():
            document = document.with_fields({new_key("feedback", rating, document.fields): rating})
        data = document.text.encode(errors="replace")
        if problems := inspect(self.workspace.store.kinds, row.path, data).problems:
            return self.report.skip(source, problems[0].message)
        self.transaction.write(row.path, document.text)
        self.report.updated.append(name)
        self.marks += ratings

    def _yaml(self, path: Path, text: str) -> None:
        try:
            data = _mapping(yaml12.load(text)[0])
        except Fault as fault:
            return self.report.skip(str(path), f"line {fault.line}: {fault}")
        is_rule = data.get("type") == "avoid_rule" or path.parent.name == "failed_patterns"
        template = _mapping(data.get("template"))
        name = slug(path.stem if is_rule else text_of(template.get("name")) or path.stem)
        mark = self._mark("rule" if is_rule else "template", name, text)
        if mark in self.earlier:
            return self.report.unchanged.append(name)
        draft = Transaction(self.workspace.store)
        try:
            unread = self._rule(draft, name, data) if is_rule else self._template(draft, name, template)
        except ValueError as error:
            return self.report.skip(str(path), str(error))
        self._add(str(path), name, draft, [mark])
        if unread:
            self.report.note(str(path), f"left behind: {', '.join(unread)}")

    def _template(self, draft: Transaction, name: str, template: dict[str, Any]) -> list[str]:
        listed, trigger = _mapping(template.get("process")).get("steps"), _mapping(template.get("trigger"))
        steps = [text_of(s.get("action") if isinstance(s, dict) else s) for s in _list(listed)]
        if not steps or not all(steps):
            raise ValueError("it has no template.process.steps, each with an action")
        fields = {
            "id": name,
            "title": one_line(text_of(template.get("name"))) or name,
            "keywords": names_in(trigger.get("keywords")),
            "origin": "imported",
            "created": local_stamp(template.get("created")) or clock.stamp(),
        }
        draft.write(f"{scope_folder(self.scope)}/playbooks/{name}.md", render_playbook(fields, steps, _WHY))
        unread = [f"trigger.{key}" for key in _unread(trigger, "keywords")]
        return _unread(template, "name", "created", "trigger", "process") + unread

    def _rule(self, draft: Transaction, name: str, data: dict[str, Any]) -> list[str]:
        wrong = text_of([data.get("problem"), data.get("avoid_actions")])
        if not (action := avoid_rule(wrong, text_of(data.get("suggested_fix")))):
            raise ValueError("it has no problem, avoid_actions or suggested_fix")
        triggers = _mapping(data.get("triggers"))
        about = ", ".join(dict.fromkeys(names_in(triggers.get("keywords")) + names_in(triggers.get("tags"))))
        if not (about := about or text_of(data.get("source_task"))):
            raise ValueError("it has no triggers or source_task to tell when it applies")
        trigger = f"when the task is about {about}"
        rule = Draft(name, trigger, action, _AVOID_CONFIDENCE, "workflow", "imported", "workbuddy", _WHY)
        write_new(self.workspace, draft, self.scope, rule)
        return _unread(data, "type", "problem", "avoid_actions", "suggested_fix", "triggers")


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _unread(data: dict[str, Any], *read: str) -> list[str]:
    return [str(key) for key, value in data.items() if value and key not in read]
