"""The Chinese document: the sixteen sections and the units that project-code-study's validator demands.

Each fact stands in one place. Where the format demands a second place, a line there points to the first.
"""

from collections.abc import Iterable, Mapping

from ecc_git.study import vocabulary as words
from ecc_git.study.document import rules
from ecc_git.study.document.authored import END, Authored
from ecc_git.study.document.material import Question, Unit, in_a_row, joined
from ecc_git.study.document.rules import DONE, SKIPPED
from ecc_git.study.document.sections import Sections, code, fits_a_heading, titled_link
from ecc_git.study.markup import Row, is_empty, word
from ecc_git.study.markup.edit import render_field, render_table
from ecc_git.study.markup.scan import as_field, as_prose, as_quote
from ecc_git.study.references import ids_in
from ecc_git.text.phrases import one_line

_BULLETS = ("prerequisites", "objective", "position", "locations")
_PARTS = ("explanation", "io", "rationale", "self_check", "answer")


class Form:
    """Fills the form in. `texts` holds what the ledger gives for each section."""

    def __init__(self, sections: Sections, units: list[Unit], written: Authored) -> None:
        self._sections = sections
        self._material = material = sections.material
        self._say = sections.say
        self._once = sections.said.once
        self._units = units
        self._written = written
        self._none = words.NONE.of(material.language)
        # A quiz is no question of the learner's, but the format wants each one that led to a correction.
        self._corrected = [
            question
            for question in material.questions
            if (question.corrections if question.is_quiz else sections.is_under_corrections(question))
        ]
        self._asked = [q for q in material.questions if not q.is_quiz and q not in self._corrected]
        following: list[Unit | None] = [*units[1:], None]
        self._parts = {u.id: self._unit_texts(u, after) for u, after in zip(units, following, strict=False)}
        self.texts = {
            "identity": sections.identity(),
            "summary": joined([self._conclusions(), sections.milestones()]),
            "project": sections.project(),
            "route": self._route(),
            "scenarios": sections.scenarios(),
            "units": joined(map(self._unit, units)),
            "data": self._flows(),
            "mappings": sections.mappings(),
            "questions": joined(map(self._question, self._asked)),
            "corrections": joined(
                [sections.corrections(material.corrections), *map(self._question, self._corrected)]
            ),
            "comparisons": sections.comparisons(),
            "experiments": sections.experiments(),
            "next": sections.open_items(),
            "evidence": sections.evidence(),
        }

    def shortfalls(self, unit: Unit) -> dict[str, str]:
        return rules.shortfalls(self._parts[unit.id], self._parts[unit.id])

    def blocks(self) -> list[str]:
        elsewhere = {"data": "data_elsewhere"} if self._units else {}
        if self.texts["scenarios"]:
            elsewhere["reproduction"] = "reproduction_elsewhere"
        blocks = []
        for key, term in words.HEADINGS[words.DOCUMENT].items():
            blocks.append(f"## {term.of(self._material.language)}")
            if own := self._written.texts.get(key):
                blocks += [as_prose(own, deepest=2), END]
            blocks.append(self.texts.get(key) or ("" if own else self._say(elsewhere.get(key, "nothing"))))
        return blocks

    def _unit(self, unit: Unit) -> str:
        texts, language = self._parts[unit.id], self._material.language
        bullets = (render_field(term, language, texts[key]) for key, term in words.UNIT_FIELDS.items())
        parts = (
            f"#### {term.of(language)}\n\n{as_prose(texts[key], deepest=4)}".rstrip()
            for key, term in words.UNIT_PARTS.items()
        )
        return "\n\n".join([unit.anchor, f"### {unit.id} — {unit.title}", "".join(bullets).rstrip(), *parts])

    def _unit_texts(self, unit: Unit, following: Unit | None) -> Row:
        say, cards, between = self._say, unit.cards, self._say("between")
        own = self._written.of_unit(unit.key)

        def each(key: str) -> list[str]:
            return [card[key] for card in cards]

        texts = Row({key: in_a_row(each(key), between) for key in _BULLETS})
        texts.update({key: joined(self._of_node(card, key, len(cards)) for card in cards) for key in _PARTS})
        evidence = [rules.level_and_boundary(text) for text in each("evidence")]
        cited = f"{say('cited', step=unit.step['id'])}{self._sections.places(texts['locations'])}"
        texts.update(
            steps=unit.step["id"],
            prerequisites=self._sections.prerequisites(unit, self._units, [unit]) or say("no_prerequisites"),
            problem=joined([unit.step["criterion"]]) or unit.title,
            evidence=in_a_row((self._translated(level) for level, _ in evidence), between),
            boundary=in_a_row((boundary for _, boundary in evidence), between) or say("no_boundary"),
            order=self._order(unit),
            questions=self._pointers(unit),
            next=cards[-1]["next"] if cards else "",
        )
        # The format sets a least length. A part that falls short borrows what would have stood elsewhere.
        spare = {
            "explanation": each("conclusion"),
            "order": [cited if texts["locations"] else "", *each("position")],
            "io": [*each("call"), *(self._flow(card) for card in cards)],
            "next": [say("leads_to", link=following.link()) if following else "", *each("next")],
        }
        for key, least in (words.UNIT_PART_LENGTHS | dict.fromkeys(_BULLETS, 1)).items():
            pointer = say("corrected", step=unit.step["id"]) if self._lost_text(unit, key) else ""
            for more in (*spare.get(key, ()), pointer):
                if key not in own and rules.length(texts[key]) < least:
                    texts[key] = joined([*texts[key].split("\n\n"), more])
        if "evidence" in rules.shortfalls(texts, {}):
            levels = (f"{row['id']} {row['status']}" for row in unit.sources)
            texts["evidence"] = in_a_row([texts["evidence"], *levels], between)
        # The format's own validator knows few file types, but takes any SRC id for a location.
        if "/" not in texts["locations"] and not ids_in(texts["locations"], "SRC"):
            texts["locations"] = in_a_row([texts["locations"], *(r["id"] for r in unit.sources)], between)
        texts.update(own)
        offered = [*(row["checked"] for row in unit.sources), *(t for card in cards for t in card.values())]
        shown = "\n".join(texts[key] for key in words.UNIT_PARTS)
        for text in (*offered, *map(self._flow, cards)):
            if text in shown:
                self._once(text)
        return texts

    def _translated(self, level: str) -> str:
        """Word a label such as `confirmed` in the study's language. The skill teaches the English ones."""
        return words.CLAIMS[word(level)].of(self._material.language) if word(level) in words.CLAIMS else level

    def _order(self, unit: Unit) -> str:
        """List what was read. Beside that, a node without recorded evidence stands under its symbol."""
        read = [(code(row["location"]), row["checked"]) for row in unit.sources]
        places = {row["location"] for row in unit.sources}
        for card in unit.cards if read else ():
            is_listed = ids_in(f"{card['sources']} {card['locations']}", "SRC") or card["locations"] in places
            if card["symbol"] and not is_listed:
                read.append((self._sections.places(card["locations"]), code(card["symbol"])))
        return joined(self._say("colon").join(pair) for pair in read)

    def _of_node(self, card: Row, key: str, cards: int) -> str:
        """Return a field of a card, under the node's symbol where its subject could be unclear."""
        is_clear = cards == 1 and (key != "explanation" or card["symbol"] in card[key])
        if is_clear or is_empty(card[key]) or not card["symbol"]:
            return card[key]
        return f"**{code(card['symbol'])}**\n\n{card[key]}"

    def _lost_text(self, unit: Unit, key: str) -> bool:
        """Return whether retired wording was left out of this part of a unit."""
        keys = ("self_check", key) if key == "answer" else (key,)
        blocks = filter(None, (self._material.log.block(card["id"]) for card in unit.cards))
        return any(self._material.is_retired(block.fields[k]) for block in blocks for k in keys)

    def _pointers(self, unit: Unit) -> str:
        say, step = self._say, unit.step["id"]
        asked = joined((q.id for q in unit.questions if q in self._asked), "、")
        fixes = (row["id"] for row in unit.corrections)
        fixed = joined([*fixes, *(q.id for q in unit.questions if q in self._corrected)], "、")
        pointers = [
            say("asked_elsewhere", step=step, ids=asked) if asked else "",
            say("fixed_elsewhere", step=step, ids=fixed) if fixed else "",
        ]
        return joined(pointers, "") or say("no_questions", step=step)

    def _conclusions(self) -> str:
        between, colon = self._say("between"), self._say("colon")
        taught = ((u, in_a_row((self._once(c["conclusion"]) for c in u.cards), between)) for u in self._units)
        return "".join(as_field("", joined([titled_link(u), text], colon)) for u, text in taught).rstrip()

    def _flow(self, card: Row) -> str:
        node = self._say("named", title=code(card["symbol"]), id=card["node"])
        return "" if is_empty(card["flow"]) else node + self._say("colon") + card["flow"]

    def _flows(self) -> str:
        flows = (self._once(self._flow(card)) for unit in self._units for card in unit.cards)
        return "".join(as_field("", flow) for flow in flows if flow).rstrip()

    def _route(self) -> str:
        steps = [row for row in self._material.rows("steps") if row.status in DONE + SKIPPED]
        done = len(self._units)
        counts = {"done": done, "mapped": done, "skipped": len(steps) - done, "unmapped": self._none}
        labels = words.LABELS[words.DOCUMENT]["totals"]
        totals = ({"item": labels[k].of(self._material.language), "value": str(n)} for k, n in counts.items())
        # The format wants one question if the ledger has any, even when the learner asked none.
        quizzes = [] if self._asked or self._corrected else self._material.questions[-1:]
        return joined(
            [
                self._table("totals", totals),
                self._table("coverage", map(self._coverage, steps)),
                self._sections.left_out(with_skipped_steps=False),
                *map(self._question, quizzes),
            ]
        )

    def _coverage(self, step: Row) -> dict[str, str]:
        unit = next((unit for unit in self._units if unit.step["id"] == step["id"]), None)
        if unit is None:
            why = joined([step["topic"], self._sections.why_skipped(step)], self._say("colon"))
            return {"id": step["id"], "status": step["status"], "knowledge": why}
        cards, shown = unit.cards, self._asked + self._corrected
        ids = [*(q.id for q in unit.questions if q in shown), *(row["id"] for row in unit.corrections)]
        rated = (row for row in self._material.rows("mastery") if any(c["id"] == row["id"] for c in cards))
        mastery = [
            step["evidence"],
            *(card["mastery"] for card in cards),
            *(row["evidence"] for row in rated),
        ]
        return {
            "id": step["id"],
            "status": "done",
            "knowledge": unit.title,
            "links": joined((card[key] for key in ("scenario", "node", "id") for card in cards), " / "),
            "evidence": in_a_row(mastery, self._say("between")) or self._say("see_ledger"),
            "questions": joined(ids, ", "),
            "units": unit.link(),
        }

    def _question(self, question: Question) -> str:
        say, sections = self._say, self._sections
        related = say("related", ids="、".join(question.corrections)) if question.corrections else ""
        if not question.is_quiz:
            title = one_line(question.text) if fits_a_heading(question.text) else say("long_question")
            is_self_check = any(texts["answer"] == question.answer for texts in self._parts.values())
            body = sections.answer(question._replace(answer="") if is_self_check else question)
            pointer = say("answer_elsewhere") if is_self_check else ""
            return joined([f"### {question.id} — {title}", body, pointer, related])
        said = [as_quote(asked) if (asked := self._once(question.text)) else "", self._once(question.answer)]
        if not question.corrections and sections.is_under_corrections(question):
            said = []
        body = joined([as_prose(joined(said), deepest=4) or say("quiz_elsewhere"), related])
        return joined([f"### {question.id} — {say('quiz')}", body])

    def _table(self, table: str, rows: Iterable[Mapping[str, str]]) -> str:
        columns = words.TABLES[words.DOCUMENT][table]
        filled = ({key: row.get(key) or self._none for key in columns} for row in rows)
        return render_table(words.DOCUMENT, table, self._material.language, filled).rstrip()
