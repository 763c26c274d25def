"""The operations for teaching a node, the learner's recall, and questions with their answers."""

import re

from ecc_git.core.errors import EccError
from ecc_git.study import states
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.progress import RETEST, verdict_of
from ecc_git.study.ledger.draft import Draft, today
from ecc_git.study.operations.fields import Values, may, need, operation
from ecc_git.study.vocabulary import YES_NO
from ecc_git.text.phrases import one_line

_TITLE = 80
_FIRST_SENTENCE = re.compile(r"(?<=\w\.) |(?<=。)|\n")


@operation(
    "teach",
    '--summary "main reads one file" --question "What if there is no argument?"',
    need("summary", "What was taught, enough for another session to go on."),
    need("question", "The recall question."),
    may("node", "The node that was taught; any but the current one is refused."),
    may("position", "Exactly where the main line goes on."),
    teaches=True,
)
def _teach(draft: Draft, values: Values) -> str:
    """Record that the current node was taught, and the recall question that was asked."""
    draft.move("teaching-complete")
    if values.get("node", draft.place.node) != draft.place.node:
        message = f"The study is at Step {draft.place}, not at {values['node']}."
        raise EccError("wrong-node", message, "Teach one node at a time; `study continue` moves on.")
    bullets = (
        f"Step {draft.place}: {values['summary']}",
        draft.say("Recall question: ", "回忆题：") + values["question"],
    )
    draft.log_edit.set_text("resume", "\n".join(f"- {' '.join(text.split())}" for text in bullets))
    draft.log_edit.set_values("current", {"position": values.get("position", f"Step {draft.place}")})
    return draft.did("teach", f"Step {draft.place}")


@operation("recall", '--text "It exits with 2"', need("text", "The learner's own words."), teaches=True)
def _recall(draft: Draft, values: Values) -> str:
    """Record the learner's answer to the recall question."""
    draft.move("learner-recall")
    last_bullet = draft.log.content("resume").rpartition("\n")[2]
    label = "- " + draft.say("Recall question: ", "回忆题：")
    asked = last_bullet.removeprefix(label) if last_bullet.startswith(label) else f"Step {draft.place}"
    question = asked + draft.say("\nThe learner's answer: ", "\n学习者的回答：") + values["text"]
    name = _register(draft, {"question": question, "summary": asked, "type": "review", "blocking": "yes"})
    return draft.did("recall", name)


@operation(
    "ask",
    '--question "Why does main return a number?" --type code',
    need("question", "In the learner's words. For a retest, the question and what they answered."),
    may("summary", "A short title."),
    may("type", "Concept by default.", words.QUESTION_TYPES),
    may("parent", "The question that it follows up or retests."),
    may("blocking", "Whether the main line depends on it.", YES_NO),
    teaches=True,
)
def _ask(draft: Draft, values: Values) -> str:
    """Record one question of the learner's, or their answer to a retest."""
    draft.move("side-question")
    if "parent" in values:
        draft.existing("questions", values["parent"])
    return draft.did("ask", _register(draft, values))


def _register(draft: Draft, values: Values) -> str:
    """Add an open question and return its id. The format needs every field, so most get a placeholder."""
    name, waits = draft.new_id("Q"), words.UNANSWERED.of(draft.log.language)
    position = draft.log.values("current")["position"] or f"Step {draft.place}"
    row = {"date": today(), "where": str(draft.place), "type": "concept", "parent": "none", "blocking": "no"}
    row |= values | {"status": "open", "tx": draft.tx, "location": draft.say("section 2", "第 2 节")}
    row |= {
        "summary": one_line(values.get("summary") or values["question"], _TITLE),
        "next": draft.say("answer it", "回答"),
    }
    draft.put("questions", name, **row)
    block = dict.fromkeys(words.QUESTION_FIELDS, waits) | row
    block |= {"position": position, "back": position, "receipt": "saved"}
    block["verdict"] = words.VERDICTS["not-applicable"].of(draft.log.language)
    draft.put_block(name, block, row["summary"])
    draft.set_front(last_question_id=name, active_side_question_ids=name)
    return name


@operation(
    "answer",
    "--from-json answer.json",
    need("answer", "The complete answer, which must make sense without the chat."),
    need("evidence", "What it rests on, such as src/main.py:11."),
    may(
        "verdict",
        "On what the learner said. Wrong and partial call for a retest.",
        tuple(words.VERDICTS),
    ),
    may("conclusion", "The answer in one sentence."),
    may("correct", "What the learner got right."),
    may("missing", "What was missing or wrong."),
    may("changes", "Whether it changes an earlier conclusion."),
    may("links", "Related M, C and SRC ids."),
    may("verification", "The smallest check of it."),
    may("back", "How the main line resumes."),
    may("retest", "The question to retest with."),
    teaches=True,
)
def _answer(draft: Draft, values: Values) -> str:
    """Answer the open question or recall. The study then waits for the learner."""
    was_recall = draft.state == states.ANSWERING_RECALL
    draft.move("answer-saved")
    waiting = draft.having("questions", "open")
    name = (waiting[-1] if waiting else draft.existing("questions", draft.front["last_question_id"]))["id"]
    verdict = values.get("verdict", "not-applicable")
    if was_recall and verdict == "not-applicable":
        raise EccError(
            "bad-input", "A recall needs a verdict.", "Give correct, partial, wrong or insufficient."
        )
    retest = verdict in ("wrong", "partial") or "retest" in values
    nothing = words.NOTHING.of(draft.log.language)
    block = dict.fromkeys(("correct", "missing", "links", "verification"), nothing)
    block |= {"conclusion": _FIRST_SENTENCE.split(values["answer"])[0], "changes": draft.say("no", "否")}
    block |= values | {"verdict": words.VERDICTS[verdict].of(draft.log.language), "tx": draft.tx}
    corrected = re.findall(r"[MC]-\d+", draft.existing("questions", name)["links"])  # while it was open
    draft.put_block(name, block)
    _set_links(draft, name, values.get("links", "none"), tx=draft.tx)
    for correction in corrected:
        link_correction(draft, name, correction)
    set_status(draft, name, "retest-due" if retest else "closed", values.get("retest"))
    if verdict == "correct":
        _close_retested(draft, name)
    draft.set_front(active_side_question_ids="none")
    return draft.did("answer", name, block["verdict"])


def _set_links(draft: Draft, name: str, links: str, **more: str) -> None:
    corrections = ", ".join(re.findall(r"(?<![A-Z])[MC]-\d+", links)) or "none"
    draft.put("questions", name, links=links, corrections=corrections, **more)


def _close_retested(draft: Draft, name: str) -> None:
    passed, child = draft.say(f"retested by {name}", f"已由 {name} 重测"), draft.existing("questions", name)
    while (parent := draft.row("questions", child["parent"])) and parent["status"] == "retest-due":
        set_status(draft, parent["id"], "closed", passed)
        child = parent


def set_status(draft: Draft, name: str, status: str, next_action: str | None) -> None:
    usual = RETEST.of(draft.log.language) if status == "retest-due" else "none"
    draft.put("questions", name, status=status, next=next_action or usual)
    draft.put_block(name, {"status": status})


def link_correction(draft: Draft, name: str, correction: str) -> None:
    row, block = draft.existing("questions", name), draft.qa.block(name)
    known = f"{row['links']} {block.fields['links'] if block else ''} {correction}"
    links = ", ".join(dict.fromkeys(re.findall(r"[A-Z]+-\d+", known)))
    _set_links(draft, name, links)
    draft.put_block(name, {"links": links, "changes": draft.say("yes: ", "是：") + correction})


@operation(
    "question",
    '--id Q-002 --status deferred --reason "The learner will return to it next week"',
    need("id", "The question."),
    need("reason", "Why."),
    may("status", "Its new state.", ("deferred", "stale", "retest-due", "closed")),
    may("answer", "The revised answer."),
    may("conclusion", "The revised conclusion."),
    may("correct", "What the learner got right, revised."),
    may("evidence", "The revised evidence."),
)
def _question(draft: Draft, values: Values) -> str:
    """Defer an answered question, mark it stale or due for a retest, or revise its answer."""
    name, status = values["id"], values.get("status")
    old = draft.existing("questions", name)["status"]
    if old == "open" and draft.state in states.ANSWERING:
        raise EccError("wrong-state", f"{name} waits for its answer.", "Run `ecc-git study answer`.")
    if old == "open" and status and "answer" not in values:  # a migration reopens what has no full answer
        raise EccError("unfinished", f"{name} has no answer.", "Give it as `answer`.")
    was_missed = (block := draft.qa.block(name)) and verdict_of(block.fields["verdict"]) in (
        "wrong",
        "partial",
    )
    if status == "closed" and old != "closed" and (was_missed or old not in ("open", "answered")):
        hint = f"Retest it with `ecc-git study ask --parent {name}`; a correct answer closes both."
        raise EccError("unfinished", f"{name} is {old}, and cannot simply be closed.", hint)
    if status:
        set_status(draft, name, status, values["reason"])
    if status == "deferred":
        draft.put("questions", name, blocking="no")
    revised = {key: values[key] for key in ("answer", "conclusion", "correct", "evidence") if key in values}
    draft.put_block(name, revised | {"tx": draft.tx})
    draft.put("questions", name, tx=draft.tx)
    return draft.did("update", name)


OPERATIONS = (_teach, _recall, _ask, _answer, _question)
