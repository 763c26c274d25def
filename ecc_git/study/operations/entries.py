"""The operations that add or change one row: evidence, experiments, open items, notes and the like."""

from collections.abc import Callable

from ecc_git.core.errors import EccError
from ecc_git.study import vocabulary as words
from ecc_git.study.ledger.draft import Draft, today
from ecc_git.study.operations.fields import Field, Operation, Values, may, need, operation
from ecc_git.study.vocabulary import RATINGS, YES_NO
from ecc_git.text.phrases import one_line

# Returns the id prefix and the default cells of a new row.
Defaults = Callable[[Draft, Values], tuple[str, Values]]


def _entry(name: str, help: str, example: str, table: str, defaults: Defaults, *fields: Field) -> Operation:
    """Declare an operation that adds a row to `table`, or updates the row that `id` names."""

    def apply(draft: Draft, values: Values) -> str:
        if "id" in values:
            row_id, row = draft.existing(table, values["id"])["id"], dict(values)
        else:
            prefix, usual = defaults(draft, values)
            row_id = draft.new_id(prefix)
            row = {"date": today(), "where": str(draft.place), **usual, **values}
        if table == "evidence":
            row = _as_evidence(draft, draft.row(table, row_id) or {}, row)
        draft.put(table, row_id, **row)
        if table == "experiments":  # `check` holds a result to the last one that was logged
            return draft.did("record" if "result" in values else "update", row_id, values.get("result", ""))
        return draft.did("record", row_id)

    return Operation(name, help, example, (may("id", "The entry to change."), *fields), apply)


def _as_evidence(draft: Draft, old: Values, row: Values) -> Values:
    """Translate the status of an evidence row, and give a location in the code the pinned revision."""
    if "location" in row and (old | row)["type"] in ("source", "config"):
        row = {"version": draft.front["commit"]} | row
    if "status" in row:
        row = row | {"status": words.CLAIMS[row["status"]].of(draft.log.language)}
    return row


def _new_experiment(draft: Draft, values: Values) -> tuple[str, Values]:
    if values["result"] != "not-run" and "artifact" not in values:
        hint = "Give what it printed or wrote as `artifact`. A command that was only suggested is `not-run`."
        raise EccError("bad-input", "An experiment that was run needs its artifact.", hint)
    return "EXP", {}


def _new_item(draft: Draft, values: Values) -> tuple[str, Values]:
    prefix = "R" if values.get("type") == "risk" else "U"
    return prefix, {"type": "uncertainty", "blocking": "no", "status": "open"}


def _new_sitting(draft: Draft, values: Values) -> tuple[str, Values]:
    return "S", {"mode": draft.front["study_mode"], "next": draft.next_action()["why"]}


def _new_quotation(prefix: str, **usual: str) -> Defaults:
    usual["status"] = "new"
    return lambda draft, values: (prefix, {"summary": one_line(values["text"], 120), **usual})


@operation(
    "milestone", '--summary "The whole call chain is traced"', need("summary", "Markdown of any length.")
)
def _milestone(draft: Draft, values: Values) -> str:
    """Sum up what has been reached."""
    draft.log_edit.append_text("milestones", f"**{today()}, Step {draft.place}**\n\n{values['summary']}")
    return draft.did("milestone")


OPERATIONS = (
    _entry(
        "evidence",
        "Record what was read or seen.",
        '--location src/main.py:8-15 --checked "The two returns" --status confirmed',
        "evidence",
        lambda draft, values: ("SRC", {"type": "source"}),
        need("location", "Such as src/main.py:8-15, or a paper's section."),
        need("checked", "What was actually looked at."),
        need("status", "How sure the claim is.", tuple(words.CLAIMS)),
        may("type", "Source by default.", ("source", "config", "run", "paper", "docs", "background")),
        may("version", "Its version or page; for code, the pinned revision."),
        may("supports", "The cards, questions or claims that rest on it."),
    ),
    _entry(
        "experiment",
        "Record a run, a failed attempt, or a command that was only suggested.",
        '--purpose "See the usage line" --command "python main.py" --result not-run',
        "experiments",
        _new_experiment,
        need("purpose", "The hypothesis."),
        need("command", "The command or the change."),
        need("result", "How it went.", words.EXPERIMENT_RESULTS),
        may("artifact", "What it printed or wrote. Needed unless it was not run."),
        may("explanation", "What that means."),
        may("next", "What follows from it."),
    ),
    _entry(
        "item",
        "Record an uncertainty (U) or a risk to reproduction (R), or close one.",
        '--item "Memory use on large files" --needed "One measurement"',
        "open_items",
        _new_item,
        need("item", "What is open."),
        need("needed", "The evidence that would settle it."),
        may("type", "Uncertainty by default.", ("uncertainty", "risk")),
        may("blocking", "Whether it blocks the audit. No by default.", YES_NO),
        may("next", "What to do about it."),
        may("where", "The Step or node that it concerns; the current one by default."),
        may("status", "Open by default.", words.ITEM_STATES),
    ),
    _entry(
        "mapping",
        "Set a claim of the paper or the design beside the code.",
        "--from-json mapping.json",
        "conflicts",
        lambda draft, values: ("C", {"confidence": "medium", "status": "resolved"}),
        need("claim", "The concept or claim."),
        need("source_a", "Where the paper or design says it."),
        need("source_b", "Where the code does it."),
        need("judgement", "Whether they agree, and what that means for reproducing it."),
        may("confidence", "Medium by default.", words.CONFIDENCES),
        may("verification", "How to check it."),
        may("status", "Resolved by default.", words.CONFLICT_STATES),
    ),
    _entry(
        "comparison",
        "Compare with a related method, or note a module that could be combined.",
        "--from-json comparison.json",
        "comparisons",
        lambda draft, values: ("CMP", {"status": "open"}),
        need("level", "How they relate.", words.COMPARISON_LEVELS),
        need("subject", "The method or module."),
        need("shared", "The problem or idea that they share."),
        need("difference", "The key difference or incompatibility."),
        may("hypothesis", "Something that could be tested."),
        may("status", "Open by default.", words.COMPARISON_STATES),
    ),
    _milestone,
    _entry(
        "sitting",
        "Log a sitting as it ends.",
        '--goal "Read main" --result advanced',
        "sessions",
        _new_sitting,
        need("goal", "What it set out to do."),
        need("result", "How it ended.", words.SESSION_RESULTS),
        may("mode", "Its mode and duration."),
        may("ids", "The K and Q ids that it covered."),
        may("evidence", "What the learner showed."),
        may("change", "What changed state."),
        may("next", "The one next action."),
    ),
    _entry(
        "note",
        "Keep a reflection of the learner's.",
        '--text "Guessing first helps me"',
        "notes",
        _new_quotation("NOTE"),
        need("text", "The learner's own words."),
        may("summary", "What they signal."),
        may("confidence", "The learner's own rating.", RATINGS),
        may("wish", "What they want changed."),
        may("adjustment", "What the teacher changes."),
        may("status", "New by default.", words.FEEDBACK_STATES),
    ),
    _entry(
        "feedback",
        "Keep the learner's feedback on the teaching.",
        '--text "Too fast" --rating 2',
        "feedback",
        _new_quotation("FB", type="teaching"),
        need("text", "The learner's own words."),
        may("summary", "The gist."),
        may("type", "What it is about, such as pace."),
        may("difficulty", "What was wrong or hard."),
        may("wish", "What they want."),
        may("rating", "The learner's rating.", RATINGS),
        may("response", "What the teacher answered."),
        may("adjustment", "What the teacher changes."),
        may("status", "New by default.", words.FEEDBACK_STATES),
    ),
)
