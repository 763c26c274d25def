"""A ledger while one transaction edits it. Finishing the draft stamps and validates both files."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.records.problems import Invalid, Problem
from ecc_git.study import checks, citations, ledger, markup, revisions, states
from ecc_git.study import vocabulary as words
from ecc_git.study.ledger.view import PENDING, UNSETTLED, View
from ecc_git.study.markup import Row, as_text
from ecc_git.study.markup.edit import Edit
from ecc_git.study.vocabulary import TRACED

_STAMPED = ("updated_at", "last_transaction_id", "last_question_id")
_MOST_LISTED = 12


class Draft(View):
    def __init__(self, save: ledger.Save, log: str = "", qa: str = "") -> None:
        super().__init__(log or save.files.log, qa or save.files.qa)
        if not self.is_current_schema:
            hint = (
                "`ecc-git study migrate` brings it up to date, and `ecc-git study check` says what is wrong."
            )
            raise EccError("older-schema", f"{save.study.name} is not a LOG 4.1 with a QA 1.1.", hint)
        self.save = save
        self.tx = save.id
        self.root = ledger.project_root(save.workspace)
        self.log_edit, self.qa_edit = Edit(self.log), Edit(self.qa)
        self.ids: list[str] = []  # given out by this transaction
        self.blockers: list[str] = []
        self.warnings: list[str] = []
        self._written: dict[tuple[str, str, str], dict[str, str]] = {}  # by file, table or "", and id

    def new_id(self, prefix: str) -> str:
        self.ids.append(self.save.numbers.take(prefix))
        return self.ids[-1]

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
        state = states.after(self.state, event)
        self.set_front(interaction_state=state, pending_user_response=state in states.AWAITING_THE_LEARNER)

    def put(self, table: str, row_id: str, /, **values: str) -> None:
        """Add or update a row in each file that has the table. Values without a column there are ignored."""
        cells = self._remember(words.LOG, table, row_id, values)
        self.log_edit.put_row(table, cells)
        if table in words.TABLES[words.QA]:
            self.qa_edit.put_row(table, self._remember(words.QA, table, row_id, values))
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

    def check_citations(self, values: Mapping[str, Any]) -> None:
        text = "\n".join(_claims(values))
        if ":" not in text and "#L" not in text:
            return
        if markup.is_empty(self.front["commit"]):  # a ledger from elsewhere may have pinned nothing
            self.set_front(commit=revisions.pin(self.root))
        pinned = citations.Pinned(self.root, self.front["commit"])
        if faults := pinned.problems(text):
            hint = "Cite lines of the pinned revision; `study repin` moves it to today's code."
            raise EccError("invalid", "; ".join(faults) + ".", hint)
        if pinned.code.pinned and (changes := pinned.changed(text, marked=False)):
            cited = _listed([change.citation for change in changes])
            self.warnings.append(
                f"Today's code differs at {cited}, which now counts as a citation of the pinned revision."
                " If you read today's, run `study repin` and cite it anew."
            )

    def finished(self, summary: str) -> tuple[str, str]:
        """Return the new LOG and QA. Raise Invalid unless they validate and read back as written."""
        self._stamp(summary)
        self._mirror()
        log, qa = self.log_edit.text(), self.qa_edit.text()
        problems = checks.check(log, qa) or list(self._misread({words.LOG: log, words.QA: qa}))
        if problems:
            raise Invalid(problems)
        return log, qa

    def _remember(self, file: str, table: str, row_id: str, values: Mapping[str, str]) -> dict[str, str]:
        cells = {key: value for key, value in values.items() if key in words.TABLES[file][table]}
        cells["id"] = row_id
        self._written.setdefault((file, table, row_id), {}).update(cells)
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


def _claims(values: Mapping[str, Any]) -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, list):
            yield from (text for item in value for text in _claims(item))
        elif key not in words.VERBATIM:
            yield value
