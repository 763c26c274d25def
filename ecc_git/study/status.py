"""The status of a study: what a new session needs to resume it, and which cited lines have changed."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from ecc_git.core.errors import EccError
from ecc_git.store.workspace import Workspace
from ecc_git.study import citations, ledger, markup, states
from ecc_git.study.document.checks import is_up_to_date
from ecc_git.study.ledger import unsaved
from ecc_git.study.ledger.draft import UNSETTLED, NextAction, View
from ecc_git.study.markup import Sheet
from ecc_git.study.references import ids_in
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA


def listing(workspace: Workspace) -> list[dict[str, Any]]:
    """List the studies with their next actions. Those need the files, since the index has only the state."""
    found = []
    for row in ledger.rows(workspace):
        study = ledger.Study(row.id, row.scope)
        files, kept = ledger.read(workspace, study), unsaved.waiting(workspace.store, study)
        command = next_action(View(files.log, files.qa), bool(kept), files.document)["command"]
        place = row.data["brief"].partition(". Next:")[0]
        if command.startswith(("export", "review")):
            place = f"complete at {row.data['transaction']}"
        brief = f"{place}. Next: `study {command}`"
        found.append({"name": row.id, "scope": row.scope, "state": row.topic, **row.data, "brief": brief})
    return found


def resume(workspace: Workspace, study: ledger.Study) -> dict[str, Any]:
    files = ledger.read(workspace, study)
    view, kept = View(files.log, files.qa), unsaved.waiting(workspace.store, study)
    current, summary = view.log.values("current"), view.log.content("resume").splitlines()
    return {
        "study": study.name,
        "path": study.folder,
        "language": view.log.language,
        "state": view.state,
        "transaction": view.front["last_transaction_id"],
        "revision": view.front["commit"],
        "step": view.front["current_step"],
        "micro_step": view.front["current_micro_step"],
        "scenario": view.front["current_scenario"],
        "node": view.front["current_node_id"],
        **{key: current[key] for key in ("goal", "position", "concern")},
        "resume": [line.removeprefix("- ") for line in summary if line.strip("- ")],
        "contract": view.log.values("contract"),
        **{table: view.log.rows(table) for table in ("steps", "scenarios", "nodes", "cards", "corrections")},
        "open_questions": [_question(view, row) for row in view.having("questions", *UNSETTLED)],
        "open_items": view.having("open_items", "open"),
        "open_feedback": view.having("feedback", "new", "in-progress", "retest-due"),
        "notes": view.log.rows("notes")[-3:],
        "last_sitting": next(reversed(view.log.rows("sessions")), None),
        "due_reviews": [
            {k: row[k] for k in ("due", "subject", "reason", "form")} for row in view.due_reviews()
        ],
        "unsaved": kept,
        "next": next_action(view, bool(kept), files.document),
    }


def _question(view: View, row: dict[str, str]) -> dict[str, str]:
    block = view.qa.block(row["id"])
    return {**row, "question": block.fields["question"] if block else row["summary"]}


def next_action(view: View, has_unsaved: bool, document: str) -> NextAction:
    if has_unsaved:
        return view.action("retry", "Retry or discard the unsaved input.", "重试或丢弃未保存的输入。")
    if view.state != states.READY or not is_up_to_date(markup.read(document, DOCUMENT), view.log):
        return view.next_action()
    if due := view.due_reviews():
        return view.action(f"review --subject {due[0]['subject']}", "A review is due.", "有一项复习已到期。")
    return view.action("export", "The study is complete.", "学习已完成。")


def report(workspace: Workspace, study: ledger.Study) -> dict[str, Any]:
    """List the entries whose cited lines changed (`stale`), and those whose lines only moved (`moved`)."""
    root, files = ledger.project_root(workspace), ledger.read(workspace, study)
    log, qa = markup.read(files.log, LOG), markup.read(files.qa, QA)
    at = cache(lambda revision: citations.Pinned(root, revision))
    pinned = at(log.front["commit"])
    if not pinned.code.pinned:
        message = f"The study's revision ({pinned.revision or 'none is pinned'}) is not in {root}."
        hint = "Fetch that commit. An `uncommitted:` revision can be read only on the machine that pinned it."
        raise EccError("unknown-revision", message, hint)
    sources = {}
    for row in log.rows("evidence"):  # each is judged from its own revision, if it names one that is here
        own = at(row["version"])
        sources[row["id"]] = (own if own.code.pinned else pinned).changed(row["location"])
    found = [("evidence", name, changes) for name, changes in sources.items()]
    for kind, name, text in _entries(log, qa):
        supporting = [row["id"] for row in log.rows("evidence") if name in ids_in(row["supports"])]
        inherited = [c for source in ids_in(text, "SRC") + supporting for c in sources.get(source, [])]
        found.append((kind, name, pinned.changed(text) + inherited))
    result: dict[str, Any] = {"study": study.name, "revision": pinned.revision, "stale": [], "moved": []}
    for kind, name, changes in found:
        if changes:
            group = "moved" if all(change.kind == "moved" for change in changes) else "stale"
            listed = [change._asdict() for change in dict.fromkeys(changes)]
            result[group].append({"id": name, "kind": kind, "changes": listed})
    return result


def _entries(log: Sheet, qa: Sheet) -> Iterator[tuple[str, str, str]]:
    for card in log.blocks("K"):
        row = log.row("cards", card.id) or markup.Row()
        yield "card", card.id, "\n".join([*card.fields.values(), row["evidence"]])
    for answer in qa.blocks("Q"):
        yield "answer", answer.id, "\n".join(text for key, text in answer.fields.items() if key != "question")
    for row in log.rows("corrections"):
        yield "correction", row["id"], f"{row['canonical']}\n{row['evidence']}"
