"""One unit for each finished Step, out of its cards, questions and corrections."""

import re
from typing import NamedTuple

from ecc_git.study import vocabulary as words
from ecc_git.study.checks.wording import chat_phrase
from ecc_git.study.document import unit_checks
from ecc_git.study.document.conventions import DONE, step_id
from ecc_git.study.document.material import Material, joined
from ecc_git.study.markup import Row, word
from ecc_git.study.markup.edit import render_field
from ecc_git.study.markup.scan import as_prose
from ecc_git.study.references import ids_in
from ecc_git.text.phrases import one_line

KEYS = ("title", *(key for key in words.UNIT_FIELDS if key != "steps"), *words.UNIT_PARTS)
_CARD_FIELDS = ("prerequisites", "objective", "position", "locations", "evidence")


class Unit(NamedTuple):
    id: str
    step: Row
    texts: Row  # by KEYS, and `steps`

    @property
    def link(self) -> str:
        return f"[{self.id}](#{self.id.lower()})"

    def shortfalls(self) -> dict[str, str]:
        return unit_checks.shortfalls(self.texts, self.texts)

    def render(self, language: str) -> str:
        bullets = (render_field(term, language, self.texts[key]) for key, term in words.UNIT_FIELDS.items())
        parts = (
            f"#### {term.of(language)}\n\n{as_prose(self.texts[key], deepest=4)}".rstrip()
            for key, term in words.UNIT_PARTS.items()
        )
        head = f'<a id="{self.id.lower()}"></a>\n\n### {self.id} — {self.texts["title"]}'
        return "\n\n".join([head, "".join(bullets).rstrip(), *parts])


def plan(material: Material, authored: dict[str, dict[str, str]]) -> list[Unit]:
    """`authored` goes by Step, and its texts take the place of the ledger's."""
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
    shapes = (material.bullet(f"{node['id']} {node['symbol']}", node["io"]) for node in material.nodes(step))
    texts |= {
        "title": step["topic"],
        "steps": step["id"],
        "problem": joined([step["criterion"]]) or step["topic"],
        "boundary": joined((_boundary(c.fields["evidence"]) for c in cards), "\n")
        or material.say("no_boundary"),
        "explanation": joined(
            text for row in rows for text in (row["conclusion"], of_card(row, "explanation"))
        ),
        "order": _order(material, step, of_cards("position"), of_cards("locations", "; ")),
        "io": joined([*flows, joined(shapes, "\n")]),
        "questions": _questions(material, step, joined([of_cards("questions"), of_cards("corrections")])),
    }
    texts["evidence"] = joined((_level(card.fields["evidence"]) for card in cards), "; ")
    if "evidence" in unit_checks.shortfalls(Row(texts), {}):
        levels = (f"{row['id']} {row['status']}" for row in material.sources_of(step))
        texts["evidence"] = joined([texts["evidence"], *levels], "; ")
    return Row({key: material.current(text) for key, text in texts.items()})


def _level(evidence: str) -> str:
    return re.split("[;；]", evidence, maxsplit=1)[0].strip()


def _boundary(evidence: str) -> str:
    """A card has both in one field. Without a semicolon, that field is all there is to say."""
    return re.split("[;；]", evidence, maxsplit=1)[-1].strip()


def _order(material: Material, step: Row, position: str, locations: str) -> str:
    checked = (
        material.bullet(f"{r['location']} ({r['id']})", r["checked"]) for r in material.sources_of(step)
    )
    cited = f"{material.say('cited', step=step['id'])} {locations}" if locations else ""
    return joined([position, cited, joined(checked, "\n")])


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
