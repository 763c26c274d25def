"""Checking an operation's text as it is entered, so that neither the audit nor the document refuses it."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator

from ecc_git.core import resources
from ecc_git.core.errors import EccError
from ecc_git.records.lines import split_lines
from ecc_git.records.problems import Invalid
from ecc_git.study import citations, markup, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.checks import diagrams, filenames, layout, locations, wording
from ecc_git.study.checks.records import PUT_OFF, SHORTEST_ANSWER
from ecc_git.study.document import rules
from ecc_git.study.document.checks import FILLER
from ecc_git.study.ledger.draft import Draft
from ecc_git.study.markup import Row, is_blank, is_empty, word
from ecc_git.study.markup.scan import outline
from ecc_git.study.operations.fields import Operation, Values
from ecc_git.study.references import ids_in

Objection = tuple[str, str]  # a field, and what is wrong with it together with the fix

# The text of these operations stays in the ledger, so the document's rules do not apply to it.
_NOT_PRINTED = ("note", "feedback", "sitting", "review", "repin")
_NEEDS_WORDS = ("topic", "reason", "objective", "position", "mastery", "conclusion")
# The document prints these as blocks of their own. It runs other text together, which undoes a code fence.
_MAY_HOLD_CODE = (*words.UNIT_PARTS, "question", "summary", "command", "artifact")
_UNIT_LINK = re.compile(r"""\]\(#unit-|<a\s+(?:id|name)=["']unit-""", re.IGNORECASE)
_CARD_NEEDS = {
    "locations": "cite the code as path:line, or give a SRC id",
    "evidence": "begin with E0 to E3, or with confirmed, inferred, background or unverified",
    "explanation": "it counts with the conclusion, and must teach a reader who has only the document",
    "io": "say what goes in, what comes out and what state changes",
    "rationale": "say why it is built so, and what the alternative would cost",
    "self_check": "ask a whole question",
    "answer": "give the answer with its reason",
    "next": "say what follows, or that the call chain ends here",
}


class Unfit(EccError):
    """The refusal of text, with one reason for each field that must change."""

    def __init__(self, objections: list[Objection]) -> None:
        self.reasons = [f"{field}: {what}" for field, what in dict.fromkeys(objections)]
        super().__init__("invalid", "\n".join(self.reasons), "Correct those fields, and send it again.")


def vet(draft: Draft, operation: Operation, values: Values) -> None:
    """Raise Unfit for text that would be refused later. The operation has been applied to the draft."""
    texts = list(_texts(values))
    found = [*_references(draft, operation, values), *_retired(draft, operation, values)]
    for field, key, text in texts if operation.name not in _NOT_PRINTED else ():
        found += ((field, what) for what in _wording(operation.name, key, text))
    if operation.name == "card":
        found += _card(draft, values)
    elif operation.name == "correct" and "stale_pattern" in values:
        found += (("stale_pattern", what) for what in _stale_pattern(draft, values))
    elif "answer" in values and len(word(values["answer"])) < SHORTEST_ANSWER:
        found.append(
            ("answer", f"it is under {SHORTEST_ANSWER} characters; write one that stands on its own")
        )
    if found:
        raise Unfit(found)


def blamed(error: Invalid, draft: Draft, values: Values) -> EccError:
    """Restate the problems of a ledger that was not saved by their fields, since nobody can see its lines."""
    files = {words.LOG: split_lines(draft.log_edit.text()), words.QA: split_lines(draft.qa_edit.text())}
    found = []
    for path, number, message in error.problems:
        line = "".join(files[path][number - 1 : number])
        named = [*re.findall(r"`([^`]+)`", message), *re.findall(r"^(\S+) is not in the ledger", message)]
        written = [(field, text) for field, _, text in _texts(values) if text.partition("\n")[0] in line]
        fields = [field for field, text in written if any(name.lower() in text.lower() for name in named)]
        fields += [field for field, text in written if is_empty(text) and " has no " in message]
        found.append((fields[0] if fields else f"{path}:{number}", message))
    return Unfit(found)


def _texts(values: Values, where: str = "") -> Iterator[tuple[str, str, str]]:
    """Yield each text with the full name of its field and with its key, as in `nodes[1].io` and `io`."""
    for key, value in values.items():
        if isinstance(value, list):
            for number, item in enumerate(value):
                yield from _texts(item, f"{key}[{number}].")
        else:
            yield where + key, key, value


def _without_code_blocks(text: str) -> str:
    lines = split_lines(text)
    for start, end in outline(lines).literal if len(lines) > 1 else ():
        lines[start:end] = ["\n"] * (end - start)
    return "".join(lines)


def _wording(operation: str, key: str, text: str) -> Iterator[str]:
    is_block = key in _MAY_HOLD_CODE and operation not in ("node", "route")
    prose = _without_code_blocks(text) if is_block else text.replace("```", "")
    if key in _NEEDS_WORDS and is_empty(text) and (key != "reason" or operation in ("step", "route")):
        yield "it says nothing; write it out"
    if key == "stale_pattern":  # the wrong words are quoted exactly, wherever they were
        return
    if found := FILLER.search(prose):
        yield f"`{found[0]}` is filler, which the document refuses; reword it"
    if slot := layout.placeholder_in(prose):
        yield f"{slot} reads as an unfilled placeholder; fill it in, or quote more of the code in backticks"
    if _UNIT_LINK.search(prose) or (key == "topic" and ids_in(text, "UNIT")):
        yield "the document numbers its own units; name the Step or the card instead"
    is_quote = key in ("question", "text") or (operation, key) in (("ask", "summary"), ("teach", "summary"))
    if not is_quote and (phrase := wording.chat_phrase(" ".join(prose.split()))):
        yield f"`{phrase}` depends on a chat that the reader lacks; write out what it refers to"


def _references(draft: Draft, operation: Operation, values: Values) -> Iterator[Objection]:
    """Check the cited lines, the files cited without a line, and the nodes of diagrams."""
    claims = [each for each in _texts(values) if each[1] not in words.VERBATIM]
    cited = [(field, text) for field, _, text in claims if ":" in text or "#L" in text]
    if cited and is_empty(draft.front["commit"]):  # a ledger from elsewhere may have pinned nothing
        draft.set_front(commit=revisions.pin(draft.root))
    pinned, fix = citations.Pinned(draft.root, draft.front["commit"]), "cite lines of the pinned revision"
    for field, text in cited:
        for fault in pinned.problems(text):
            yield field, f"{fault}; {fix}, or move the study to today's code with `study repin`"
    if cited and pinned.code.pinned:
        changes = pinned.changed("\n".join(text for _, text in cited), marked=False)
        if differing := ", ".join(change.citation for change in changes):
            draft.warnings.append(
                f"Today's code differs at {differing}, which now counts as a citation of the pinned revision."
                " If you read today's, run `study repin` and cite it anew."
            )
    project = filenames.Project(draft.root, draft.log)
    source = draft.row("evidence", values.get("id") or next(iter(draft.ids), ""))
    is_elsewhere = source is not None and not locations.is_in_the_project(source)
    for field, key, text in claims if operation.name not in _NOT_PRINTED and not is_elsewhere else ():
        for name in project.missing(key, text) if key not in locations.NOT_CLAIMS else ():
            yield field, f"{name}: {locations.NO_SUCH_FILE}; correct the path, or say whose file it is"
    known = {row["id"] for table in ("nodes", "scenarios") for row in draft.rows(table)}
    for field, _, text in _texts(values):
        for _, name in diagrams.unknown_nodes(split_lines(text), 0, known):
            yield field, f"the diagram shows {name}, which the route lacks; add the node, or correct the id"


def _retired(draft: Draft, operation: Operation, values: Values) -> Iterator[Objection]:
    """Refuse retired wording that this operation would add where the audit forbids it."""
    retired = rules.retired(draft.log) if operation.name != "correct" else {}
    holding = [
        (field, pattern)
        for field, _, text in _texts(values)
        for pattern in retired
        if wording.teaches(text, pattern.strip("`"), may_deny=False)
    ]
    if not holding:
        return
    log, qa = markup.read(draft.log_edit.text(), words.LOG), markup.read(draft.qa_edit.text(), words.QA)

    def taught(*sheets: markup.Sheet) -> Counter[str]:
        return Counter(str(fault) for sheet in sheets for fault in wording.retired_faults(sheet, sheets[0]))

    added = " ".join(taught(log, qa) - taught(draft.log, draft.qa))
    for field, pattern in holding:
        if f"`{pattern.strip('`')}`" in added:
            yield field, f"`{pattern}` was retired by {retired[pattern]}; use that correction's wording"


def _card(draft: Draft, values: Values) -> Iterator[Objection]:
    """Hold each card to what a unit needs, since it may turn out to be the only card of its Step."""
    old = draft.log.block(values.get("id", ""))
    card = Row((old.fields if old else {}) | values)
    lacks = rules.shortfalls(card, card | {"explanation": f"{card['conclusion']} {card['explanation']}"})
    level = re.split("[;；]", card["evidence"])[0]
    if "evidence" in rules.shortfalls(Row(evidence=level), {}) and not ids_in(card["sources"], "SRC"):
        lacks["evidence"] = "has no level before its first semicolon"
    elif not is_empty(card["evidence"]):
        lacks.pop("evidence", None)
    if "conclusion" in values:  # it opens the explanation, and counts towards its length
        values = {"explanation": card["explanation"]} | values
    for key, text in values.items():
        if key in _CARD_NEEDS and key in lacks:
            yield key, f"it {lacks[key]}; {_CARD_NEEDS[key]}"
        elif is_blank(text) or text.startswith(PUT_OFF):
            yield key, "it is put off; write it now"
    step = draft.existing("cards", old.id if old else draft.ids[0])["step"]
    for other in draft.log.blocks("K") if "explanation" in values else ():
        is_of_this_step = (draft.row("cards", other.id) or Row())["step"] == step
        if not is_of_this_step and word(other.fields["explanation"]) == word(values["explanation"]):
            yield "explanation", f"it repeats that of {other.id}; explain what is new here"


def _stale_pattern(draft: Draft, values: Values) -> Iterator[str]:
    pattern, language = values["stale_pattern"], draft.log.language
    fixed = (words.HEADINGS[words.DOCUMENT], words.UNIT_FIELDS, words.UNIT_PARTS)
    phrases = tomllib.loads(resources.template(f"study-document/{language}.toml")).values()
    frame = "\n".join([*phrases, *(term.of(language) for terms in fixed for term in terms.values())])
    if wording.teaches(f"{frame}\n{draft.front['project_name']}", pattern, may_deny=False):
        yield f"the document's own words hold `{pattern}`; give more of the wrong sentence"
    elif wording.teaches(values.get("canonical", ""), pattern, may_deny=True):
        yield f"the canonical wording holds `{pattern}` too; give words that only the wrong one has"
