"""A small finished ledger about a Rust program, in either language, and its older forms."""

from functools import cache

from ecc_git.records.document import render
from ecc_git.study import vocabulary as words
from ecc_git.study.markup import read
from ecc_git.study.markup.edit import Edit, render_block, render_table
from ecc_git.study.vocabulary import LOG, QA

TIME = "2026-03-01T10:00:00Z"
ANSWER = "The loop ends when the reader returns zero bytes."
_SHARED = {"project_name": "tally", "project_path": ".", "created_at": TIME, "updated_at": TIME}
_SHARED |= {"write_authorized": "yes", "last_question_id": "Q-003", "last_transaction_id": "TX-0002"}
_MIRRORED = {
    "current_scenario": "RUN-sum",
    "current_node_id": "NODE-001",
    "continuation_node_id": "NODE-001",
    "interaction_state": "READY_TO_GENERATE",
    "pending_user_response": "false",
    "active_side_question_ids": "none",
}
_FRONT = {
    LOG: _SHARED
    | _MIRRORED
    | {
        "qa_path": QA,
        "study_mode": "new",
        "current_step": "1",
        "current_micro_step": "1.1",
        "learner_closed_question_phase": True,
        "learner_consented_to_generation": True,
    },
    QA: _SHARED | {"ledger_path": LOG},
}
_QUESTIONS = [{"id": f"Q-00{n}", "summary": "When does it stop?", "status": "closed"} for n in (1, 2, 3)]
_DONE = {"required": "yes", "status": "done", "evidence": "predicted the sum", "card": "K-001"}
_RETIRED = {"canonical": "it stops on zero bytes", "stale_pattern": "stops at a newline"}
_ROWS = {
    LOG: {
        "steps": [{"id": "1", **_DONE, "tx": "TX-0002"}, {"id": "2", "required": "no", "status": "planned"}],
        "scenarios": [{"id": "RUN-sum", "required": "yes", "status": "verified"}],
        "nodes": [{"id": f"NODE-00{n}", "scenario": "RUN-sum", "status": "verified"} for n in (1, 2)],
        "cards": [
            {
                "id": "K-001",
                "step": "1",
                "node": "NODE-001, NODE-002",
                "mastery": "predicted the sum",
                "status": "verified",
            }
        ],
        "evidence": [{"id": "SRC-001", "type": "source", "location": "main.rs:10", "status": "E1"}],
        "open_items": [{"id": "U-001", "blocking": "no", "status": "open"}],
        "corrections": [{"id": "M-001", **_RETIRED, "status": "canonical"}],
        "questions": _QUESTIONS,
        "transactions": [{"id": f"TX-000{n}", "time": TIME, "receipt": "saved"} for n in (1, 2)],
    },
    QA: {"questions": _QUESTIONS},
}
_CARD = dict.fromkeys(words.CARD_FIELDS, "main adds up what it reads") | {
    "tx": "TX-0002",
    "locations": "main.rs:10",
}
_ANSWERED = dict.fromkeys(words.QUESTION_FIELDS, "about the loop") | {"parent": "none", "answer": ANSWER}
_ANSWERED |= {
    "date": TIME[:10],
    "verdict": "correct",
    "status": "closed",
    "tx": "TX-0002",
    "receipt": "saved",
}


def _under(file, key, language):
    if key == "card_details":
        return render_block(LOG, language, "K-001", "Step 1 / NODE-001", _CARD)
    if key == "answers":
        return "\n".join(render_block(QA, language, q["id"], q["summary"], _ANSWERED) for q in _QUESTIONS)
    rows = _ROWS[file].get(key, ())
    if key == "current":
        values = {name: _FRONT[LOG][name] for name in words.MIRRORED} | {"step": "1 / 1.1"}
        rows = [{"item": words.LABELS[LOG][key][k].of(language), "value": v} for k, v in values.items()]
    return render_table(file, key, language, rows) if key in words.TABLES[file] else ""


@cache
def text_of(file, language="en"):
    parts = []
    for key, term in words.HEADINGS[file].items():
        parts += [f"## {term.of(language)}\n", _under(file, key, language)]
        for inner, title in words.SUBHEADINGS[file].items():
            if title.en.partition(".")[0] == term.en.partition(".")[0]:
                parts += [f"### {title.of(language)}\n", _under(file, inner, language)]
    front = {"document_type": words.DOCUMENT_TYPES[file], "schema_version": words.SCHEMAS[file]}
    return render(front | _FRONT[file], "\n".join(filter(None, parts)))


def changed(text, target, values):
    """`target` is `front`, `current`, a block's id, or a table's key and a row's id."""
    edit = Edit(read(text))
    if target in ("front", "current"):
        edit.set_front(values)
        if target == "current":
            edit.set_values("current", values)
    elif " " in target:
        table, row = target.split()
        edit.put_row(table, {"id": row, **values})
    else:
        edit.put_block(target, values)
    return edit.text()


def older(file, language="zh-CN"):
    """As LOG 4.0 or QA 1.0."""
    sheet = read(text_of(file, language))
    edit = Edit(sheet)
    for key in (key for name, key in words.ADDED_COLUMNS if name == file):
        table = sheet.tables[key]
        keep = [column not in words.ADDED_COLUMNS[file, key] for column in table.columns]
        for number in range(table.line - 1, table.end):
            cells = zip(sheet.lines[number].split("|")[1:-1], keep, strict=True)
            edit.replace_lines(number, number + 1, f"|{'|'.join(cell for cell, kept in cells if kept)}|\n")
    for block in sheet.blocks("Q"):
        edit.replace_lines(block.spans["tx"][0], block.spans["receipt"][1], "")
    if file == LOG:
        edit.replace_lines(sheet.sections["card_details"].line - 1, sheet.blocks("K")[-1].end, "")
        edit.replace_lines(sheet.sections["transactions"].line - 1, sheet.sections["transactions"].end, "")
        edit.set_front(dict.fromkeys(_MIRRORED) | {"current_scenario": "RUN-sum", "current_node": "NODE-001"})
    edit.set_front({"schema_version": words.OLDER_SCHEMAS[file][0], "last_transaction_id": None})
    return edit.text().replace("| verified |", "| traced |")


def write(world, folder, texts):
    world.write(world.project / "main.rs", "// a line\n" * 12)
    for name, text in texts.items():
        world.write(folder / name, text)
    return folder
