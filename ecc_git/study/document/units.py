"""The knowledge units of the document: one per finished Step, built from its cards and questions."""

import re
import tomllib
from collections.abc import Iterable
from string import Template
from typing import NamedTuple

from ecc_git.core import resources
from ecc_git.study import markup
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.wording import chat_phrase, phrase_pattern
from ecc_git.study.document import rules
from ecc_git.study.document.rules import DONE, step_id
from ecc_git.study.markup import Block, Row, is_empty, word
from ecc_git.study.markup.edit import render_field
from ecc_git.study.markup.scan import as_field, as_prose
from ecc_git.study.references import ids_in, step_of
from ecc_git.text.phrases import one_line

KEYS = ("title", *(key for key in words.UNIT_FIELDS if key != "steps"), *words.UNIT_PARTS)
_CARD_FIELDS = ("prerequisites", "objective", "position", "locations", "evidence")


def joined(texts: Iterable[str], between: str = "\n\n") -> str:
    """Join texts, leaving out empty ones and duplicates."""
    return between.join(dict.fromkeys(text for text in texts if not is_empty(text)))


class Material:
    """The ledger, with the queries and the translated phrases that the document is built from."""

    def __init__(self, log_text: str, qa_text: str) -> None:
        self.log = markup.read(log_text, words.LOG)
        self.qa = markup.read(qa_text, words.QA)
        self.language = self.log.language
        self._phrases = tomllib.loads(resources.template(f"study-document/{self.language}.toml"))
        self._retired = [(phrase_pattern(old), name) for old, name in rules.retired(self.log).items()]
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
        """Replace retired wording with a pointer to the correction that retired it."""
        for pattern, name in self._retired:
            text = pattern.sub(self.say("retired", id=name), text)
        return text

    def bullet(self, label: str, value: str) -> str:
        return "" if is_empty(value) else as_field(one_line(label) + self.say("colon"), value).rstrip()

    def card_rows(self, step: Row) -> list[Row]:
        """Return the index rows of the cards of a Step and of its micro Steps."""
        steps = tuple(row["id"] for row in self.log.rows("steps"))
        current = self.log.not_having("cards", "stale")
        own = [row for row in current if step_of(row["step"], steps) == step["id"]]
        return [row for row in self.log.rows("cards") if row["id"] in ids_in(step["card"]) or row in own]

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


class Unit(NamedTuple):
    id: str
    step: Row
    texts: Row  # by KEYS, and `steps`

    @property
    def link(self) -> str:
        return f"[{self.id}](#{self.id.lower()})"

    def render(self, language: str) -> str:
        bullets = (render_field(term, language, self.texts[key]) for key, term in words.UNIT_FIELDS.items())
        parts = (
            f"#### {term.of(language)}\n\n{as_prose(self.texts[key], deepest=4)}".rstrip()
            for key, term in words.UNIT_PARTS.items()
        )
        head = f'<a id="{self.id.lower()}"></a>\n\n### {self.id} — {self.texts["title"]}'
        return "\n\n".join([head, "".join(bullets).rstrip(), *parts])


def plan(material: Material, authored: dict[str, dict[str, str]]) -> list[Unit]:
    """Build one unit per finished Step. The texts in `authored`, by Step, replace those from the ledger."""
    steps = material.log.having("steps", *DONE)
    units = [Unit(f"UNIT-{n:03}", step, _from_ledger(material, step)) for n, step in enumerate(steps, 1)]
    titles = set()
    for unit, following in zip(units, [*units[1:], None], strict=False):
        if following:
            unit.texts["next"] = joined([unit.texts["next"], material.say("leads_to", link=following.link)])
        unit.texts.update(authored.get(step_id(unit.step["id"]), {}))
        title = one_line(unit.texts["title"])
        unit.texts["title"] = f"{title} (Step {unit.step['id']})" if word(title) in titles else title
        titles.add(word(title))
    return units


def _from_ledger(material: Material, step: Row) -> Row:
    cards, rows = material.cards(step), material.card_rows(step)

    def of_cards(key: str, between: str = "\n\n") -> str:
        return joined((card.fields[key] for card in cards), between)

    def of_card(row: Row, key: str) -> str:
        return next((card.fields[key] for card in cards if card.id == row["id"]), "")

    flows = (text for row in rows for text in (of_card(row, "io"), row["boundary"]))
    none = words.NONE.of(material.language)
    texts = {key: of_cards(key, "\n") or none for key in _CARD_FIELDS}
    texts |= {key: of_cards(key) for key in ("rationale", "self_check", "answer", "next")}
    # A card's evidence is its level, then a semicolon and the boundary. Without one, all of it is both.
    evidence = [re.split("[;；]", card.fields["evidence"], maxsplit=1) for card in cards]
    sources, locations = material.sources_of(step), of_cards("locations", "; ")
    checked = (material.bullet(f"{row['location']} ({row['id']})", row["checked"]) for row in sources)
    cited = f"{material.say('cited', step=step['id'])} {locations}" if locations else ""
    shapes = (material.bullet(f"{node['id']} {node['symbol']}", node["io"]) for node in material.nodes(step))
    texts |= {
        "title": step["topic"],
        "steps": step["id"],
        "problem": joined([step["criterion"]]) or step["topic"],
        "boundary": joined((parts[-1].strip() for parts in evidence), "\n") or material.say("no_boundary"),
        "explanation": joined(
            text for row in rows for text in (row["conclusion"], of_card(row, "explanation"))
        ),
        "order": joined([of_cards("position"), cited, joined(checked, "\n")]),
        "io": joined([*flows, joined(shapes, "\n")]),
        "questions": _questions(material, step, joined([of_cards("questions"), of_cards("corrections")])),
    }
    texts["evidence"] = joined((parts[0].strip() for parts in evidence), "; ")
    if "evidence" in rules.shortfalls(Row(texts), {}):
        levels = (f"{row['id']} {row['status']}" for row in sources)
        texts["evidence"] = joined([texts["evidence"], *levels], "; ")
    return Row({key: material.current(text) for key, text in texts.items()})


def _questions(material: Material, step: Row, on_cards: str) -> str:
    bullets = []
    for row in material.questions_of(step):
        fields = material.answers[row["id"]].fields
        asked = "" if chat_phrase(fields["question"]) else fields["question"]
        bullets.append(material.bullet(row["id"], joined([asked, fields["answer"]])))
    bullets += [material.bullet(row["id"], row["canonical"]) for row in material.corrections_of(step)]
    if listed := joined(bullets, "\n"):
        return listed
    return on_cards if ids_in(on_cards) else joined([material.say("no_questions", step=step["id"]), on_cards])
