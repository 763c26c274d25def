"""The operations that record what was learned: cards, corrections, mastery, reviews and finished nodes."""

import re

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.study import states
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.wording import teaches
from ecc_git.study.ledger.draft import FINAL_NODES, NO_NODE, Draft, Place, is_pending, today
from ecc_git.study.markup import Row, is_blank, is_empty
from ecc_git.study.operations.fields import Values, may, need, operation
from ecc_git.study.operations.questions import link_correction
from ecc_git.study.operations.route import finish_step, settle_scenarios
from ecc_git.study.vocabulary import RATINGS

_SHOWS_MASTERY = ("explainable", "traceable", "applied", "verified")
_FIRST_REVIEW_DAYS = 3
# The fields of a card that its row in the index repeats, with the column of each.
_CARD_COLUMNS = {"conclusion": "conclusion", "mastery": "mastery", "io": "boundary", "sources": "evidence"}
_TAUGHT = ("conclusion", "explanation", "io", "rationale", "correct", "answer")


def _asked_at(draft: Draft, place: Place) -> list[Row]:
    return [row for row in draft.rows("questions") if row["where"] == str(place)]


@operation(
    "card",
    "--from-json card.json",
    may("id", "The card to change. A new one is for the current node."),
    need("conclusion", "The core conclusion, in one sentence."),
    need("prerequisites", "What must be known first."),
    need("objective", "What the learner can do afterwards."),
    need("position", "Where it runs: its scenario, caller and callees."),
    need("explanation", "Complete, so that it can be relearned without the chat. 80 characters or more."),
    need("locations", "Such as src/main.py:8-15."),
    need("io", "Inputs, outputs, shapes and states. 30 characters or more."),
    need("rationale", "Why it is so, the alternatives and the trade-offs. 30 characters or more."),
    need("evidence", "E0 to E3, or confirmed, inferred, background or unverified; and what is unchecked."),
    need("self_check", "A question to test oneself with. 12 characters or more."),
    need("answer", "Its complete answer. 30 characters or more."),
    need("next", "How it connects to what follows. 15 characters or more."),
    need("mastery", "What the learner did that shows mastery. Agreeing is not enough."),
    may("questions", "The important Q ids; by default those asked here."),
    may("corrections", "M and C ids with their wording; by default those of its questions."),
    may("sources", "The SRC ids that support it."),
)
def _card(draft: Draft, values: Values) -> str:
    """Save what was learned here as a K card, or change a card."""
    row = {column: values[key] for key, column in _CARD_COLUMNS.items() if key in values}
    if "id" in values:
        name, title, defaults = draft.existing("cards", values["id"])["id"], None, {}
    else:
        place = draft.place
        if (card := draft.card_at(place)) and card["status"] == "active":
            hint = f"Change it with `ecc-git study card --id {card['id']}`."
            raise EccError("exists", f"Step {place} has the card {card['id']} already.", hint)
        name, title, asked = draft.new_id("K"), f"Step {place}", _asked_at(draft, place)
        linked = set(re.findall(r"[A-Z]+-\d+", " ".join(question["links"] for question in asked)))
        fixes = [fix for fix in draft.rows("corrections") if fix["id"] in linked]
        defaults = {
            "questions": ", ".join(q["id"] for q in asked)
            or draft.say("no question was asked", "这里没有提问"),
            "corrections": "\n".join(f"{fix['id']}: {fix['canonical']}" for fix in fixes)
            or draft.say("nothing needed correcting", "没有需要修正的说法"),
        }
        row |= {"step": place.step, "status": "active"}
        row["node"] = "none" if place.node == NO_NODE else place.node
        row["corrections"] = ", ".join(fix["id"] for fix in fixes) or "none"
    draft.put("cards", name, tx=draft.tx, **row)
    draft.put_block(name, defaults | values | {"tx": draft.tx}, title)
    return draft.did("card", name)


@operation(
    "done",
    "--status verified",
    may("status", "Traced by default; verified needs a recorded run.", ("traced", "verified")),
    teaches=True,
)
def _done(draft: Draft, values: Values) -> str:
    """Finish the current node, and its Step after the last. It needs a full card and shown mastery."""
    place = draft.place
    if draft.state not in (states.PAUSED, states.REPAIR):
        states.after(draft.state, "done")
    if not draft.is_unfinished():
        raise EccError("unchanged", f"Step {place} is finished already.", "See `ecc-git study status`.")
    card = draft.card_at(place)
    block = draft.log.block(card["id"]) if card else None
    if not card or not block:
        raise EccError("unfinished", f"Step {place} has no card.", "Save one with `ecc-git study card`.")
    if blank := [
        key for key in words.CARD_FIELDS if (is_empty if key == "mastery" else is_blank)(block.fields[key])
    ]:
        hint = f"Fill it with `ecc-git study card --id {block.id}`."
        raise EccError("unfinished", f"{block.id} lacks {', '.join(blank)}.", hint)
    _require_mastery(draft, card)
    status = values.get("status", "traced")
    if status == "verified" and not any(row["result"] == "pass" for row in draft.rows("experiments")):
        hint = "Record the run with `ecc-git study experiment`, or leave the node traced."
        raise EccError("unfinished", "Nothing has been run, so nothing is verified.", hint)
    if (node := draft.row("nodes", place.node)) and node["status"] not in FINAL_NODES:
        draft.put("nodes", place.node, status=status)
    if not draft.nodes_left(place.step):
        finish_step(draft, place.step, block.id, block.fields["mastery"])
    if card["status"] == "active":
        draft.schedule_review(block.id, today(_FIRST_REVIEW_DAYS), draft.say("first review", "首次复习"))
    draft.put("cards", block.id, status=status)
    settle_scenarios(draft)
    return draft.did("done", f"Step {place}", status)


def _require_mastery(draft: Draft, card: Row) -> None:
    asked = _asked_at(draft, Place(card["step"], card["node"])) + _asked_at(draft, draft.place)
    blocks = filter(None, (draft.qa.block(row["id"]) for row in reversed(asked)))
    rated = draft.row("mastery", card["id"])
    if any(row["status"] == "retest-due" for row in asked) or not (
        any(block.fields["verdict"] in words.VERDICTS["correct"] for block in blocks)
        or (rated and rated["level"] in _SHOWS_MASTERY)
    ):
        hint = "Retest with `study ask --parent`, or record what they did with `study mastery`."
        raise EccError("unfinished", f"The learner has not shown mastery of Step {draft.place}.", hint)


@operation(
    "correct",
    "--from-json correction.json",
    may("id", "The correction to change."),
    need("original", "The wrong wording."),
    need("problem", "What is wrong with it."),
    need("canonical", "The right wording."),
    need("evidence", "SRC ids or cited lines."),
    need("stale_pattern", "Literal text that the document must not repeat."),
    may("kind", "Misconception by default.", ("misconception", "conflict")),
    may("of", "The question in which it came up."),
    may("scope", "The cards and questions that it affects."),
    may("retest", "A question that tests it."),
    may("status", "Canonical by default; open blocks the audit.", words.CORRECTION_STATES),
)
def _correct(draft: Draft, values: Values) -> str:
    """Record a misconception (M) or a wrong source (C), and the wording that replaces it."""
    if "id" in values:
        name, new = draft.existing("corrections", values["id"])["id"], {}
    else:
        name = draft.new_id("C" if values.get("kind") == "conflict" else "M")
        new = {"status": "canonical", "scope": values.get("of", f"Step {draft.place}")}
    draft.put("corrections", name, **new | values | {"tx": draft.tx})
    if "of" in values:
        link_correction(draft, values["of"], name)
    if "stale_pattern" in values:
        _retire(draft, name, values["stale_pattern"])
    return draft.did("correct", name)


def _retire(draft: Draft, name: str, pattern: str) -> None:
    """Point summaries with retired wording to its correction, and warn of cards and answers that use it."""
    pointer = draft.say(f" (corrected by {name})", f"（已由 {name} 修正）")
    draft.reword_summaries(lambda line: line + pointer if pattern in line and name not in line else line)
    for block in draft.log.blocks("K") + draft.qa.blocks("Q"):
        if any(teaches(block.fields[key], pattern, may_deny=True) for key in _TAUGHT):
            command = "card" if block.id.startswith("K") else "question"
            draft.warnings.append(f"{block.id} still says that. Reword it with `study {command} --id`.")


@operation(
    "mastery",
    '--id K-001 --level applied --evidence "Added a flag unaided"',
    need("id", "The card."),
    need("level", "How well.", words.MASTERY_LEVELS),
    need("evidence", "What the learner did."),
    may("concept", "The skill; by default the card's conclusion."),
    may("importance", "Medium by default.", words.CONFIDENCES),
    may("confidence", "The learner's own rating.", RATINGS),
)
def _mastery(draft: Draft, values: Values) -> str:
    """Record how well the learner masters a card."""
    card = draft.existing("cards", values["id"])
    new = {} if draft.row("mastery", card["id"]) else {"concept": card["conclusion"], "importance": "medium"}
    draft.put("mastery", card["id"], **new | values | {"tested": today()})
    return draft.did("mastery", card["id"], values["level"])


@operation(
    "review",
    "--subject K-001 --result pass --due 2026-03-01",
    need("subject", "A K or Q id."),
    may("due", "The date of the next review."),
    may("result", "How this one went.", words.REVIEW_RESULTS),
    may("form", "Explain by default.", words.REVIEW_FORMS),
    may("reason", "Why it is due."),
)
def _review(draft: Draft, values: Values) -> str:
    """Schedule a review, record how one went, or both."""
    subject, due, form = values["subject"], values.get("due", ""), values.get("form", "explain")
    draft.existing("questions" if subject.startswith("Q-") else "cards", subject)
    if (due or "result" not in values) and not (re.fullmatch(r"\d{4}-\d\d-\d\d", due) and clock.parse(due)):
        raise EccError(
            "bad-input", "A review needs a due date or a result.", "Write the date like 2026-01-31."
        )
    outcome = {"result": values.get("result", "rescheduled"), "rescheduled": due or "none"}
    pairs = zip(draft.log.rows("reviews"), draft.rows("reviews"), strict=True)
    pending = [pair for pair in pairs if pair[0]["subject"] == subject and is_pending(pair[0])]
    for written, seen in pending:
        draft.log_edit.update_row("reviews", written, outcome)
        seen.update(outcome)
    if "result" in values and not pending:
        draft.append("reviews", due=today(), subject=subject, form=form, **outcome)
    if draft.row("mastery", subject):
        draft.put("mastery", subject, next_review=due or "none")
    if due:
        draft.schedule_review(subject, due, values.get("reason", draft.say("planned", "按计划")), form)
    return draft.did("review", subject, outcome["result"])


OPERATIONS = (_card, _done, _correct, _mastery, _review)
