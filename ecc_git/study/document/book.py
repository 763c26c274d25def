"""The English document: a short book, with a chapter for each finished Step and no empty section."""

import re
from collections.abc import Iterable

from ecc_git.study import vocabulary as words
from ecc_git.study.document import rules
from ecc_git.study.document.authored import Authored
from ecc_git.study.document.material import Question, Said, Unit, joined
from ecc_git.study.document.sections import Sections, code, fits_a_heading, titled_link
from ecc_git.study.markup import Row, is_empty
from ecc_git.study.markup.scan import as_field, as_prose

_LEVEL = re.compile(r"\bE[0-3]\b")
# The phrases that label an author's text for these keys of a unit.
_LABELS = {
    "order": "order",
    "locations": "source",
    "io": "io",
    "rationale": "why",
    "evidence": "evidence",
    "boundary": "unverified",
}
_BEFORE_CHAPTERS = ("scenarios", "data", "units")
_AFTER_CHAPTERS = """summary questions corrections objectives mappings comparisons experiments reproduction
    next route evidence identity""".split()  # noqa: SIM905


class Book:
    """Lays the book out. `texts` holds what the ledger gives for each section."""

    def __init__(self, sections: Sections, units: list[Unit], written: Authored) -> None:
        self._sections = sections
        self._say = sections.say
        self._once = sections.said.once
        self._units = units
        self._written = written
        self._chapters = [self._chapter(number, unit) for number, unit in enumerate(units, 1)]
        material = sections.material
        has_levels = any(_LEVEL.search(card["evidence"]) for unit in units for card in unit.cards)
        self.texts = {
            "project": sections.project(),
            "scenarios": sections.scenarios(),
            "units": joined(self._chapters),
            "summary": sections.milestones(),
            "questions": self._questions(material.questions, retired=False),
            "corrections": self._corrections(material.corrections, material.questions),
            "mappings": sections.mappings(),
            "comparisons": sections.comparisons(),
            "experiments": sections.experiments(),
            "next": sections.open_items(),
            "route": sections.left_out(with_skipped_steps=True),
            "evidence": sections.evidence(),
            "identity": joined([sections.identity(), self._say("levels") if has_levels else ""]),
        }

    def shortfalls(self, unit: Unit) -> dict[str, str]:
        """Return what a chapter lacks, by key. Only its explanation has a least length."""
        taught = joined(card[key] for card in unit.cards for key in ("conclusion", "explanation"))
        has = rules.length(self._written.of_unit(unit.key).get("explanation", taught))
        least = words.UNIT_PART_LENGTHS["explanation"]
        return {"explanation": f"has {has} characters and needs {least}"} if has < least else {}

    def blocks(self) -> list[str]:
        contents = (f"{number}. {titled_link(unit)}" for number, unit in enumerate(self._units, 1))
        return [
            self._written.marked("project"),
            self.texts["project"],
            _under(f"## {words.CONTENTS.en}", "\n".join(contents)) if len(self._units) > 1 else "",
            *map(self._section, _BEFORE_CHAPTERS),
            *self._chapters,
            *map(self._section, _AFTER_CHAPTERS),
        ]

    def _section(self, key: str) -> str:
        from_ledger = "" if key == "units" else self.texts.get(key, "")
        return _under(f"## {self._say(f'{key}_heading')}", self._written.marked(key), from_ledger)

    def _chapter(self, number: int, unit: Unit) -> str:
        own = self._written.of_unit(unit.key)

        def written(*keys: str) -> str:
            return joined(self._written.marked(f"{unit.key}/{key}") for key in keys)

        aim = "" if "problem" in own or "objective" in own else unit.step["criterion"]
        understood = self._units[max(number - 2, 0) : number]  # this chapter and the one before it
        needs = "" if "prerequisites" in own else self._sections.prerequisites(unit, self._units, understood)
        ending = unit.cards[-1]["next"] if unit.cards and "next" not in own else ""
        return joined(
            [
                unit.anchor,
                f"## {number}. {unit.title}",
                self._sections.facts(aim=aim, needs=needs),
                _under(f"**{self._say('aim')}**", written("problem", "objective")),
                _under(f"**{self._say('needs')}**", written("prerequisites")),
                written("position", "explanation"),
                *(_under(f"**{self._say(label)}**", written(key)) for key, label in _LABELS.items()),
                *(self._card(card, own) for card in unit.cards),
                _under(
                    f"### {self._say('asked_heading')}",
                    written("questions"),
                    self._questions(unit.questions, retired=False),
                ),
                _under(f"### {rules.CORRECTIONS}", self._corrections(unit.corrections, unit.questions)),
                self._self_check(unit, written("self_check"), written("answer")),
                _under(
                    f"### {self._say('follows_heading')}",
                    written("next") or self._sections.linked(as_prose(self._once(ending)), self._units),
                ),
            ]
        )

    def _card(self, card: Row, own: dict[str, str]) -> str:
        """Render a card under its conclusion, without the parts that the chapter has in an author's words."""
        kept = Row({key: text for key, text in card.items() if key not in own})
        evidence = kept["evidence"]
        if "evidence" in own or "boundary" in own:
            level, boundary = rules.level_and_boundary(card["evidence"])
            evidence = joined(["" if "evidence" in own else level, "" if "boundary" in own else boundary])
        facts = self._sections.facts(
            source=self._sections.places(kept["locations"]),
            io=self._once(kept["io"]),
            why=self._once(kept["rationale"]),
            evidence=evidence,
        )
        conclusion, explanation = self._once(card["conclusion"]), self._once(kept["explanation"])
        body = joined([as_prose(explanation, deepest=3), facts])
        if body and conclusion and fits_a_heading(conclusion):
            return _under(f"### {conclusion.removesuffix('.')}", body)
        body = joined([as_prose(conclusion), body])
        return _under(f"### {code(card['symbol'])}", body) if card["symbol"] else body

    def _questions(self, questions: Iterable[Question], retired: bool) -> str:
        """Render the learner's own questions that are not in the book yet."""
        blocks = []
        for question in questions:
            belongs = question.answer and self._sections.is_under_corrections(question) == retired
            if belongs and not question.is_quiz and self._once(question.id):
                self._once(question.text)
                asked = f"**{self._say('asked')}** {question.text}" if fits_a_heading(question.text) else ""
                blocks += [asked, self._sections.answer(question)]
        return "\n\n".join(filter(None, blocks))

    def _corrections(self, rows: list[Row], questions: list[Question]) -> str:
        return joined([self._sections.corrections(rows), self._questions(questions, retired=True)])

    def _self_check(self, unit: Unit, own_questions: str, own_answers: str) -> str:
        """Ask the cards' questions, and each quiz that the learner missed and no correction tells of."""
        pairs = [(card["self_check"], card["answer"]) for card in unit.cards]
        if not (own_questions or own_answers):
            missed = (q for q in unit.questions if q.is_missed_recall and fits_a_heading(q.text))
            pairs += [(q.text, q.answer) for q in missed if not self._sections.is_under_corrections(q)]
            answered = Said(q.answer for q in unit.questions if not q.is_quiz)
            pairs = [(asked, told) for asked, told in pairs if self._once(asked) and answered.once(told)]
        questions = own_questions or _listed([asked for asked, _ in pairs])
        answers = own_answers or _listed([told for _, told in pairs])
        summary = self._say("answers" if len(pairs) > 1 else "answer")
        hidden = f"<details><summary>{summary}</summary>\n\n{answers}\n\n</details>" if answers else ""
        return _under(f"### {self._say('check_heading')}", questions, hidden)


def _under(heading: str, *texts: str) -> str:
    return f"{heading}\n\n{body}" if (body := joined(texts)) else ""


def _listed(texts: list[str]) -> str:
    texts = [text for text in texts if not is_empty(text)]
    if len(texts) < 2:
        return as_prose("".join(texts), deepest=4)
    items = (as_field("", text).rstrip().removeprefix("-") for text in texts)
    return "\n".join(f"{number}.{item}".replace("\n  ", "\n   ") for number, item in enumerate(items, 1))
