"""Daily notes: gathered from sessions, written, and after a week proposed as facts and removed.

A local file for each project holds, by day: `sessions`, what each one said; `written`, the items that
this machine put into the note; `removed`, those that a person took out; and `basis`, a digest of what
the note was made from. Items of other machines, and a person's own, are never dropped.
"""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ecc_git import clock, files, resources
from ecc_git.learning import inbox, sources
from ecc_git.learning.daily import by_model
from ecc_git.learning.daily.items import Item, core_topics, is_history, items_of
from ecc_git.learning.detect.patterns import is_chinese
from ecc_git.learning.facts import fact_proposal
from ecc_git.learning.proposal import Proposal
from ecc_git.learning.rounds import Round, Write
from ecc_git.learning.sayings import cleaned
from ecc_git.learning.scorer import spent_marks
from ecc_git.learning.sessions import Session
from ecc_git.locations import GLOBAL
from ecc_git.locks import Lock
from ecc_git.memory.daily import KEPT_DAYS, note_path, oldest_day, own_text
from ecc_git.memory.daily_text import HISTORY, MOST, fitted
from ecc_git.memory.entities import entities_in
from ecc_git.records.document import parse, render
from ecc_git.sessions import observations, state
from ecc_git.sessions.project import Project
from ecc_git.store import projects
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.tasks.record import DONE, Task
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

_PROMOTED = ("preferences", "facts", "decisions")
_MOST_ITEMS = 200  # of one session in a day
_ENTITIES = 3

Day = dict[str, Any]


def gather(session: Session, since: str = "") -> None:
    """Keep what a session said, which then outlasts its log."""
    if not session.workspace.store.settings["memory.daily_notes"]:
        return
    by_day: dict[str, list[Item]] = defaultdict(list)
    for saying in session.said:
        if saying.message.time and (day := clock.local_date(saying.message.time)) >= since:
            by_day[day] += items_of(saying)
    with _editing(session.workspace) as days:
        for day, items in by_day.items():
            if items:
                days.setdefault(day, {}).setdefault("sessions", {})[session.name] = items[:_MOST_ITEMS]


def gather_observed(workspace: Workspace) -> None:
    """From the week's sessions in the hook's log, ended or not."""
    prompts = observations.entries(workspace.store.root, workspace.project.id, "event", "prompt")
    since = oldest_day()
    for name in dict.fromkeys(e["session"] for e in prompts if clock.local_date(e["time"]) >= since):
        gather(Session(workspace, name), since)


def gather_unobserved(store: Store, wanted: Callable[[Project], bool]) -> None:
    """From the week's transcripts that the hook neither recorded nor was told to leave out."""
    if not store.settings["memory.daily_notes"]:
        return
    modified_since = min(clock.now(), time.time()) - (KEPT_DAYS + 1) * clock.DAY
    for transcript, project in sources.from_history(None, modified_since).sources:
        session = Session(Workspace(store, project), transcript.session, transcript.path)
        if wanted(project) and not session.entries and not state.read(store.root, session.name)["gaps"]:
            gather(session, oldest_day())


def forget_edits(workspace: Workspace, day: str) -> None:
    """Have the next round write this machine's part of a note afresh."""
    with _editing(workspace) as days:
        known = days.get(day, {})
        for key in ("basis", "removed", "asked"):
            known.pop(key, None)
        row = workspace.index.at(note_path(workspace.project.id, day))
        present = {item for name in MOST for item in (row.data[name] if row else ())}
        known["written"] = [item for item in known.get("written", ()) if item in present]


def write_notes(round_: Round) -> Iterator[Write]:
    if not round_.store.settings["memory.daily_notes"]:
        return
    lessons = _lesson_marks(round_.store)
    for workspace in round_.workspaces:
        days, finished = files.read_state(_state_path(workspace)), _finished(workspace)
        for day in sorted({*days, *finished}):
            known = days.get(day, {})
            # An agent or the model may have found a rule where the offline detector saw a topic.
            items = [i for i in _items(known) if i.part not in HISTORY or lessons.isdisjoint(i.marks)]
            basis = digest(json.dumps([items, [task["id"] for task in finished[day]]]))
            if day < oldest_day() or basis == known.get("basis"):
                continue
            if round_.may_change(note_path(workspace.project.id, day)):
                parts = _parts(round_, known, items) | {"tasks": [_task_line(task) for task in finished[day]]}
                yield partial(_write, workspace, day, known, parts, items)
                known["basis"] = basis
                round_.afterwards.append(partial(_remember, workspace, day, known))


def expire_notes(round_: Round) -> Iterator[Write]:
    for workspace in round_.workspaces:
        notes = workspace.index.of_kind("daily", [workspace.project.id])
        gathered = files.read_state(_state_path(workspace))
        for day in sorted(day for day in {*gathered, *(row.id for row in notes)} if day < oldest_day()):
            path = note_path(workspace.project.id, day)
            if round_.may_change(path):
                round_.offer(promotions(workspace, day))
                if workspace.index.at(path):
                    yield partial(Transaction.delete, path=path)
                round_.afterwards.append(partial(_remember, workspace, day, None))


def promotions(workspace: Workspace, day: str) -> list[Proposal | None]:
    """A day's preferences, facts and decisions as facts, but for what has been decided on already."""
    known = files.read_state(_state_path(workspace)).get(day, {})
    marks = {
        item.text: item.marks
        for item in _items(known)
        if item.part in _PROMOTED and item.text not in known.get("removed", ())
    }
    if row := workspace.index.at(note_path(workspace.project.id, day)):
        noted = [text for name in _PROMOTED for text in row.data[name]]
        marks = {text: said for text, said in marks.items() if text not in known.get("written", ())}
        for text in noted:
            marks[text] = [
                mark.partition(":")[2] for mark in row.data["marks"] if mark.startswith(_tag(text))
            ]
    elif known.get("written"):  # a person deleted the note
        return []
    spent, reason = spent_marks(workspace.store), f"From the daily note of {day}."
    return [
        fact_proposal(workspace, text, key=f"daily {workspace.project.id} {text}", reason=reason)
        for text, said in marks.items()
        if spent.isdisjoint(said)
    ]


def _parts(round_: Round, known: Day, items: list[Item]) -> dict[str, list[str]]:
    parts = {name: [item.text for item in items if item.part == name] for name in MOST}
    parts["topics"] = core_topics([item for item in items if item.part == "topics"])
    # The model is shown no rule, so that it cannot reword one into history.
    sentences = [item.sentence for item in items if item.part in HISTORY and is_history(item.sentence)]
    if known.get("asked") != digest(*sentences):
        known["asked"], known["model"] = digest(*sentences), by_model.written(round_, sentences)
    return parts | dict(known["model"])


def _write(
    workspace: Workspace,
    day: str,
    known: Day,
    parts: dict[str, list[str]],
    items: list[Item],
    transaction: Transaction,
) -> None:
    path = note_path(workspace.project.id, day)
    exists = transaction.file(path) is not None
    if exists and not workspace.index.at(path):
        return  # broken by hand, which `status` reports
    document = (
        transaction.document(path) if exists else parse(render({"id": day}, resources.template("daily.md")))
    )
    ours, present = set(known.get("written", ())), {item for name in MOST for item in document.strings(name)}
    known["removed"] = sorted({*known.get("removed", ()), *(ours - present)})
    others = {name: [item for item in document.strings(name) if item not in ours] for name in MOST}
    wanted = {name: others[name] + [i for i in parts[name] if i not in known["removed"]] for name in MOST}
    texts = [text for name in MOST for text in wanted[name]]
    language = "zh" if 2 * sum(map(is_chinese, texts)) > len(texts) else "en"
    fits = fitted(wanted, language, own_text(document))
    kept = {name: list(dict.fromkeys(others[name] + fits[name])) for name in MOST}
    known["written"] = [item for name in MOST for item in kept[name] if item not in others[name]]
    marks = {
        _tag(i.text) + mark
        for i in items
        if i.part in _PROMOTED and i.text in kept[i.part]
        for mark in i.marks
    }
    fields = kept | {"marks": sorted({*marks, *document.strings("marks")})}
    if exists or any(kept.values()):
        if workspace.project.id != GLOBAL:
            projects.describe(transaction, workspace.project)
        changes = {name: value or None for name, value in fields.items()}
        transaction.write(path, document.with_fields({"language": language, **changes}).text)


def _finished(workspace: Workspace) -> dict[str, list[Task]]:
    recent = (
        "kind = 'task' AND scope = ? AND topic = ? AND json_extract(data_json, '$.ended') >= ? ORDER BY id"
    )
    since = clock.stamp(clock.now() - (KEPT_DAYS + 1) * clock.DAY)
    by_day = defaultdict(list)
    for row in workspace.index.where(recent, workspace.project.id, DONE, since):
        if ended := clock.parse(row.data["ended"]):
            by_day[clock.local_date(ended)].append(row.data)
    return by_day


def _task_line(task: Task) -> str:
    results = [result["text"] for result in task["results"]]
    outcome = task.get("outcome") or "".join(results[-1:])
    texts = [
        task["goal"],
        task.get("context", ""),
        task.get("outcome", ""),
        *results,
        *(s["name"] for s in task["steps"]),
    ]
    counts = Counter(name for text in texts for name in entities_in(text))
    frequent = [name for name, count in counts.most_common(_ENTITIES) if count > 1]
    line = one_line(task["goal"], 70) if is_history(task["goal"]) else task["id"][-8:]
    line += f" → {one_line(outcome, 70).rstrip('.。')}" if outcome and is_history(outcome) else ""
    return cleaned(line + (f" ({', '.join(frequent)})" if frequent else ""))


def _lesson_marks(store: Store) -> set[str]:
    return {
        *spent_marks(store),
        *(mark for proposal in inbox.load(store).values() for mark in proposal.marks),
    }


def _items(known: Day) -> list[Item]:
    return [Item(*item) for items in known.get("sessions", {}).values() for item in items]


def _tag(text: str) -> str:
    return f"{digest(text, length=4)}:"


def _remember(workspace: Workspace, day: str, known: Day | None) -> None:
    with _editing(workspace) as days:
        before = days.pop(day, {})
        if known is not None:
            days[day] = known | {"sessions": before.get("sessions", {})}


def _state_path(workspace: Workspace) -> str:
    return str(workspace.store.local("days", f"{workspace.project.id}.json"))


@contextmanager
def _editing(workspace: Workspace) -> Iterator[dict[str, Day]]:
    workspace.store.create()
    with Lock(workspace.store.local("days.lock")):
        days = files.read_state(_state_path(workspace))
        yield days
        files.write_state(_state_path(workspace), days)
