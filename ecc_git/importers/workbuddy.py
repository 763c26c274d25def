"""The `migrate workbuddy` command: import `.workbuddy/memory/` as one commit."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from ecc_git.core import clock, utf8
from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.importers import sources
from ecc_git.importers.memory.dates import stamp_of
from ecc_git.importers.memory.importer import MemoryImport, begin_import
from ecc_git.importers.memory.items import Day, Fact
from ecc_git.importers.memory.readers import json_or_none, names_in, read_text
from ecc_git.importers.report import Marks, Report
from ecc_git.insights.distill.avoid import avoid_rule
from ecc_git.kinds.instincts.editing import Draft, write_new
from ecc_git.kinds.tasks.playbook import render_playbook
from ecc_git.kinds.tasks.record import ARCHIVED, CANCELLED, DONE, RATINGS
from ecc_git.kinds.tasks.storage import new_key, write_task
from ecc_git.records import yaml12
from ecc_git.records.document import parse
from ecc_git.records.problems import Fault
from ecc_git.records.validate import inspect
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id, slug
from ecc_git.text.phrases import one_line

# The folders that hold tasks, and the keys that are read from the items of each.
_USED_KEYS = {
    "feedback": "timestamp rating tags note",
    "signals": "task_summary start_time end_time duration_seconds outcome cancelled has_feedback tool_calls",
    "task_profiles": "summary started_at ended_at duration_seconds outcome success tools"
    " template_id template_name",
}
_GOOD_ENDS = ("success", "succeeded", "completed", "complete", "done", "ok")
_BAD_ENDS = ("failed", "failure", "fail", "error", "partial")
_NOTE = r"\d{4}-\d\d-\d\d\.md"
_AVOID_CONFIDENCE = 0.5
_WHY = "Imported from WorkBuddy."


@dataclass
class TaskHistory:
    """One task's feedback, signals and profile, which WorkBuddy keeps in separate files."""

    source: str = ""
    seen: dict[str, Any] = field(default_factory=dict)  # the task's signal, overlaid with its profile
    feedback: list[dict[str, Any]] = field(default_factory=list)

    def add(self, folder: str, source: str, item: dict[str, Any]) -> None:
        self.source = source
        if folder != "feedback":
            self.seen |= {key: value for key, value in item.items() if value not in (None, "", [])}
            return
        tags, time = names_in(item.get("tags")), local_stamp(item.get("timestamp"))
        given = {"rating": item["rating"], "tags": tags, "note": text_of(item.get("note")), "time": time}
        self.feedback.append({key: value for key, value in given.items() if value})


def task_id(name: str) -> str:
    return f"wb-{name}" if is_legal_id(f"wb-{name}") and name == name.lower() else f"wb-{digest(name)}"


def task_fields(name: str, task: TaskHistory, report: Report) -> dict[str, Any]:
    """Return the fields of a task record. Raise ValueError if the task has no readable time."""
    seen = task.seen
    ended = local_stamp(seen.get("ended_at") or seen.get("end_time"))
    rated = min((one["time"] for one in task.feedback if "time" in one), default=None)
    if not (started := local_stamp(seen.get("started_at") or seen.get("start_time")) or ended or rated):
        raise ValueError("the task has no readable time")
    status, failed = _end(seen)
    if not seen:
        report.note(task.source, "only feedback names this task, so it has no summary or figures")
    elif status == ARCHIVED:
        outcome = text_of(seen.get("outcome")) or "none"
        report.note(task.source, f"its outcome, {outcome}, is read as unfinished")
    seconds = seen.get("duration_seconds", -1)
    if type(seconds) not in (int, float):
        report.note(task.source, f"its duration, {str(seconds)[:40]}, is not a number and is left out")
    template = text_of(seen.get("template_name") or seen.get("template_id"))
    work = {
        "time": started,
        "seconds": seconds if type(seconds) in (int, float) and 0 <= seconds < 1e9 else None,
        "calls": _calls(seen.get("tools") or seen.get("tool_calls")),
        "playbook": slug(template) if template else None,
    }
    return {
        "id": task_id(name),
        "goal": one_line(text_of(seen.get("summary") or seen.get("task_summary")), 500) or name,
        "status": status,
        "origin": "imported",
        "profile": True,
        "failed": failed or None,
        "started": started,
        "updated": ended or started,
        "ended": ended,
        "work": [work] if seen else [],
        "feedback": task.feedback,
    }


def _end(seen: dict[str, Any]) -> tuple[str, bool]:
    """Return the task's status, and whether it failed."""
    outcome, success = text_of(seen.get("outcome")).lower(), seen.get("success")
    if seen.get("cancelled") is True or outcome in ("cancelled", "canceled"):
        return CANCELLED, False
    if isinstance(success, bool):
        return DONE, not success
    if seen and outcome not in _GOOD_ENDS + _BAD_ENDS:
        return ARCHIVED, False
    return DONE, outcome in _BAD_ENDS


def _calls(listed: object) -> dict[str, list[int]]:
    calls: dict[str, list[int]] = {}
    for call in listed if isinstance(listed, list) else ():
        if isinstance(call, dict) and (tool := text_of(call.get("tool"))):
            calls.setdefault(tool, [0, 0])[call.get("success") is False] += 1
    return calls


def local_stamp(value: object) -> str | None:
    """Convert WorkBuddy's local time, which has no zone, to a timestamp."""
    try:
        moment = datetime.fromisoformat(str(value)).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    return stamp_of(moment)


def text_of(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(text_of, value)))
    return str(value).strip() if isinstance(value, str | int | float) else ""


def migrate(workspace: Workspace, path: Path, dry_run: bool = False) -> Report:
    folder, scope, report = _memory_folder(path), workspace.project.id, Report()
    if dry_run and not workspace.store.exists:  # a dry run must not create it
        with workspace.rehearsing() as empty:
            return migrate(empty, path, dry_run)
    with begin_import(workspace, scope, dry_run) as transaction:
        migrator = _Migrator(workspace, transaction, scope, report)
        migrator.add_folder(folder)
        if (report.added or report.updated) and not dry_run:
            subject = f"{workspace.store.kinds.prefix_for(transaction.changes)}: move in from WorkBuddy"
            report.commit = transaction.commit(subject, migrator.marks.trailers())
    return report


def _memory_folder(path: Path) -> Path:
    for folder in (path / ".workbuddy" / "memory", path / "memory", path):
        has_parts = any((folder / name).is_dir() for name in (*_USED_KEYS, "patterns"))
        if has_parts or any(folder.glob("templates/**/*.yaml")) or any(folder.glob("????-??-??.md")):
            return folder
    hint = "Give the folder `.workbuddy/memory`, or the workspace that holds it."
    raise EccError("not-found", f"{path} holds no WorkBuddy memory.", hint)


class _Migrator(MemoryImport):
    """Write WorkBuddy's notes, tasks, templates and rules, except those that were migrated before."""

    def __init__(self, workspace: Workspace, transaction: Transaction, scope: str, report: Report) -> None:
        super().__init__(workspace, transaction, scope, report)
        self.marks = Marks(workspace.store, "WorkBuddy")
        self.tasks: dict[str, TaskHistory] = defaultdict(TaskHistory)

    def add_folder(self, folder: Path) -> None:
        for path in sources.files_under(folder, self.report):
            self._add_file(path, path.relative_to(folder).as_posix())
        self._drop_absorbed()
        for name, task in self.tasks.items():
            self._add_history(name, task)

    def _add_file(self, path: Path, inside: str) -> None:
        top, suffix = inside.partition("/")[0], path.suffix.lower()
        is_tasks = top in _USED_KEYS and suffix == ".json"
        is_template = top == "templates" and suffix in (".yaml", ".yml")
        if top == "patterns":
            self.report.skip(path, "patterns and thresholds are worked out afresh here")
        elif not (is_tasks or is_template or re.fullmatch(_NOTE, inside.lower())) or not path.is_file():
            self.report.skip(path, "this is not a learning file; try `ecc-git memory import`")
        elif source := sources.read_file(path, self.report):
            if is_tasks:
                self._read_tasks(top, path, source.text)
            elif is_template:
                self._add_yaml(path, source.text)
            else:
                self._add_note(path, source.text)

    def _read_tasks(self, folder: str, path: Path, text: str) -> None:
        items = json_or_none(text)
        if not isinstance(items, list):
            return self.report.skip(path, "the file is not a JSON array")
        unread: set[str] = set()
        for number, item in enumerate(items, 1):
            source = f"{path}, item {number}"
            if not isinstance(item, dict) or not (name := text_of(item.get("task_id"))):
                self.report.skip(source, "the item has no task_id")
            elif folder == "feedback" and item.get("rating") not in RATINGS:
                self.report.skip(source, "its rating is not good, bad or neutral")
            else:
                self.tasks[name].add(folder, source, item)
                unread.update(_unread(item, "task_id", *_USED_KEYS[folder].split()))
        if unread:
            self.report.note(path, f"left behind: {', '.join(sorted(unread))}")

    def _mark(self, *parts: str) -> str:
        return digest("workbuddy", self.scope, *parts)

    def _add_marked(self, source: str, name: str, draft: Transaction, marks: list[str]) -> None:
        before = len(self.report.added)
        self._put_draft(source, name, draft)
        if len(self.report.added) > before:
            self.marks.new += marks

    def _add_note(self, path: Path, text: str) -> None:
        items = list(read_text(path, text, self.report))
        self._expect(items)
        for item in items:
            if not isinstance(item, Day):
                self.report.skip(item.source, "this text is not part of a dated note")
                continue
            if new := [line for line in item.lines if self._is_due(item.date, line)]:
                refused = len(self.report.skipped)
                self._add_day(item._replace(lines=new))
                if len(self.report.skipped) == refused:
                    self.marks.new += [self._mark(item.date, line.text) for line in new]
            else:
                self.report.unchanged.append(item.date)

    def _is_due(self, date: str, line: Fact) -> bool:
        """Return whether a line is new, or is stored without its subject. The first release marked it so."""
        if self._mark(date, line.text) in self.marks.earlier:
            return False
        return self._mark(date, line.bare) not in self.marks.earlier or bool(self._unedited(line.bare))

    def _add_history(self, name: str, task: TaskHistory) -> None:
        own_id = task_id(name)
        ratings = {self._mark(name, str(one)): one for one in task.feedback}
        if self._mark("task", name) in self.marks.earlier:
            new = {mark: rating for mark, rating in ratings.items() if mark not in self.marks.earlier}
            return self._add_ratings(task.source, own_id, new)
        try:
            fields = task_fields(name, task, self.report)
        except ValueError as error:
            return self.report.skip(task.source, str(error))
        draft = Transaction(self.workspace.store)
        write_task(draft, self.scope, fields)
        self._add_marked(task.source, own_id, draft, [self._mark("task", name), *ratings])

    def _add_ratings(self, source: str, name: str, ratings: dict[str, dict[str, Any]]) -> None:
        """Add the feedback that was given after its task had been migrated."""
        row = self.workspace.index.find("task", name, self.facts.scopes) if ratings else None
        if not (row and (file := self.transaction.file(row.path))):
            return self.report.unchanged.append(name)
        document = parse(file.text)
        for rating in ratings.values():
            document = document.with_fields({new_key("feedback", rating, document.fields): rating})
        data = utf8.encode(document.text)
        if problems := inspect(self.workspace.store.kinds, row.path, data).problems:
            return self.report.skip(source, problems[0].message)
        self.transaction.write(row.path, document.text)
        self.report.updated.append(name)
        self.marks.new += ratings

    def _add_yaml(self, path: Path, text: str) -> None:
        try:
            data = _mapping(yaml12.load(text)[0])
        except Fault as fault:
            return self.report.skip(path, f"line {fault.line}: {fault}")
        is_rule = data.get("type") == "avoid_rule" or path.parent.name == "failed_patterns"
        template = _mapping(data.get("template"))
        name = slug(path.stem if is_rule else text_of(template.get("name")) or path.stem)
        mark = self._mark("rule" if is_rule else "template", name, text)
        if mark in self.marks.earlier:
            return self.report.unchanged.append(name)
        draft = Transaction(self.workspace.store)
        try:
            if is_rule:
                unread = self._write_rule(draft, name, data)
            else:
                unread = self._write_playbook(draft, name, template)
        except ValueError as error:
            return self.report.skip(path, str(error))
        self._add_marked(str(path), name, draft, [mark])
        if unread:
            self.report.note(path, f"left behind: {', '.join(unread)}")

    def _write_playbook(self, draft: Transaction, name: str, template: dict[str, Any]) -> list[str]:
        """Write a template as a playbook, and return the keys that were not used."""
        listed, trigger = _mapping(template.get("process")).get("steps"), _mapping(template.get("trigger"))
        listed = listed if isinstance(listed, list) else []
        steps = [text_of(step.get("action") if isinstance(step, dict) else step) for step in listed]
        if not steps or not all(steps):
            raise ValueError("the file has no template.process.steps, each with an action")
        fields = {
            "id": name,
            "title": one_line(text_of(template.get("name"))) or name,
            "keywords": names_in(trigger.get("keywords")),
            "origin": "imported",
            "created": local_stamp(template.get("created")) or clock.stamp(),
        }
        draft.write(f"{scope_folder(self.scope)}/playbooks/{name}.md", render_playbook(fields, steps, _WHY))
        unread = [f"trigger.{key}" for key in _unread(trigger, "keywords")]
        dated = ["created"] if local_stamp(template.get("created")) else []
        return _unread(template, "name", "trigger", "process", *dated) + unread

    def _write_rule(self, draft: Transaction, name: str, data: dict[str, Any]) -> list[str]:
        """Write a failure pattern as an instinct, and return the keys that were not used."""
        wrong = text_of([data.get("problem"), data.get("avoid_actions")])
        if not (action := avoid_rule(wrong, text_of(data.get("suggested_fix")))):
            raise ValueError("the rule has no problem, avoid_actions or suggested_fix")
        triggers = _mapping(data.get("triggers"))
        about = ", ".join(dict.fromkeys(names_in(triggers.get("keywords")) + names_in(triggers.get("tags"))))
        if not (about := about or text_of(data.get("source_task"))):
            raise ValueError("the rule has no triggers or source_task to tell when it applies")
        trigger = f"when the task is about {about}"
        rule = Draft(name, trigger, action, _AVOID_CONFIDENCE, "workflow", "imported", "workbuddy", _WHY)
        write_new(self.workspace, draft, self.scope, rule)
        return _unread(data, "type", "problem", "avoid_actions", "suggested_fix", "triggers")


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _unread(data: dict[str, Any], *read: str) -> list[str]:
    return [str(key) for key, value in data.items() if value and key not in read]
