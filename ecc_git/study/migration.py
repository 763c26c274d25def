"""Rewriting LOG 3.1 or 4.0 and QA 1.0 as LOG 4.1 and QA 1.1, without inventing any learning."""

from typing import Any, NamedTuple

from ecc_git.core import clock
from ecc_git.records.document import render
from ecc_git.study import states
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.cells import OLDER, UNRECORDED, breaches, broken
from ecc_git.study.checks.records import SHORTEST_ANSWER, agree, done_step_faults
from ecc_git.study.markup import Block, Row, Sheet, as_text, is_blank, is_empty, read, word
from ecc_git.study.markup.edit import Edit, render_row, render_table
from ecc_git.study.markup.scan import raw_cells
from ecc_git.study.references import highest_id, ids_in, step_number
from ecc_git.study.vocabulary import LOG, QA, Term

_UNASKED = Term("尚未询问学习者", "not asked yet")
_WAS_DONE = Term(
    "迁移前已完成；补写知识卡后再标记", "done before the migration; save its card to mark it again"
)
_NODE_STATES = {"queued": "planned", "out-of-scope": "skipped"}
_NEEDED_FIELDS = ("position", "question", "evidence", "changes", "links", "verification", "back")


class Migrated(NamedTuple):
    log: str
    qa: str
    notes: list[str]  # what the learner should know


def migrated(log_text: str, qa_text: str, transaction: str, revision: str) -> Migrated:
    old = read(log_text, LOG)
    log, qa = _reshaped(old), _reshaped(read(qa_text or _empty_qa(old), QA))
    notes = ["Tables of schema 3.1 with other columns stay as notes."] if old.schema == "3.1" else []
    log = _route(log, notes)
    log, qa = _questions(log, qa, transaction, notes)
    log = _aligned_with_qa(log, qa)
    last = highest_id(row["id"] for row in qa.rows("questions"))
    latest = {"last_question_id": last, "last_transaction_id": transaction}
    shared = {"updated_at": clock.stamp(), **latest}
    answers = Edit(qa)
    answers.set_front({"schema_version": words.SCHEMAS[QA], "ledger_path": LOG, **shared})
    answers.set_values("maintenance", latest)
    log, qa = read(_stamped(log, _new_frontmatter(log, revision) | shared), LOG), read(answers.text(), QA)
    log_text, qa_text = (_with_breaches_marked(sheet, log, qa, notes) for sheet in (log, qa))
    return Migrated(log_text, qa_text, notes)


def _empty_qa(log: Sheet) -> str:
    keys = ("project_name", "project_path", "created_at", "updated_at", "write_authorized")
    front = {"document_type": words.DOCUMENT_TYPES[QA], "schema_version": "1.0"}
    headings = "\n\n".join(f"## {term.of(log.language)}" for term in words.HEADINGS[QA].values())
    return render(
        front | {key: log.front[key] for key in keys}, f"# {log.front['project_name']}\n\n{headings}"
    )


def _reshaped(sheet: Sheet) -> Sheet:
    for step in (_with_headings, _with_columns, _with_tables):
        sheet = read(step(sheet), sheet.file)
    return sheet


def _with_headings(sheet: Sheet) -> str:
    edit, language = Edit(sheet), sheet.language
    parents = {}
    for key, term in words.HEADINGS[sheet.file].items():
        if section := sheet.sections.get(key):
            edit.replace_lines(section.line - 1, section.line, f"## {term.of(language)}\n")
            parents[term.en.partition(".")[0]] = section
    added: dict[int, str] = {}
    subheadings = list(words.SUBHEADINGS[sheet.file].items())
    for position, (key, term) in enumerate(subheadings):
        parent = parents.get(term.en.partition(".")[0])
        if parent and key not in sheet.sections and key not in sheet.tables:
            later = (sheet.sections[k].line - 1 for k, _ in subheadings[position:] if k in sheet.sections)
            at = min([parent.end, *later])
            gap = "\n" if at not in added and sheet.lines[at - 1].strip() else ""
            added[at] = f"{added.get(at, gap)}### {term.of(language)}\n\n"
    for at, text in added.items():
        edit.replace_lines(at, at, text)
    return edit.text()


def _with_columns(sheet: Sheet) -> str:
    edit = Edit(sheet)
    for key, table in sheet.tables.items():
        terms = words.TABLES[sheet.file][key]
        missing = [(at, column) for at, column in enumerate(terms) if column not in table.columns]
        for number in range(table.line - 1, table.end) if missing else ():
            if "|" not in sheet.lines[number]:
                continue
            cells = raw_cells(sheet.lines[number])
            for at, column in missing:
                head = (terms[column].of(sheet.language), "---")
                row = number - table.line + 1
                cells.insert(at, f" {head[row] if row < 2 else 'yes' if column == 'required' else 'none'} ")
            edit.replace_lines(number, number + 1, f"|{'|'.join(cells)}|\n")
    return edit.text()


def _with_tables(sheet: Sheet) -> str:
    edit = Edit(sheet)
    for key in words.TABLES[sheet.file].keys() - sheet.tables.keys() - {"navigation", "legend"}:
        if section := sheet.sections.get(key):
            labels = words.LABELS[sheet.file].get(key, {}).values()
            table = render_table(sheet.file, key, sheet.language)
            rows = "".join(render_row([label.of(sheet.language), "none"]) for label in labels)
            gap = "\n" if sheet.lines[section.own_end - 1].strip() else ""
            edit.replace_lines(section.own_end, section.own_end, f"{gap}{table}{rows}\n")
    return edit.text()


def _route(log: Sheet, notes: list[str]) -> Sheet:
    edit, language = Edit(log), log.language
    for step in log.having("steps", "done"):
        if any(done_step_faults(log, step)):
            why = _WAS_DONE.of(language)
            decision = why if is_empty(step["next"]) else f"{step['next']} ({why})"
            edit.update_row("steps", step, {"status": "planned", "next": decision})
            notes.append(f"Step {step['id']} was done. It is planned again until it has a full card.")
    for node in log.rows("nodes"):
        changes = {"status": _NODE_STATES.get(node.status, node["status"])}
        if word(changes["status"]) in ("deferred", "skipped") and is_empty(node["acceptance"]):
            changes |= dict.fromkeys(("reason", "impact", "revisit"), UNRECORDED.of(language))
            changes["acceptance"] = _UNASKED.of(language)
            notes.append(f"{node['id']} is {changes['status']}, which the learner has yet to accept.")
        edit.update_row("nodes", node, changes)
    return read(edit.text(), LOG)


def _questions(log: Sheet, qa: Sheet, new_tx: str, notes: list[str]) -> tuple[Sheet, Sheet]:
    """Give each question a block and a row in both indexes. Where they disagree, the QA's index wins."""
    logged, answers = Edit(log), Edit(qa)
    asked = {block.id: Row(block.fields, summary=block.title) for block in qa.blocks("Q")}
    asked |= {row["id"]: row for sheet in (log, qa) for row in sheet.rows("questions")}
    for name in sorted(name for name in asked if ids_in(name, "Q")):
        known, block = asked[name], qa.block(name)
        fields = block.fields if block else Row(question=known["summary"], where=known["where"])
        status = known.status
        if status != "open" and len(word(fields["answer"])) < SHORTEST_ANSWER:
            status = "open"
            notes.append(f"{name} has no full answer, so it is open again. `study question` takes one.")
        row = {key: known[key] or "none" for key in ("where", "summary", "parent")}
        row |= {"id": name, "status": status}
        transaction = next(iter(ids_in(known["tx"], "TX")), new_tx)
        logged_keys = ("id", "status", "parent") if log.row("questions", name) else row
        logged.put_row("questions", {key: row[key] for key in logged_keys})
        answers.put_row("questions", row | {"tx": transaction})
        filled = {key: UNRECORDED.of(qa.language) for key in _NEEDED_FIELDS if is_empty(fields[key])}
        filled = {k: v for k, v in filled.items() if is_blank(fields[k]) or k not in ("changes", "links")}
        saved = {"status": status, "parent": row["parent"], "tx": transaction, "receipt": "saved"}
        saved |= {} if agree("where", fields["where"], row["where"]) else {"where": row["where"]}
        answers.put_block(name, {**fields, **filled, **saved}, None if block else known["summary"])
    return read(logged.text(), LOG), read(answers.text(), QA)


def _aligned_with_qa(log: Sheet, qa: Sheet) -> Sheet:
    """Copy the status and the place of each QA row to the matching LOG row."""
    edit = Edit(log)
    for table in ("questions", "notes", "feedback"):
        originals = {row["id"]: row for row in qa.rows(table)}
        for row in log.rows(table):
            other = originals.get(row["id"], row)
            differing = (key for key in ("status", "where") if not agree(key, row[key], other[key]))
            edit.update_row(table, row, {key: other[key] for key in differing})
    return read(edit.text(), LOG)


def _with_breaches_marked(sheet: Sheet, log: Sheet, qa: Sheet, notes: list[str]) -> str:
    """Mark the values that the current schema refuses, since replacing them would be a guess."""
    edit, found = Edit(sheet), [*breaches(sheet, log), *broken(sheet, log, qa)]
    for table, place, key, value, _ in found:
        cell = {key: UNRECORDED.of(sheet.language) if is_empty(value) else value + OLDER.of(sheet.language)}
        if isinstance(place, Block):
            edit.put_block(place.id, cell)
        else:
            edit.update_row(table, place, cell)
    if found:
        mark = OLDER.of(sheet.language).strip()
        notes.append(f"Some values of {sheet.file} do not fit the new schema. They stay, marked {mark}.")
    return edit.text()


def _new_frontmatter(log: Sheet, revision: str) -> dict[str, Any]:
    if log.is_current:  # only its QA is older
        return {}
    front, nodes = log.front, log.rows("nodes")
    active = next((row["id"] for row in nodes if row.status == "active"), None)
    named = next((row["id"] for row in nodes if front["current_node"] in (row["id"], row["symbol"])), None)
    node = active or named or "NODE-pending"
    is_paused = bool(named and not active)
    added = {
        "current_micro_step": f"{step_number(front['current_step'])}.1",
        "current_scenario": "map",
        "current_node_id": node,
        "continuation_node_id": node,
        "interaction_state": states.PAUSED if is_paused else states.TEACHING,
        "pending_user_response": is_paused,
        "active_side_question_ids": "none",
        "learner_closed_question_phase": False,
        "learner_consented_to_generation": False,
    }
    kept = {key: front[key] for key in ("current_micro_step", "current_scenario") if front[key]}
    renewed = {"schema_version": words.SCHEMAS[LOG], "qa_path": QA, "current_node": None}
    return added | kept | renewed | {"commit": revision}


def _stamped(log: Sheet, front: dict[str, Any]) -> str:
    transaction, time = front["last_transaction_id"], front["updated_at"]
    edit = Edit(log)
    edit.set_front(front)
    now = Row(log.front | {key: as_text(value) for key, value in front.items()})
    step = f"{now['current_step']} / {now['current_micro_step']}"
    edit.set_values("current", {"step": step, **{key: now[key] for key in words.MIRRORED}})
    edit.set_values("maintenance", {"last_transaction_id": transaction, "saved_at": time})
    deltas = {
        "qa_delta": f"schema {words.SCHEMAS[QA]}",
        "log_delta": f"schema {log.schema} → {words.SCHEMAS[LOG]}",
    }
    receipt = {"read_back": "pass", "validation": "pass", "receipt": "saved"}
    edit.append_row("transactions", {"id": transaction, "time": time, **deltas, **receipt})
    return edit.text()
