"""Starting, updating, ending and rating the tasks of a project."""

from collections.abc import Callable, Sequence
from typing import Any

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.tasks import record
from ecc_git.kinds.tasks.record import OPEN, STATUSES, STEP_STATUSES, TASK_PREFIX, Task, keyed
from ecc_git.kinds.tasks.runs import Run
from ecc_git.kinds.tasks.storage import new_key, task_named, tasks_of, write_task
from ecc_git.records.document import Document
from ecc_git.store.index.queries import PROFILE, tasks_updated_at
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import ORIGIN, SESSION
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line
from ecc_git.text.unreviewed import masked

Changes = dict[str, Any]

# A caller gets every field, including those that the file leaves out.
_OPTIONAL = ("started", "updated", "ended", "origin", "session", "context", "outcome")
_DEFAULTS = dict.fromkeys(_OPTIONAL) | {"forced": False}
_INDEX_ONLY = ("brief", "order", "turn", "run")
_LATEST = 50  # how many recent tasks are searched for the session's own


class Board:
    """A project's tasks. Methods act on the task `task_id`, or else on the open task last worked on.

    Nobody reviews what an agent writes here, so its texts are masked. A person's are kept as they are.
    """

    def __init__(
        self, workspace: Workspace, task_id: str | None = None, *, session: str = "", by_agent: bool = False
    ) -> None:
        self.workspace = workspace
        self.task_id = task_id
        self.session = session
        self.origin = "agent" if by_agent or session else "user"
        self.trailers = [(ORIGIN, self.origin), (SESSION, session)]

    def listing(self, status: str | None = None) -> list[Task]:
        if status not in (None, *STATUSES):
            raise EccError("invalid", f"{status} is not a task status.", f"Use {', '.join(STATUSES)}.")
        return [_public_fields(row) for row in tasks_of(self.workspace).explicit(status)]

    def current(self) -> Task | None:
        return _public_fields(row) if (row := self._find()) else None

    def start(
        self,
        goal: str,
        steps: Sequence[str] = (),
        done_when: Sequence[str] = (),
        constraints: Sequence[str] = (),
        context: str = "",
    ) -> Task:
        goal = self._kept(_required(goal, "goal"))
        fields = {
            "goal": goal,
            "origin": self.origin,
            "session": self.session,
            "context": self._kept(context),
            "constraints": list(map(self._kept, _required_each(constraints, "constraint"))),
            "steps": list(map(self._kept, _required_each(steps, "step"))),
            "done_when": list(map(self._kept, _required_each(done_when, "Done When item"))),
        }
        scope = self.workspace.project.id
        with self.workspace.transaction(scope) as transaction:
            task_id = write_task(transaction, scope, fields | self._update_stamp(""))
            commit = transaction.commit(f"{TASK_PREFIX}: start {one_line(goal)}", self.trailers)
        return _public_fields(self.workspace.find(task_id, "task")) | {"commit": commit}

    def step(self, name: str, status: str, note: str = "") -> Task:
        """Set the status of the step with this name or number. An unknown name adds a step."""
        if status not in STEP_STATUSES:
            raise EccError("invalid", f"{status} is not a step status.", f"Use {', '.join(STEP_STATUSES)}.")

        def change(document: Document) -> Changes:
            steps, new = keyed(document, "steps"), {"name": self._kept(_required(name, "step"))}
            key = _item_key(steps, "name", name, new_key("steps", new, document.fields))
            step = steps.get(key, new) | {"status": status}
            return {key: step | ({"note": self._kept(note)} if note.strip() else {})}

        return self._save(f"mark step {one_line(self._kept(name), 40)} {status} in", change)

    def result(self, text: str, step: str = "") -> Task:
        def change(document: Document) -> Changes:
            steps = keyed(document, "steps")
            running = [item["name"] for item in steps.values() if item["status"] == "in_progress"]
            names = [steps[_item_key(steps, "name", step)]["name"]] if step else running
            result = {"text": self._kept(_required(text, "result")), "time": clock.stamp()}
            result |= {"step": names[0]} if len(names) == 1 else {}
            return {new_key("results", result, document.fields): result}

        return self._save("add a result to", change)

    def confirm(self, items: Sequence[str]) -> Task:
        if not items:
            raise EccError("invalid", "No Done When item is named.", "Give the text or the number of each.")
        return self._save("confirm Done When in", lambda document: _confirmed(document, items))

    def finish(self, outcome: str = "", confirm: Sequence[str] = (), force: bool = False) -> Task:
        def change(document: Document) -> Changes:
            confirmed = _confirmed(document, confirm)
            checks = enumerate((keyed(document, "done_when") | confirmed).values(), 1)
            missing = [f"{n}. {item['text']}" for n, item in checks if not item.get("confirmed")]
            if missing and not force:
                hint = "Confirm each with `ecc-git task confirm NUMBER`, or finish with --force."
                raise EccError("not-ready", f"Done When is not confirmed: {'; '.join(missing)}", hint)
            return (
                confirmed | _ending(record.DONE, self._kept(outcome)) | {"forced": True if missing else None}
            )

        return self._save("finish", change)

    def cancel(self, reason: str = "") -> Task:
        return self._save("cancel", lambda document: _ending(record.CANCELLED, self._kept(reason)))

    def _kept(self, text: str) -> str:
        return _as_committed(text, self.origin)

    def _save(self, what: str, change: Callable[[Document], Changes]) -> Task:
        self._row()  # so that a refusal creates no store
        with self.workspace.store.transaction() as transaction:
            row = self._row()
            if row.topic not in (OPEN, record.ARCHIVED):
                hint = "Start another with `ecc-git task start GOAL`."
                raise EccError("ended", f"The task {row.id} is {row.topic}.", hint)
            document = transaction.document(row.path)
            changed = document.with_fields({"status": OPEN, "ended": None} | change(document))
            if changed.text != document.text:
                transaction.write(row.path, changed.with_fields(self._update_stamp(row.id)).text)
            commit = transaction.commit(f"{TASK_PREFIX}: {what} {row.id}", self.trailers)
        return _public_fields(self.workspace.index.at(row.path) or row) | {"commit": commit}

    def _update_stamp(self, task_id: str) -> Changes:
        """Return the fields that mark a task as just updated. `turn` orders updates within one second."""
        same_second = tasks_updated_at(self.workspace.index, clock.stamp(), task_id)
        turns = [row.data["order"][1] for row in same_second]
        return {"updated": clock.stamp(), "turn": max(turns) + 1 if turns else None}

    def _find(self) -> Row | None:
        if self.task_id is None:
            return next(iter(tasks_of(self.workspace).explicit(OPEN, limit=1)), None)
        row = task_named(self.workspace, self.task_id)
        if row.topic == PROFILE:
            hint = f"`ecc-git show {row.id}` prints it, and `ecc-git feedback` rates it."
            raise EccError("ended", f"{row.id} was observed in a session, and has no steps.", hint)
        return row

    def _row(self) -> Row:
        if row := self._find():
            return row
        hint = "Start one with `ecc-git task start GOAL`, or name one of `task list` with --task."
        raise EccError("no-task", "No task is open here.", hint)


def _as_committed(text: str, origin: str) -> str:
    return (masked(text) if origin == "agent" else text).strip()


def _public_fields(row: Row) -> Task:
    task = {key: value for key, value in row.data.items() if key not in _INDEX_ONLY}
    return task | {key: value for key, value in _DEFAULTS.items() if key not in task}


def _ending(status: str, outcome: str) -> Changes:
    return {"status": status, "ended": clock.stamp(), "outcome": outcome.strip() or None}


def _confirmed(document: Document, names: Sequence[str]) -> Changes:
    checks = keyed(document, "done_when")
    keys = [_item_key(checks, "text", name) for name in _required_each(names, "Done When item")]
    return {key: checks[key] | {"confirmed": True} for key in keys}


def _item_key(items: dict[str, dict[str, Any]], label: str, name: str, new: str = "") -> str:
    """Return the key of the item with this text or number. An unknown text gets the key `new`, if given."""
    wanted = one_line(name).casefold()
    numbers = {str(number): key for number, key in enumerate(items, 1)}
    texts = {key: one_line(item[label]).casefold() for key, item in items.items()}
    named = [key for key, text in texts.items() if text == wanted]
    if not named and not wanted.isdecimal():  # An agent repeats the text that it gave, which was masked.
        named = [key for key, text in texts.items() if text == one_line(masked(name)).casefold()]
    if len(named) > 1:
        alike = ", ".join(number for number, key in numbers.items() if key in named)
        raise EccError(
            "ambiguous", f"Several items read {items[named[0]][label]}.", f"Give a number: {alike}."
        )
    if key := named[0] if named else numbers.get(wanted) if wanted.isdecimal() else new:
        return key
    what = "step" if label == "name" else "Done When item"
    known = "; ".join(f"{number}. {items[key][label]}" for number, key in numbers.items())
    raise EccError("not-found", f"The task has no {what} {name}.", f"It has: {known or 'none'}.")


def _required(text: str, what: str) -> str:
    if not text.strip():
        raise EccError("invalid", f"The {what} is empty.", "Give a few words.")
    return text.strip()


def _required_each(texts: Sequence[str], what: str) -> list[str]:
    texts = [texts] if isinstance(texts, str) else texts
    return list(dict.fromkeys(_required(text, what) for text in texts))


def give(
    workspace: Workspace,
    rating: str,
    tags: Sequence[str] = (),
    note: str = "",
    task_id: str | None = None,
    *,
    session: str = "",
    by_agent: bool = False,
) -> dict[str, Any]:
    """Rate a task, replacing its previous rating. Its tags stay unless new tags are given."""
    if rating not in record.RATINGS:
        raise EccError("invalid", f"{rating} is not a rating.", "Use good, bad or neutral.")
    origin = "agent" if by_agent or session else "user"
    labels = list(dict.fromkeys(_tag(_as_committed(tag, origin)) for tag in tags))
    row = _latest(workspace, session) if task_id is None else task_named(workspace, task_id)
    with workspace.store.transaction() as transaction:
        run = _run(workspace.index.at(row.path) or row)
        # A note explains its rating: praise that stayed under a bad one would become an avoid rule.
        note = _as_committed(note, origin) or (run.note if rating == run.rating else "")
        given = {"rating": rating, "tags": labels or list(run.tags), "note": note}
        if list(given.values()) != [run.rating, list(run.tags), run.note]:
            document = transaction.document(row.path)
            item = {key: value for key, value in given.items() if value} | {"time": clock.stamp()}
            changes = dict.fromkeys(keyed(document, "feedback")) | {new_key("feedback", item, {}): item}
            transaction.write(row.path, document.with_fields(changes).text)
        commit = transaction.commit(f"{TASK_PREFIX}: rate {row.id} {rating}", [(ORIGIN, origin)])
    return {"id": row.id, "summary": run.summary, **given, "commit": commit}


def _tag(text: str) -> str:
    tag = one_line(text).casefold()
    if not 0 < len(tag) <= record.LONGEST_TAG:
        hint = "Name the kind of task in a word or two, and put the rest in the note."
        raise EccError("invalid", f"A tag has 1 to {record.LONGEST_TAG} characters.", hint)
    return tag


def _run(row: Row) -> Run:
    return Run(row.id, row.path, row.scope, *row.data["run"])


def _latest(workspace: Workspace, session: str) -> Row:
    """Return the latest task. Inside a session, work observed in other sessions is skipped."""
    rows = tasks_of(workspace).latest(_LATEST)
    if not rows:
        hint = "Do some work with the agent first, or start a task with `ecc-git task start GOAL`."
        raise EccError("no-task", "There is no task to rate here.", hint)
    own = [row for row in rows if session and _run(row).session == session]
    return next(row for row in rows if not own or row in own or row.topic != PROFILE)
