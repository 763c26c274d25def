"""The request that has the document's introduction and explanations worded, and the checks of its answer."""

import re
from collections.abc import Iterable, Mapping

from ecc_git.core.lazy import JsonObject
from ecc_git.model.wording import WordingRequest, data_line
from ecc_git.study import vocabulary as words
from ecc_git.study.citations import Pinned
from ecc_git.study.document import rules
from ecc_git.study.document.material import Material, Unit
from ecc_git.study.markup import Row, is_empty
from ecc_git.text.quotes import cleaned

NAME = "study-document"
INTRODUCTION = "project"  # the section that the introduction opens
_MOST_CHARACTERS = 40_000  # in one request, so that its answer is not too long for a model to write
_DOTTED = re.compile(r"[\w./-]+\.[A-Za-z]\w*", re.ASCII)
_PRINTED = ("conclusion", "locations", "io", "rationale", "evidence")


def sources(material: Material) -> dict[str, str]:
    """Return the line of data from which each text is worded, by the name of the text."""
    if not material.units:
        return {}
    introduction = data_line(
        part="introduction",
        project=material.log.front["project_name"],
        reader=_filled(material.values("contract"), "background", "motivation"),
        goal=material.values("current")["goal"],
        scenarios=[_filled(row, "name", "entry", "output") for row in material.rows("scenarios")],
        chapters=[
            {"title": unit.title, "conclusions": [card["conclusion"] for card in unit.cards]}
            for unit in material.units
        ],
        overview=[card["explanation"] for card in material.units[0].cards],
    )
    return {INTRODUCTION: introduction} | {f"{u.key}/explanation": _chapter(u) for u in material.units}


def _chapter(unit: Unit) -> str:
    cards = [
        _filled(card, "node", "symbol", "position", "explanation") | {"printed": _filled(card, *_PRINTED)}
        for card in unit.cards
    ]
    return data_line(part="chapter", step=unit.key, title=unit.title, cards=cards)


def _filled(row: Row, *keys: str) -> dict[str, object]:
    return {key: row[key] for key in keys if not is_empty(row[key])}


def requests(material: Material, lines: Mapping[str, str]) -> list[tuple[WordingRequest, list[str]]]:
    """Share the lines out among requests, and return each request with the names that it asks for."""
    batches: list[list[str]] = []
    for name, line in lines.items():
        if not batches or len(line) + sum(len(lines[other]) for other in batches[-1]) > _MOST_CHARACTERS:
            batches.append([])
        batches[-1].append(name)
    head = data_line(language="English" if material.language == words.ENGLISH else "Simplified Chinese")
    return [(WordingRequest(NAME, "\n".join([head, *(lines[n] for n in names)])), names) for names in batches]


def is_answer(given: Mapping[str, object]) -> bool:
    """Tell an answer to the request from an author's own `units` and `sections`."""
    return "introduction" in given or "chapters" in given


def texts_in(answer: JsonObject) -> dict[str, str]:
    """Return the texts of an answer by name, without secrets and hidden characters."""
    texts = {INTRODUCTION: answer["introduction"] or ""}
    texts |= {
        f"{rules.step_id(given['step'])}/explanation": given["explanation"] for given in answer["chapters"]
    }
    return {name: cleaned(text).strip() for name, text in texts.items() if text.strip()}


def faults(name: str, text: str, lines: Iterable[str], pinned: Pinned) -> list[str]:
    """Check a worded text. Its writer saw no code, so it may cite only lines that the request cites."""
    data = "\n".join(lines)
    given = pinned.cited(data)
    found = [
        f"it cites {cited}, which the cards do not"
        for cited in pinned.cited(text)
        if not any(c.path == cited.path and c.first <= cited.first <= cited.last <= c.last for c in given)
    ]
    for word in _DOTTED.findall(text):
        if word not in data and pinned.problems(f"{word}:1"):
            found.append(f"it names {word}, which is no file of the project")
    if name != INTRODUCTION and rules.length(text) < words.UNIT_PART_LENGTHS["explanation"]:
        found.append("it is too short")
    return found


def described(name: str) -> str:
    return "The introduction" if name == INTRODUCTION else f"The explanation of Step {name.partition('/')[0]}"
