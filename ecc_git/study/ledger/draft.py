"""A ledger in memory. A `View` answers questions about it, and a `Draft` also edits it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypedDict

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.records.problems import Invalid, Problem
from ecc_git.study import checks, journal, ledger, markup, states
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.progress import verdict_of
from ecc_git.study.markup import Row, as_text
from ecc_git.study.markup.edit import Edit
from ecc_git.study.references import step_in, step_of
from ecc_git.study.vocabulary import TRACED

NO_NODE = "NODE-pending"
FINAL_STEPS = ("done", "skipped", "stale")
FINAL_NODES = ("traced", "verified", "deferred", "skipped", "stale")
UNSETTLED = ("open", "answered", "retest-due")
PENDING = "pending"  # the result of a review that has not happened
_STAMPED = ("updated_at", "last_transaction_id", "last_question_id")
_MOST_LISTED = 12


class Place(NamedTuple):
    step: str
    node: str

    def __str__(self) -> str:
        return self.step if self.node == NO_NODE else f"{self.step} / {self.node}"


class NextAction(TypedDict):
    command: str  # what follows `ecc-git study`
    why: str


class View:
    """A read-only ledger: the current place, what is left to teach, and the next action."""

    def __init__(self, log: str, qa: str) -> None:
        self.log, self.qa = markup.read(log, words.LOG), markup.read(qa, words.QA)
        self.front = Row(self.log.front)
        self._rows: dict[str, list[Row]] = {}

    @property
    def is_current_schema(self) -> bool:
        return self.log.is_current and self.qa.is_current

    @property
    def state(self) -> str:
        return self.front["interaction_state"].upper()

    @property
    def place(self) -> Place:
        step, micro_step = self.front["current_step"], self.front["current_micro_step"]
        return Place(self.step_of(step) or self.step_of(micro_step) or step, self.front["current_node_id"])

    def say(self, english: str, chinese: str) -> str:
        return words.Term(chinese, english).of(self.log.language)

    def rows(self, table: str) -> list[Row]:
        """Return the rows of a LOG table as copies, which a draft may change."""
        if table not in self._rows:
            self._rows[table] = [Row(row, status=row["status"].lower()) for row in self.log.rows(table)]
        return self._rows[table]

    def row(self, table: str, row_id: str) -> Row | None:
        return next((row for row in self.rows(table) if row["id"] == row_id), None)

    def having(self, table: str, *statuses: str) -> list[Row]:
        return [row for row in self.rows(table) if row["status"] in statuses]

    def step_of(self, micro_step: str) -> str:
        return step_of(micro_step, tuple(step["id"] for step in self.rows("steps")))

    def nodes_left(self, step: str) -> list[Row]:
        left = (node for node in self.rows("nodes") if node["status"] not in FINAL_NODES)
        own = (node for node in left if self.step_of(node["micro_step"]) == step)
        return sorted(own, key=lambda node: int(node["order"]) if node["order"].isdecimal() else 0)

    def places_left(self) -> list[Place]:
        """Return the places still to teach, in order. A Step without nodes is one place."""
        places = []
        for step in sorted(self.rows("steps"), key=_step_order):
            nodes = [Place(step["id"], node["id"]) for node in self.nodes_left(step["id"])]
            places += nodes or [Place(step["id"], NO_NODE)] * (step["status"] not in FINAL_STEPS)
        return places

    def is_unfinished(self) -> bool:
        """Return whether the current place still needs `study done`."""
        node, step = self.row("nodes", self.place.node), self.row("steps", self.place.step)
        if node and node["status"] not in FINAL_NODES:
            return True
        return step is not None and step["status"] not in FINAL_STEPS and not self.nodes_left(step["id"])

    def card_at(self, place: Place) -> Row | None:
        full = (card for card in self.rows("cards") if card["id"].startswith("K-"))  # 4.0 had only rows
        cards = [card for card in full if place.step in (card["step"], self.step_of(card["step"]))]
        node = self.row("nodes", place.node)
        if node and node["status"] not in FINAL_NODES:
            cards = [card for card in cards if card["node"] == place.node]
        return cards[-1] if cards else None

    def due_reviews(self) -> list[Row]:
        pending = (row for row in self.rows("reviews") if is_pending(row))
        return [row for row in pending if row["due"][:10] <= today()]

    def action(self, command: str, english: str, chinese: str) -> NextAction:
        return NextAction(command=command, why=self.say(english, chinese))

    def _unanswered_quiz(self) -> list[Row]:
        """Return the quiz here that the learner could not answer, if they have shown no mastery since."""
        if self.state != states.PAUSED or not self.is_unfinished():
            return []
        if (card := self.card_at(self.place)) and self.row("mastery", card["id"]):
            return []
        here, written = str(self.place), {block.id: block.fields["verdict"] for block in self.qa.blocks("Q")}
        asked = [row for row in self.rows("questions") if row["where"] == here]
        verdicts = [verdict_of(written.get(row["id"], "")) for row in asked]
        missed = [row for row, verdict in zip(asked, verdicts, strict=True) if verdict == "insufficient"]
        return [] if "correct" in verdicts else [row for row in missed if row["status"] == "closed"]

    def next_action(self) -> NextAction:
        if not self.is_current_schema:
            return self.action("migrate", "The ledger has an older schema.", "台账的格式版本较旧，需要迁移。")
        due = self.having("questions", "retest-due") or self._unanswered_quiz()
        if due and self.state in (states.PAUSED, states.FINAL_QUESTIONS):
            name = due[-1]["id"]  # passing the latest retest closes the ones that led to it
            return self.action(
                f"ask --parent {name}",
                f"Retest {name} on a new example, and save it with the learner's reply.",
                f"换一个例子重测 {name}，连同学习者的作答一起保存。",
            )
        command, *why = states.NEXT.get(self.state, ("check", "The state is unknown.", "交互状态无法识别。"))
        if self.state == states.TEACHING and not self.rows("nodes"):
            why = ["Save the route with `study route`, then teach.", "先用 `study route` 保存路线，再讲解。"]
        if self.state != states.PAUSED:
            return self.action(command, *why)
        if not self.is_unfinished():
            return self.action(f"{command} --tx {self.front['last_transaction_id']}", *why)
        if not self.card_at(self.place):
            return self.action("card", "Save what was learned as a card.", "把学到的内容存为知识卡。")
        why = ["Mark it done if the learner has shown mastery.", "学习者已证明掌握，即可标记完成。"]
        return self.action("done", *why)


def _step_order(step: Row) -> list[str]:
    return [part.zfill(9) for part in step_in(step["id"]).split(".")]


def today(days_ahead: int = 0) -> str:
    return clock.local_date(clock.now() + days_ahead * clock.DAY)


def is_pending(review: Row) -> bool:
    return review["result"].lower() in (PENDING, "none", "")


class Draft(View):
    """A ledger while one transaction edits it. `finished` stamps and validates both files."""

    def __init__(self, save: ledger.Save, log: str = "", qa: str = "") -> None:
        super().__init__(log or save.files.log, qa or save.files.qa)
        if not self.is_current_schema:
            hint = (
                "`ecc-git study migrate` brings it up to date, and `ecc-git study check` says what is wrong."
            )
            raise EccError("older-schema", f"{save.study.name} is not a LOG 4.1 with a QA 1.1.", hint)
        self.save = save
        self.tx = save.id
        self.root = save.root
        self.log_edit, self.qa_edit = Edit(self.log), Edit(self.qa)
        self.ids: list[str] = []  # given out by this transaction
        self.blockers: list[str] = []
        self.warnings: list[str] = []
        self._written: dict[tuple[str, str, str], dict[str, str]] = {}  # by file, table or "", and id

    def new_id(self, prefix: str) -> str:
        self.ids.append(self.save.take_id(prefix))
        return self.ids[-1]

    def did(self, action: str, subject: str = "", outcome: str = "") -> str:
        """Return the summary of this transaction, in the words that `Journal` reads back."""
        return journal.summary(self.log.language, action, subject, outcome)

    def existing(self, table: str, row_id: str) -> Row:
        if row := self.row(table, row_id):
            return row
        known = ", ".join(row["id"] for row in self.rows(table)[-_MOST_LISTED:])
        hint = f"The latest are: {known}." if known else "There are none yet."
        raise EccError("not-found", f"{row_id} is not among the study's {table.replace('_', ' ')}.", hint)

    def require_questions_settled(self) -> None:
        if waiting := self.having("questions", "open", "retest-due"):
            hint = "Retest it with `study ask --parent`, or defer it with `study question`."
            raise EccError("unfinished", f"{waiting[0]['id']} is {waiting[0]['status']}.", hint)

    def set_front(self, **changes: Any) -> None:
        self.log_edit.set_front(changes)
        self.front.update({key: as_text(value) for key, value in changes.items()})

    def move(self, event: str) -> None:
        self.enter(states.after(self.state, event))

    def enter(self, state: str) -> None:
        self.set_front(interaction_state=state, pending_user_response=state in states.AWAITING_THE_LEARNER)

    def put(self, table: str, row_id: str, /, **values: str) -> None:
        """Add or update a row in each file that has the table. Values without a column there are ignored."""
        cells = self._put_row(self.log_edit, table, row_id, values)
        if table in words.TABLES[words.QA]:
            self._put_row(self.qa_edit, table, row_id, values)
        if row := self.row(table, row_id):
            row.update(cells)
        else:
            self.rows(table).append(Row(cells))

    def append(self, table: str, /, **values: str) -> None:
        """Add a row to a LOG table that has no ids."""
        self.rows(table).append(Row(values))
        self.log_edit.append_row(table, values)

    def schedule_review(self, subject: str, due: str, reason: str, form: str = "explain") -> None:
        self.append("reviews", due=due, subject=subject, reason=reason, form=form, result=PENDING)

    def remove(self, table: str, row_id: str) -> None:
        self.rows(table).remove(self.existing(table, row_id))
        if row := self.log.row(table, row_id):
            self.log_edit.remove_row(row)

    def put_block(self, block_id: str, values: Mapping[str, str], title: str | None = None) -> None:
        prefix = block_id.partition("-")[0]
        file, edit = (words.LOG, self.log_edit) if prefix == "K" else (words.QA, self.qa_edit)
        fields = {key: value for key, value in values.items() if key in words.BLOCKS[file][prefix][1]}
        edit.put_block(block_id, fields, title)
        self._written.setdefault((file, "", block_id), {}).update(fields)

    def reword_summaries(self, reworded: Callable[[str], str]) -> None:
        """Apply `reworded` to each line of the LOG's two sections of free text."""
        for section in filter(None, map(self.log.sections.get, words.SUMMARIES)):
            for number in range(section.start, section.end):
                line = self.log.prose[number].rstrip("\r\n")
                if (new := reworded(line)) != line:
                    self.log_edit.replace_lines(number, number + 1, f"{new}\n")

    def finished(self, summary: str) -> tuple[str, str]:
        """Return the new LOG and QA. Raise Invalid unless they validate and read back as written."""
        self._stamp(summary)
        self._mirror()
        log, qa = self.log_edit.text(), self.qa_edit.text()
        if problems := checks.check(log, qa) or list(self._misread({words.LOG: log, words.QA: qa})):
            raise Invalid(problems)
        return log, qa

    def _put_row(self, edit: Edit, table: str, row_id: str, values: Mapping[str, str]) -> dict[str, str]:
        cells = {key: value for key, value in values.items() if key in words.TABLES[edit.sheet.file][table]}
        cells["id"] = row_id
        edit.put_row(table, cells)
        self._written.setdefault((edit.sheet.file, table, row_id), {}).update(cells)
        return cells

    def _stamp(self, summary: str) -> None:
        now = clock.stamp()
        self.set_front(updated_at=now, last_transaction_id=self.tx)
        self.qa_edit.set_front({key: self.front[key] for key in _STAMPED})
        in_qa = ", ".join(dict.fromkeys(name for file, _, name in self._written if file == words.QA))
        deltas = {"qa_delta": in_qa or self.say("header only", "仅文件头"), "log_delta": summary}
        self.put(
            "transactions", self.tx, time=now, read_back="pass", validation="pass", receipt="saved", **deltas
        )
        upkeep = {"read_back": "pass", "last_transaction_id": self.tx}
        self.log_edit.set_values("maintenance", upkeep | {"saved_at": now})
        self.qa_edit.set_values("maintenance", upkeep | {"last_question_id": self.front["last_question_id"]})

    def _mirror(self) -> None:
        """Update the LOG's tables that repeat the frontmatter and the next action."""
        blocking = [
            row["id"]
            for row in self.having("open_items", "open") + self.having("questions", *UNSETTLED)
            if markup.is_true(row["blocking"])
        ]
        derived = {
            "step": f"{self.front['current_step']} / {self.front['current_micro_step']}",
            "finished_nodes": _listed([node["id"] for node in self.having("nodes", *TRACED)]),
            "blockers": _listed(blocking),
            "reviews_due": _listed([review["subject"] for review in self.due_reviews()]),
        }
        self.log_edit.set_values("current", {key: self.front[key] for key in words.MIRRORED} | derived)
        action = self.next_action()
        row = {
            "action": f"ecc-git study {action['command']}",
            "why": action["why"],
            "evidence": self.say("a saved transaction", "一条已保存的事务"),
            "status": "active",
        }
        if rows := self.log.rows("next_action"):
            self.log_edit.update_row("next_action", rows[0], row)
        else:
            self.log_edit.append_row("next_action", row)

    def _misread(self, texts: Mapping[str, str]) -> Iterator[Problem]:
        for (file, table, name), values in self._written.items():
            sheet = markup.read(texts[file], file)
            found = sheet.row(table, name) if table else (block := sheet.block(name)) and block.fields
            for key, value in values.items():
                if not found or markup.word(found[key]) != markup.word(value):
                    yield Problem(file, 1, f"`{key}` of {name} does not read back as written; reword it")


def _listed(names: list[str]) -> str:
    return ", ".join(dict.fromkeys(names)) or "none"
