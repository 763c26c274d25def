"""Writing daily notes, and expiring them after a week, when their lasting items are proposed as facts.

Writing never drops an item that the user or another machine added.
"""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple, cast

from ecc_git.core import clock, resources
from ecc_git.core.errors import EccError
from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import GLOBAL
from ecc_git.detect.cues.patterns import is_chinese
from ecc_git.kinds.memory.daily import (
    KEPT_DAYS,
    MOST,
    WORDED,
    WORK,
    fitted,
    may_be_shown,
    note_path,
    oldest_day,
    own_text,
)
from ecc_git.kinds.memory.entities import entities_in
from ecc_git.kinds.memory.fact import MEMORY
from ecc_git.kinds.tasks.record import DONE, OPEN, Task, last_active
from ecc_git.model import call as model
from ecc_git.model.wording import WordingRequest, agent_answer
from ecc_git.proposals import inbox
from ecc_git.proposals.intake import spent_marks
from ecc_git.proposals.offers import fact_proposal
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Origin
from ecc_git.records.document import parse, render
from ecc_git.records.markdown import blocks
from ecc_git.store import projects
from ecc_git.store.index.queries import TaskIndex
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.unreviewed import MASK, is_plainly_safe, is_plainly_safe_branch
from ecc_git.upkeep.daily import day_state, wording
from ecc_git.upkeep.daily.day_state import Day, Item, is_history
from ecc_git.upkeep.daily.wording import Material, Parts
from ecc_git.upkeep.rounds import Round, Write

PROMOTED = ("preferences", "facts", "decisions")  # the parts that may become facts
SUBJECT = f"{MEMORY}: write the daily note"
_NO_HISTORY = ("preferences", "facts")
_ENTITIES = 3
_LONGEST_SUBJECT, _LONGEST_PATH = 100, 40
_MOST_WORK = 20  # items of each part that a request lists
_NO_CALL_MADE = ("model-cap", "model-late", "model-not-found")


class _Draft(NamedTuple):
    """All that this machine knows of one day."""

    known: Day
    quoted: list[Item]  # the person's decisions, preferences and facts
    material: Material

    @property
    def needs_wording(self) -> bool:
        has_work = self.material.sessions or any(self.material.facts[name] for name in WORK)
        return bool(has_work) and self.known.worded != self.material.fingerprint


def write_notes(round_: Round, use_model: bool = True, retry: bool = False) -> Iterator[Write]:
    """Bring the notes up to date. Only with `retry` is a call that failed made again for the same days."""
    if not round_.store.settings["memory.daily_notes"]:
        return
    lessons = _lesson_marks(round_.store)
    for workspace in round_.workspaces:
        drafts = _drafts(workspace, lessons)
        if use_model and model.is_on(round_.store.settings):
            _ask_model(round_, workspace, drafts, retry)
        yield from _writes(round_, workspace, drafts)


def wording_requests(workspace: Workspace, day: str | None = None) -> list[WordingRequest]:
    """Return the request for the days whose sentences are missing or out of date, or else for `day`."""
    day_state.from_log(workspace)
    drafts = _drafts(workspace, _lesson_marks(workspace.store))
    due = {d: draft.material for d, draft in drafts.items() if (d == day if day else draft.needs_wording)}
    return [wording.request_for(due)] if due and workspace.store.settings["memory.daily_notes"] else []


def take_answer(workspace: Workspace, answer: JsonObject) -> JsonObject:
    """Commit the sentences of an agent's answer that are plain history, and say which days got any."""
    answer = agent_answer(wording.NAME, answer)
    if not workspace.store.settings["memory.daily_notes"]:
        hint = "Turn them on with `ecc-git config set memory.daily_notes true`."
        raise EccError("notes-off", "Daily notes are turned off, so nothing was saved.", hint)
    round_ = Round(workspace.store, time.monotonic())
    drafts = _drafts(workspace, _lesson_marks(workspace.store))
    days = _take(round_, workspace, drafts, answer)
    commit = round_.commit(list(_writes(round_, workspace, drafts)), SUBJECT)
    return {"worded": days, "commit": commit, "notices": round_.notices}


def _drafts(workspace: Workspace, lessons: set[str]) -> dict[str, _Draft]:
    days, finished = day_state.read(workspace), _finished_tasks(workspace)
    unfinished = _open_tasks(workspace) if days or finished else {}
    drafts = {}
    for day in sorted(day for day in {*days, *finished} if day >= oldest_day()):
        known = days.get(day, Day())
        # An agent or the model may have found a rule where the offline detector saw none.
        sessions = [
            [
                item
                for item in map(Item._make, said)
                if item.part in _NO_HISTORY or lessons.isdisjoint(item.marks)
            ]
            for said in known.sessions.values()
        ]
        items = [item for said in sessions for item in said]
        facts = {name: _safe_work(name, items) for name in WORK}
        facts["tasks"] = list(filter(is_plainly_safe, map(_task_line, finished[day])))
        facts["open_tasks"] = unfinished.get(day, [])
        quoted = [item for item in items if item.part in PROMOTED]
        drafts[day] = _Draft(
            known, quoted, Material(list(filter(None, map(wording.talk_in, sessions))), facts)
        )
    return drafts


def _safe_work(part: str, items: list[Item]) -> list[str]:
    """Return the items that are safe to commit whole: the latest commits first, or else the most frequent."""
    counts = Counter(item.text for item in reversed(items) if item.part == part)
    texts = list(counts) if part == "commits" else [text for text, _ in counts.most_common()]
    if part == "files" and any(len(path) > _LONGEST_PATH for path in texts[: MOST[part]]):
        # Deep paths would fill the note, and a name such as `index.ts` says nothing without its folder.
        texts = list(dict.fromkeys("/".join(path.split("/")[-2:]) for path in texts))
    is_safe = is_plainly_safe_branch if part == "branches" else is_plainly_safe
    shown = (text for text in texts if len(text) <= _LONGEST_SUBJECT and may_be_shown(part, text))
    return list(islice(filter(is_safe, shown), _MOST_WORK))


def _ask_model(round_: Round, workspace: Workspace, drafts: dict[str, _Draft], retry: bool) -> None:
    """Have the days that need it worded in one call. If that fails, they keep the sentences they have."""
    due = {
        day: draft
        for day, draft in drafts.items()
        if draft.needs_wording and (retry or draft.known.asked != draft.material.fingerprint)
    }
    if not due:
        return
    request = wording.request_for({day: draft.material for day, draft in due.items()})
    try:
        answer = request.ask(round_.store, round_.model_deadline)
    except model.ModelUnavailable as error:
        round_.notices.append(f"The daily note was written without the model: {error.message} {error.hint}")
        if error.code not in _NO_CALL_MADE:
            for draft in due.values():
                draft.known.asked = draft.material.fingerprint
            day_state.remember(workspace, {day: draft.known for day, draft in due.items()})
        return
    for draft in due.values():  # a day that the model passed over is not sent again either
        draft.known.worded = draft.material.fingerprint
    _take(round_, workspace, due, answer)


def _take(round_: Round, workspace: Workspace, drafts: dict[str, _Draft], answer: JsonObject) -> list[str]:
    """Save an answer's sentences on this machine at once, so that a failed commit does not lose them."""
    worded, notices = wording.read_answer(answer, {day: draft.material for day, draft in drafts.items()})
    round_.notices += notices
    for day, parts in worded.items():
        drafts[day].known.model, drafts[day].known.worded = parts, drafts[day].material.fingerprint
    if drafts:
        day_state.remember(workspace, {day: draft.known for day, draft in drafts.items()})
    return sorted(worded)


def _writes(round_: Round, workspace: Workspace, drafts: dict[str, _Draft]) -> Iterator[Write]:
    written: dict[str, Day | None] = {}
    for day, draft in drafts.items():
        parts = _parts(draft)
        basis = digest(json.dumps([parts, draft.quoted]))
        if basis != draft.known.basis and round_.may_change(note_path(workspace.project.id, day)):
            yield partial(_write, workspace, day, draft.known, parts, draft.quoted)
            draft.known.basis = basis
            written[day] = draft.known
    if written:
        round_.afterwards.append(partial(day_state.remember, workspace, written))


def _parts(draft: _Draft) -> Parts:
    parts: Parts = {name: [] for name in MOST} | draft.material.facts
    for item in draft.quoted:
        if MASK not in item.sentence and is_plainly_safe(item.text):
            parts[item.part].append(item.text)
    parts |= {name: draft.known.model.get(name, []) for name in WORDED}
    if parts["done"] and not draft.needs_wording:  # the sentences say it better
        parts |= {"commits": [], "files": []}
    return parts


def _write(
    workspace: Workspace, day: str, known: Day, parts: Parts, items: list[Item], transaction: Transaction
) -> None:
    path = note_path(workspace.project.id, day)
    exists = transaction.file(path) is not None
    if exists and not workspace.index.at(path):
        return  # broken by hand, which `status` reports
    blank = render({"id": day}, resources.template("daily.md"))
    document = transaction.document(path) if exists else parse(blank)
    ours, present = set(known.written), {item for name in MOST for item in document.strings(name)}
    known.removed = sorted({*known.removed, *(ours - present)})
    others = {name: [item for item in document.strings(name) if item not in ours] for name in MOST}
    wanted = {name: others[name] + [i for i in parts[name] if i not in known.removed] for name in MOST}
    texts = [text for name in MOST if name not in ("branches", "files") for text in wanted[name]]
    language = "zh" if 2 * sum(map(is_chinese, texts)) > len(texts) else "en"
    fits = fitted(wanted, language, own_text(document))
    kept = {name: list(dict.fromkeys(others[name] + fits[name])) for name in MOST}
    known.written = [item for name in MOST for item in kept[name] if item not in others[name]]
    lasting = (item for item in items if item.part in PROMOTED and item.text in kept[item.part])
    marks = {_mark_prefix(item.text) + mark for item in lasting for mark in item.marks}
    fields = kept | {"marks": sorted({*marks, *document.strings("marks")})}
    if exists or any(kept.values()):
        if workspace.project.id != GLOBAL:
            projects.describe(transaction, workspace.project)
        changes = {name: value or None for name, value in fields.items()}
        transaction.write(path, document.with_fields({"language": language, **changes}).text)


def _finished_tasks(workspace: Workspace) -> dict[str, list[Task]]:
    since = clock.stamp(clock.now() - (KEPT_DAYS + 1) * clock.DAY)
    by_day = defaultdict(list)
    for row in TaskIndex(workspace.index, [workspace.project.id]).ended_since(DONE, since):
        if ended := clock.parse(row.data["ended"]):
            by_day[clock.local_date(ended)].append(row.data)
    return by_day


def _open_tasks(workspace: Workspace) -> dict[str, list[str]]:
    """Return the goals of the open tasks, by the day on which each was last worked on."""
    by_day = defaultdict(list)
    for row in TaskIndex(workspace.index, [workspace.project.id]).explicit(OPEN):
        if is_history(goal := one_line(row.data["goal"], 70)) and is_plainly_safe(goal):
            by_day[clock.local_date(last_active(row.data))].append(goal)
    return by_day


def _task_line(task: Task) -> str:
    results = [result["text"] for result in task["results"]]
    outcome = task.get("outcome") or "".join(results[-1:])
    steps = [step["name"] for step in task["steps"]]
    texts = [task["goal"], task.get("context", ""), task.get("outcome", ""), *results, *steps]
    counts = Counter(name for text in texts for name in entities_in(text))
    frequent = [name for name, count in counts.most_common(_ENTITIES) if count > 1]
    line = one_line(task["goal"], 70) if is_history(task["goal"]) else task["id"][-8:]
    line += f" → {one_line(outcome, 70).rstrip('.。')}" if outcome and is_history(outcome) else ""
    return cleaned(line + (f" ({', '.join(frequent)})" if frequent else ""))


def _lesson_marks(store: Store) -> set[str]:
    return _known_marks(store, inbox.load(store).values())


def _known_marks(store: Store, proposals: Iterable[Proposal]) -> set[str]:
    """Return the fingerprints of these proposals and of everything that was already applied or rejected."""
    return spent_marks(store).union(*(proposal.marks for proposal in proposals))


def _mark_prefix(text: str) -> str:
    """Return the prefix that ties entries of a note's `marks` to the item with this text."""
    return f"{digest(text, length=4)}:"


def expire_notes(round_: Round) -> Iterator[Write]:
    for workspace in round_.workspaces:
        notes = workspace.index.of_kind("daily", [workspace.project.id])
        days = day_state.read(workspace)
        old = sorted(day for day in {*days, *(row.id for row in notes)} if day < oldest_day())
        expired = [day for day in old if round_.may_change(note_path(workspace.project.id, day))]
        for day in expired:
            round_.offer(_promotions(workspace, day, days.get(day, Day())))
            if workspace.index.at(path := note_path(workspace.project.id, day)):
                yield partial(Transaction.delete, path=path)
        if expired:
            round_.afterwards.append(partial(day_state.remember, workspace, dict.fromkeys(expired)))


def promotions(workspace: Workspace, day: str) -> list[Proposal]:
    """Propose a day's preferences, facts, decisions and free text as facts, unless already proposed."""
    return _promotions(workspace, day, day_state.read(workspace).get(day, Day()))


def _promotions(workspace: Workspace, day: str, known: Day) -> list[Proposal]:
    row = workspace.index.at(note_path(workspace.project.id, day))
    if not row and known.written:  # a person deleted the note
        return []
    left_out = {*known.removed, *known.written}
    marks = {i.text: i.marks for i in known.items if i.part in PROMOTED and i.text not in left_out}
    note = row.data if row else {}
    for text in (text for name in PROMOTED for text in note.get(name, ())):
        prefix = _mark_prefix(text)
        marks[text] = [mark.removeprefix(prefix) for mark in note["marks"] if mark.startswith(prefix)]
    own = pairwise(blocks(note.get("own", "")))
    paragraphs = [inline.content for start, inline in own if start.type == "paragraph_open"]  # list items too
    if not marks and not paragraphs:
        return []
    proposed = _known_marks(workspace.store, inbox.waiting(workspace.store))
    reason, own_origin = f"From the daily note of {day}.", cast(Origin, row.origin if row else "observed")
    return [
        *(fact_proposal(workspace, text, reason) for text in marks if proposed.isdisjoint(marks[text])),
        *(fact_proposal(workspace, text, reason, own_origin) for text in paragraphs),
    ]
