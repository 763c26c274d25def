"""What a ledger offers its document: cards, questions and corrections by Step, without retired wording."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from string import Template
from typing import NamedTuple

from ecc_git.core import resources
from ecc_git.records.lines import split_lines
from ecc_git.study import markup
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.wording import phrase_pattern
from ecc_git.study.document import rules
from ecc_git.study.document.rules import DONE, step_id
from ecc_git.study.journal import Journal
from ecc_git.study.markup import Row, is_empty, word
from ecc_git.study.markup.scan import outline
from ecc_git.study.references import ids_in, step_of
from ecc_git.text.phrases import comparable, one_line
from ecc_git.text.sentences import LIST_MARK, split_sentences

# The ledger keeps a recall question and the learner's reply in one field, with this label between them.
_REPLY = re.compile(r"\n(?:The learner's answer: |学习者的回答：)")
_WRAP = re.compile(rf"\n(?!\s*{LIST_MARK.pattern})\s*")
_BARE_MARK = re.compile(r"(?m)^\s*(?:[-*+]|\d+[.)])\s*$\n?")
_MISSED = (*words.VERDICTS["wrong"], *words.VERDICTS["partial"])


def joined(texts: Iterable[str], between: str = "\n\n") -> str:
    """Join texts, leaving out empty ones and duplicates."""
    return between.join(dict.fromkeys(text for text in texts if not is_empty(text)))


def in_a_row(texts: Iterable[str], between: str) -> str:
    """Join texts on one line. One that ends with its own stop needs no separator."""
    line = ""
    for text in dict.fromkeys(text for text in texts if not is_empty(text)):
        gap = "" if line.endswith(("。", "！", "？")) else " " if line.endswith((".", "!", "?")) else between
        line += gap + text if line else text
    return line


@cache
def _phrases(language: str) -> dict[str, str]:
    return tomllib.loads(resources.template(f"study-document/{language}.toml"))


class Question(NamedTuple):
    """An answered question, in the words in which it was saved."""

    id: str
    step: str  # empty if it was asked after the route had ended, and so is about no Step in particular
    text: str
    answer: str  # empty if the question is stale, since its answer no longer holds
    evidence: str
    corrections: list[str]
    is_quiz: bool  # the teacher asked it, as a recall question, a retest or a review
    is_missed_recall: bool


class Unit(NamedTuple):
    """A finished Step. A card has its fields and its conclusion, and the symbol and flow of its node."""

    id: str
    step: Row
    title: str
    cards: list[Row]
    questions: list[Question]
    corrections: list[Row]
    sources: list[Row]

    @property
    def key(self) -> str:
        return step_id(self.step["id"])

    @property
    def anchor(self) -> str:
        return f'<a id="{self.id.lower()}"></a>'

    def link(self, label: str = "") -> str:
        return f"[{label or self.id}](#{self.id.lower()})"


class Material:
    """The ledger, with the queries and the translated phrases that the document is built from."""

    def __init__(self, log_text: str, qa_text: str) -> None:
        self.log = markup.read(log_text, words.LOG)
        self.qa = markup.read(qa_text, words.QA)
        self.language = self.log.language
        self._retired = [phrase_pattern(old) for old in rules.retired(self.log)]
        self.corrections = self.log.not_having("corrections", "stale")
        self.questions = self._questions()
        self.sources = self.rows("evidence")
        steps = [row for row in self.rows("steps") if row.status in DONE]
        self.units = [self._unit(f"UNIT-{number:03}", step) for number, step in enumerate(steps, 1)]

    def say(self, phrase: str, **values: object) -> str:
        return Template(_phrases(self.language)[phrase]).substitute(values)

    def rows(self, table: str) -> list[Row]:
        """Return the rows of a table of the LOG, without retired wording."""
        return [self._current_row(row) for row in self.log.rows(table)]

    def values(self, table: str) -> Row:
        return self._current_row(self.log.values(table))

    def is_retired(self, text: str) -> bool:
        """Return whether the text holds wording that a correction retired."""
        return any(pattern.search(text) for pattern in self._retired)

    def current(self, text: str) -> str:
        """Leave out each sentence or code block that holds retired wording. No sentence is cut into."""
        if not self.is_retired(text):
            return text
        lines = split_lines(text)
        for start, end in outline(lines).literal:
            if self.is_retired("".join(lines[start:end])):
                lines[start:end] = [""] * (end - start)
        kept = "\n\n".join(filter(None, map(self._current_paragraph, "".join(lines).split("\n\n"))))
        return "" if self.is_retired(kept) else kept.strip()

    def _current_paragraph(self, text: str) -> str:
        if not self.is_retired(text):
            return text
        text = _WRAP.sub(" ", text)
        for sentence in filter(self.is_retired, split_sentences(text)):
            text = re.sub(f"{re.escape(sentence)} *", "", text)
        return "" if self.is_retired(text) else _BARE_MARK.sub("", text).strip()

    def _current_row(self, row: Row) -> Row:
        return Row(
            {key: value if key in ("id", "status") else self.current(value) for key, value in row.items()}
        )

    def _questions(self) -> list[Question]:
        blocks = {block.id: block.fields for block in self.qa.blocks("Q")}
        closing = Journal(self.log).closing_questions()
        found: dict[str, Question] = {}
        for row in self.qa.not_having("questions", "open"):
            corrections = ids_in(row["corrections"], "M", "C")
            # A stale or deferred question is worth keeping only if it led to a correction.
            if row["id"] not in blocks or (row.status in ("stale", "deferred") and not corrections):
                continue
            fields, parent = blocks[row["id"]], blocks.get(row["parent"], Row())
            text, *reply = _REPLY.split(fields["question"], maxsplit=1)
            verdict = word(fields["verdict"])
            is_judged = not is_empty(verdict) and verdict not in words.VERDICTS["not-applicable"]
            follows_a_quiz = row["parent"] in found and found[row["parent"]].is_quiz
            is_test = word(row["type"]) == "review" or follows_a_quiz or word(parent["verdict"]) in _MISSED
            found[row["id"]] = Question(
                id=row["id"],
                step="" if row["id"] in closing else step_id(row["where"].split("/")[0]),
                text=text.strip(),
                answer="" if row.status == "stale" else fields["answer"],
                evidence=fields["evidence"],
                corrections=corrections,
                is_quiz=bool(reply) or (is_judged and is_test),
                is_missed_recall=bool(reply) and verdict in _MISSED and not corrections,
            )
        return list(found.values())

    def _unit(self, name: str, step: Row) -> Unit:
        steps = tuple(row["id"] for row in self.log.rows("steps"))
        rows = [
            row
            for row in self.log.rows("cards")
            if row["id"] in ids_in(step["card"])
            or (row.status != "stale" and step_of(row["step"], steps) == step["id"])
        ]
        fields = [block.fields for row in rows if (block := self.log.block(row["id"]))]
        own = {row["id"] for row in rows}

        def named(key: str, column: str = "") -> list[str]:
            return ids_in(" ".join([*(card[key] for card in fields), *(row[column] for row in rows)]))

        places = {step_id(row["step"]) for row in rows} | {step_id(step["id"])}
        asked, cited = named("questions"), named("locations", "evidence")
        questions = [q for q in self.questions if q.id in asked or q.step in places]
        fixed = {*named("corrections", "corrections"), *(fix for q in questions for fix in q.corrections)}
        return Unit(
            id=name,
            step=step,
            title=one_line(step["topic"]) or f"Step {step['id']}",
            cards=[self._card(row) for row in rows],
            questions=questions,
            corrections=[r for r in self.corrections if r["id"] in fixed or own & set(ids_in(r["scope"]))],
            sources=[r for r in self.sources if r["id"] in cited or own & set(ids_in(r["supports"]))],
        )

    def _card(self, row: Row) -> Row:
        block, node = self.log.block(row["id"]), self.log.row("nodes", row["node"]) or Row()
        card = Row(block.fields if block else {})
        card.update(id=row["id"], conclusion=row["conclusion"], call=row["boundary"], node=node["id"])
        card.update(symbol=one_line(node["symbol"]), flow=node["io"], scenario=node["scenario"])
        card.update(sources=row["evidence"])
        if self.is_retired(card["self_check"]):  # an answer means nothing without its question
            card.update(self_check="", answer="")
        return self._current_row(card)


class Said:
    """The texts that a document has used so far, so that it uses none twice."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = set(map(comparable, texts))

    def once(self, text: str) -> str:
        """Return the text the first time that it is offered, and "" after that."""
        if comparable(text) in self._texts or is_empty(text):
            return ""
        self._texts.add(comparable(text))
        return text
