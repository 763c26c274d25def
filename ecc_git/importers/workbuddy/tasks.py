"""WorkBuddy's feedback, signals and profiles, joined by task id into the fields of a task."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from ecc_git.importers.memory.items import names_in, stamp_of
from ecc_git.importers.report import Report
from ecc_git.kinds.tasks.record import ARCHIVED, CANCELLED, DONE, RATINGS
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id, slug
from ecc_git.text.phrases import one_line

FOLDERS = ("feedback", "signals", "task_profiles")
_READ = {
    "feedback": "timestamp rating tags note",
    "signals": "task_summary start_time end_time duration_seconds outcome cancelled has_feedback tool_calls",
    "task_profiles": "summary started_at ended_at duration_seconds outcome success tools"
    " template_id template_name",
}
_GOOD_ENDS = ("success", "succeeded", "completed", "complete", "done", "ok")
_BAD_ENDS = ("failed", "failure", "fail", "error", "partial")


@dataclass
class Joined:
    source: str = ""
    seen: dict[str, Any] = field(default_factory=dict)  # its signal, and over that its profile
    feedback: list[dict[str, Any]] = field(default_factory=list)


class Tasks:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.by_id: dict[str, Joined] = defaultdict(Joined)

    def read(self, folder: str, path: Path, text: str) -> None:
        try:
            items = json.loads(text)
        except (ValueError, RecursionError):
            items = None
        if not isinstance(items, list):
            return self.report.skip(str(path), "it is not a JSON array")
        unread: set[str] = set()
        for number, item in enumerate(items, 1):
            source = f"{path}, item {number}"
            if not isinstance(item, dict) or not text_of(item.get("task_id")):
                self.report.skip(source, "it has no task_id")
            elif folder == "feedback" and item.get("rating") not in RATINGS:
                self.report.skip(source, "its rating is not good, bad or neutral")
            else:
                self._join(folder, source, item)
                unread |= {key for key, value in item.items() if value} - {"task_id", *_READ[folder].split()}
        if unread:
            self.report.note(str(path), f"left behind: {', '.join(sorted(unread))}")

    def _join(self, folder: str, source: str, item: dict[str, Any]) -> None:
        task = self.by_id[text_of(item["task_id"])]
        task.source = source
        if folder != "feedback":
            task.seen |= {key: value for key, value in item.items() if value not in (None, "", [])}
            return
        tags, time = names_in(item.get("tags")), local_stamp(item.get("timestamp"))
        given = {"rating": item["rating"], "tags": tags, "note": text_of(item.get("note")), "time": time}
        task.feedback.append({key: value for key, value in given.items() if value})


def task_id(name: str) -> str:
    return f"wb-{name}" if is_legal_id(f"wb-{name}") and name == name.lower() else f"wb-{digest(name)}"


def task_fields(name: str, task: Joined, report: Report) -> dict[str, Any]:
    """Raises ValueError for a task that cannot be placed in time."""
    seen = task.seen
    ended = local_stamp(seen.get("ended_at") or seen.get("end_time"))
    rated = min((one["time"] for one in task.feedback if "time" in one), default=None)
    if not (started := local_stamp(seen.get("started_at") or seen.get("start_time")) or ended or rated):
        raise ValueError("it has no readable time")
    status, failed = _end(seen)
    if not seen:
        report.note(task.source, "only feedback names this task, so it has no summary or figures")
    elif status == ARCHIVED:
        outcome = text_of(seen.get("outcome")) or "none"
        report.note(task.source, f"its outcome, {outcome}, is read as unfinished")
    seconds = seen.get("duration_seconds", -1)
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
    """WorkBuddy writes local time, with no zone."""
    try:
        moment = datetime.fromisoformat(str(value)).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    return stamp_of(moment)


def text_of(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(text_of, value)))
    return str(value).strip() if isinstance(value, str | int | float) else ""
