"""The ledger as the material of a document."""

import tomllib
from collections.abc import Iterable
from string import Template

from ecc_git.core import resources
from ecc_git.study import markup
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.wording import phrase_pattern
from ecc_git.study.document import conventions
from ecc_git.study.document.conventions import step_id
from ecc_git.study.markup import Block, Row, is_empty
from ecc_git.study.markup.scan import as_field
from ecc_git.study.references import ids_in, step_of
from ecc_git.text.phrases import one_line


def joined(texts: Iterable[str], between: str = "\n\n") -> str:
    """Each text that says something, once."""
    return between.join(dict.fromkeys(text for text in texts if not is_empty(text)))


class Material:
    def __init__(self, log_text: str, qa_text: str) -> None:
        self.log = markup.read(log_text, words.LOG)
        self.qa = markup.read(qa_text, words.QA)
        self.language = self.log.language
        self._phrases = tomllib.loads(resources.template(f"study-document/{self.language}.toml"))
        self._retired = [(phrase_pattern(old), name) for old, name in conventions.retired(self.log).items()]
        self.answers = {block.id: block for block in self.qa.blocks("Q")}
        answered = [row for row in self.qa.not_having("questions", "open") if row["id"] in self.answers]
        # A stale or deferred question is worth keeping only if it led to a correction.
        self.questions = [
            row
            for row in answered
            if row.status not in ("stale", "deferred") or not is_empty(row["corrections"])
        ]

    def say(self, phrase: str, **values: object) -> str:
        return Template(self._phrases[phrase]).substitute(values)

    def current(self, text: str) -> str:
        """A question may hold the very wording that it led to retire. The document points past it."""
        for pattern, name in self._retired:
            text = pattern.sub(self.say("retired", id=name), text)
        return text

    def bullet(self, label: str, value: str) -> str:
        return "" if is_empty(value) else as_field(one_line(label) + self.say("colon"), value).rstrip()

    def card_rows(self, step: Row) -> list[Row]:
        """The Step's own cards, and those of its micro Steps."""
        steps = tuple(row["id"] for row in self.log.rows("steps"))

        def belongs(row: Row) -> bool:
            return row.status != "stale" and step_of(row["step"], steps) == step["id"]

        return [row for row in self.log.rows("cards") if row["id"] in ids_in(step["card"]) or belongs(row)]

    def cards(self, step: Row) -> list[Block]:
        return [card for row in self.card_rows(step) if (card := self.log.block(row["id"]))]

    def nodes(self, step: Row) -> list[Row]:
        named = ids_in(" ".join(row["node"] for row in self.card_rows(step)))
        return [row for row in self.log.rows("nodes") if row["id"] in named]

    def questions_of(self, step: Row) -> list[Row]:
        named = ids_in(" ".join(card.fields["questions"] for card in self.cards(step)))
        places = {step_id(row["step"]) for row in self.card_rows(step)} | {step_id(step["id"])}
        return [r for r in self.questions if r["id"] in named or step_id(r["where"].split("/")[0]) in places]

    def corrections_of(self, step: Row) -> list[Row]:
        cards = self.cards(step)
        texts = [card.fields["corrections"] for card in cards]
        texts += [row["corrections"] for row in (*self.card_rows(step), *self.questions_of(step))]
        named, own = ids_in(" ".join(texts)), {card.id for card in cards}
        rows = self.log.not_having("corrections", "stale")
        return [row for row in rows if row["id"] in named or own & set(ids_in(row["scope"]))]

    def sources_of(self, step: Row) -> list[Row]:
        cards = self.cards(step)
        texts = [row["evidence"] for row in self.card_rows(step)] + [c.fields["locations"] for c in cards]
        named, own = ids_in(" ".join(texts)), {card.id for card in cards}
        return [r for r in self.log.rows("evidence") if r["id"] in named or own & set(ids_in(r["supports"]))]
