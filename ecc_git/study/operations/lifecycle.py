"""The operations on a study as a whole: its start, contract, pinned revision, audit and consent."""

import re
from collections.abc import Callable, Mapping

from ecc_git.core import clock, resources
from ecc_git.core.errors import EccError
from ecc_git.study import citations, ledger, readiness, revisions, states
from ecc_git.study import vocabulary as words
from ecc_git.study.ledger.draft import Draft, today
from ecc_git.study.operations.fields import Values, may, need, operation
from ecc_git.study.vocabulary import YES_NO
from ecc_git.text.phrases import one_line
from ecc_git.text.tokens import STOP_WORDS

_HAN, _KANA_OR_HANGUL = re.compile("[\u3400-\u9fff]"), re.compile("[\u3040-\u30ff\uac00-\ud7af]")
_STUDY_VERBS = ("learn", "understand", "study", "read", "trace", "follow", "explain", "predict")
_CONTRACT = (
    may("background", "Who the learner is."),
    may("prerequisites", "What they know already."),
    may("motivation", "Why they study this."),
    may("success", "What would prove that they have learned it."),
    may("time", "Time a sitting, and in all."),
    may("style", "How they like to be taught."),
    may("may_run", "Whether the teacher may run the code. No by default.", YES_NO),
    may("may_browse", "Whether the teacher may use the network. No by default.", YES_NO),
    may("may_edit", "Whether the teacher may edit the source. No by default.", YES_NO),
    may("out_of_scope", "What they do not want to learn."),
    may("concern", "What they most want to know now."),
)
_UPKEEP = (
    may("included", "What the final document should cover."),
    may("excluded", "What it should leave out."),
    may("archive_suggested", "Whether the teacher suggests archiving.", YES_NO),
    may("archive_allowed", "Whether the learner allows it.", YES_NO),
)
_CITING_TABLES = (
    "steps",
    "scenarios",
    "nodes",
    "cards",
    "mastery",
    "open_items",
    "corrections",
    "conflicts",
    "comparisons",
)


def _language(values: Values) -> str:
    """Return the language that was asked for, or else that of the goal."""
    if "language" in values:
        return words.ENGLISH if values["language"] == words.ENGLISH else words.CHINESE
    said = values["goal"]
    if said in words.GOALS:  # a keyword is the same in both languages, so the learner's other words decide
        said = " ".join(values.get(field.name, "") for field in _CONTRACT if not field.choices)
    # A Chinese goal may be mostly names from the code, and an English one may quote a Chinese term.
    chinese, latin = len(_HAN.findall(said)), re.findall(r"[a-z][!-~]*", said.lower())
    is_a_sentence = any(name in STOP_WORDS or name in _STUDY_VERBS for name in latin)
    is_chinese = bool(_HAN.match(said)) or (chinese > 0 and (chinese >= len(latin) or not is_a_sentence))
    return words.CHINESE if is_chinese and not _KANA_OR_HANGUL.search(said) else words.ENGLISH


def skeleton(save: ledger.Save, values: Values) -> tuple[str, str]:
    """Return the LOG and the QA of a new study, filled in from the templates."""
    if save.files.log or save.files.qa:
        hint = "Choose another name with --study; `ecc-git status` says what is wrong with those files."
        raise EccError("exists", f"{save.study.folder} holds a study already.", hint)
    language = _language(values)
    name = one_line(ledger.project_name(save.workspace), 80).replace('"', "").replace("\\", "")

    def filled(file: str) -> str:
        text = resources.template(f"study/{language}/{file}").replace("TX-0001", save.id)
        return text.replace("{{TIME}}", clock.stamp()).replace("{{PROJECT_NAME}}", name or save.study.name)

    return filled(words.LOG), filled(words.QA)


@operation(
    "start",
    '--goal "Follow one request to its response"',
    need("goal", f"What the learner wants: {', '.join(words.GOALS)}, or their own words."),
    may(
        "language",
        "Of the files; by default Chinese for a Chinese goal, else English.",
        ("zh-CN", "zh", "en"),
    ),
    *_CONTRACT,
)
def start(draft: Draft, values: Values) -> str:
    """Begin a study of this project, pinned to its code as it is now."""
    draft.set_front(commit=revisions.pin(draft.root))
    _contract.apply(draft, values)
    return draft.did("start")


@operation("contract", "--may-run yes", may("goal", "What the learner wants."), *_CONTRACT, *_UPKEEP)
def _contract(draft: Draft, values: Values) -> str:
    """Change the goal, the learner's permissions or what the document covers."""
    for edit in (draft.log_edit, draft.qa_edit):
        for table, labels in words.LABELS[edit.sheet.file].items():
            edit.set_values(table, {key: value for key, value in values.items() if key in labels})
    return draft.did("contract")


@operation("repin", '--reason "The learner pulled version 2"', need("reason", "Why the study moves on."))
def _repin(draft: Draft, values: Values) -> str:
    """Move the study to today's code. Citations follow lines that moved; those of changed lines are marked
    with the old revision, and queued for review.
    """
    old, new = draft.front["commit"], revisions.pin(draft.root)
    if old == new:
        raise EccError("unchanged", "The code is still at the pinned revision.", "There is nothing to do.")
    if revisions.is_fixed(old):
        pinned = citations.Pinned(draft.root, old)
        _queue_reviews(draft, pinned)
        _carry_entries(draft, pinned.carried)
        _carry_evidence(draft, pinned, new)
        draft.reword_summaries(pinned.carried)
    draft.set_front(commit=new)
    draft.log_edit.set_values("maintenance", {"checked_at": today()})
    draft.append(
        "adjustments", date=today(), change=f"{old} → {new}", reason=values["reason"], confirmed="yes"
    )
    return draft.did("repin")


def _queue_reviews(draft: Draft, pinned: citations.Pinned) -> None:
    for block in draft.log.blocks("K") + draft.qa.blocks("Q"):
        changes = pinned.changed("\n".join(_claims(block.fields).values()), marked=False)
        if cited := ", ".join(change.citation for change in changes if change.kind != "moved"):
            reason = draft.say(f"cited lines changed: {cited}", f"引用的代码已变化：{cited}")
            draft.schedule_review(block.id, today(), reason, "trace")
            draft.warnings.append(f"{block.id} cites {cited} of the old code. Reread it, and reword it.")


def _claims(fields: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in fields.items() if key not in words.VERBATIM}


def _carry_entries(draft: Draft, carried: Callable[[str], str]) -> None:
    def changes(fields: Mapping[str, str]) -> dict[str, str]:
        return {key: new for key, old in _claims(fields).items() if (new := carried(old)) != old}

    for block in draft.log.blocks("K") + draft.qa.blocks("Q"):
        if fields := changes(block.fields):
            draft.put_block(block.id, fields)
    for table in _CITING_TABLES:
        for row in draft.log.rows(table):
            cells = {key: row[key] for key in words.TABLES[words.LOG][table]}
            draft.log_edit.update_row(table, row, changes(cells))


def _carry_evidence(draft: Draft, pinned: citations.Pinned, new: str) -> None:
    """Update the citations in the evidence table. Rows that name another revision stay as they are."""
    for row in draft.log.rows("evidence"):
        is_ours = pinned.revision.startswith(row["version"]) or not revisions.is_fixed(row["version"])
        if is_ours and pinned.cited(row["location"]):
            cells = {key: pinned.carried(row[key]) for key in ("location", "checked")}
            version = new if revisions.is_fixed(row["version"]) else row["version"]
            draft.log_edit.update_row("evidence", row, cells | {"version": version})


@operation("close-questions", teaches=True)
def _close_questions(draft: Draft, values: Values) -> str:
    """Record that the learner has no more questions."""
    draft.move("no-more-questions")
    draft.require_questions_settled()  # no question can be asked after this
    draft.set_front(learner_closed_question_phase=True)
    return draft.did("close")


def _blockers(draft: Draft) -> list[str]:
    return list(map(str, readiness.manifest(draft.log.text, draft.qa.text, draft.root).audit_blockers))


@operation("audit", teaches=True)
def _audit(draft: Draft, values: Values) -> str:
    """Check all but consent, and record the result. After a failure, repair and run it again."""
    if draft.state == states.REPAIR:
        draft.move("repair-complete")
    draft.blockers = _blockers(draft)
    draft.move("audit-fail" if draft.blockers else "audit-pass")
    draft.log_edit.set_values("maintenance", {"checked_at": today()})
    return draft.did("failed" if draft.blockers else "passed")


@operation("consent", teaches=True)
def _consent(draft: Draft, values: Values) -> str:
    """Record the learner's yes to writing the document."""
    draft.move("consent")
    if blockers := _blockers(draft):
        message = "\n  ".join(["The ledger has changed since its audit:", *blockers])
        raise EccError("not-ready", message, "Settle that, then ask again.", blockers=blockers)
    draft.set_front(learner_consented_to_generation=True)
    return draft.did("consent")


@operation("decline", teaches=True)
def _decline(draft: Draft, values: Values) -> str:
    """Record the learner's no, and reopen the questions."""
    draft.move("decline")
    draft.set_front(learner_closed_question_phase=False)
    return draft.did("decline")


OPENING = (start, _contract, _repin)
CLOSING = (_close_questions, _audit, _consent, _decline)
