"""A read-only view of a ledger: the current place, what is left to teach, and the next action."""

from typing import NamedTuple, TypedDict

from ecc_git.core import clock
from ecc_git.study import markup, states
from ecc_git.study import vocabulary as words
from ecc_git.study.markup import Row
from ecc_git.study.references import step_in, step_of

NO_NODE = "NODE-pending"
FINAL_STEPS = ("done", "skipped", "stale")
FINAL_NODES = ("traced", "verified", "deferred", "skipped", "stale")
UNSETTLED = ("open", "answered", "retest-due")
PENDING = "pending"  # the result of a review that has not happened


class Place(NamedTuple):
    step: str
    node: str

    def __str__(self) -> str:
        return self.step if self.node == NO_NODE else f"{self.step} / {self.node}"


class NextAction(TypedDict):
    command: str  # what follows `ecc-git study`
    why: str


class View:
    def __init__(self, log: str, qa: str) -> None:
        self.log, self.qa = markup.read(log, words.LOG), markup.read(qa, words.QA)
        self.front = Row(self.log.front)
        self._rows: dict[str, list[Row]] = {}

    @property
    def is_current_schema(self) -> bool:
        return (self.log.schema, self.qa.schema) == (words.SCHEMAS[words.LOG], words.SCHEMAS[words.QA])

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

    def next_action(self) -> NextAction:
        if not self.is_current_schema:
            return self.action("migrate", "The ledger has an older schema.", "台账的格式版本较旧，需要迁移。")
        due = self.having("questions", "retest-due")
        if due and self.state in (states.PAUSED, states.FINAL_QUESTIONS):
            name = due[-1]["id"]  # passing the latest retest closes the ones that led to it
            return self.action(
                f"ask --parent {name}",
                f"Retest {name} on a new example, and save it with the learner's reply.",
                f"换一个例子重测 {name}，连同学习者的作答一起保存。",
            )
        command, *why = states.NEXT.get(self.state, ("check", "The state is unknown.", "交互状态无法识别。"))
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
