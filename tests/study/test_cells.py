import pytest

from ecc_git.study import checks
from ecc_git.study import vocabulary as words
from ecc_git.study.operations import OPERATIONS
from ecc_git.study.references import ids_in, step_of
from ecc_git.study.vocabulary import LOG, QA
from tests.support.ledgers import changed, text_of
from tests.support.studying import CARDED, refusal, save, sheet

# The row that each operation writes, with the least that makes it valid.
ROWS = {
    "evidence": ("evidence SRC-001", {}),
    "experiment": ("experiments EXP-001", {"result": "not-run", "artifact": "None"}),
    "item": ("open_items U-001", {}),
    "mapping": ("conflicts C-001", {"status": "open"}),
    "comparison": ("comparisons CMP-001", {"level": "same-task", "status": "open"}),
    "sitting": ("sessions S-001", {"result": "advanced"}),
    "note": ("notes NOTE-001", {"status": "new"}),
    "feedback": ("feedback FB-001", {"status": "new"}),
    "correct": ("corrections M-001", {}),
    "mastery": ("mastery K-001", {"level": "applied"}),
    "scenario": ("scenarios RUN-sum", {}),
}
FIELDS = [
    pytest.param(*ROWS[name], field, id=f"{name} {field.name}")
    for name in ROWS
    for field in OPERATIONS[name].fields
    if field.name in words.TABLES[LOG][ROWS[name][0].split()[0]] and field.name not in ("id", "type")
    if field.choices or field.required
]
WRONG = [
    (LOG, "nodes NODE-002", {"micro_step": "7.1"}, "name a Step"),
    (LOG, "nodes NODE-002", {"scenario": "sum"}, "name a scenario"),
    (LOG, "nodes NODE-002", {"order": "first"}, "whole number"),
    (LOG, "nodes NODE-002", {"symbol": ""}, "NODE-002 has no"),
    (LOG, "steps two", {"required": "no", "status": "planned"}, "like 2 or 4.1"),
    (LOG, "steps 2", {"card": "K-009"}, "K-009 is not"),
    (LOG, "cards K-001", {"step": "8"}, "name a Step"),
    (LOG, "cards K-001", {"status": "great"}, "use one of"),
    (LOG, "K-001", {"tx": "yesterday"}, "give the TX id"),
    (LOG, "experiments EXP-001", {"result": "pass"}, "what it printed"),
    (LOG, "experiments EXP-001", {"result": "pass/fail", "artifact": "3"}, "use one of"),
    (LOG, "experiments 1", {"result": "not-run"}, "begin it with EXP-"),
    (LOG, "notes NOTE-001", {"status": "new", "where": "1 / NODE-009"}, "NODE-009 is not"),
    (LOG, "transactions TX-0001", {"receipt": "fine"}, "use one of"),
    (QA, "questions Q-001", {"date": "2026-02-30"}, "write it as"),
    (QA, "questions Q-001", {"type": "riddle"}, "use one of"),
    (QA, "Q-001", {"verdict": "superb"}, "use one of"),
    (QA, "Q-001", {"parent": "the first"}, "give the Q id"),
    (QA, "Q-001", {"answer": words.UNANSWERED.en}, "closed with no answer"),
]
ORDINARY = [
    (LOG, "experiments EXP-001", {"result": "`Pass` (12 tests)", "artifact": "None"}),
    (LOG, "evidence SRC-001", {"status": "E3 已验证", "type": "源码"}),
    (LOG, "open_items U-001", {"blocking": "否", "status": "已解决"}),
    (LOG, "cards K-001", {"status": "done", "step": "Step 1.1"}),
    (LOG, "nodes NODE-002", {"micro_step": "待生成"}),
    (QA, "Q-001", {"verdict": "部分正确，漏了边界"}),
]


def problems(file, target, values):
    texts = {name: text_of(name) for name in (LOG, QA)}
    return checks.check(*(texts | {file: changed(texts[file], target, values)}).values())


@pytest.mark.parametrize(("target", "row", "field"), FIELDS)
def test_a_hand_edit_is_held_to_what_the_command_takes(target, row, field):
    for value in field.choices or ["text"]:
        assert problems(LOG, target, row | {field.name: value}) == []
    assert problems(LOG, target, row | {field.name: "great" if field.choices else ""})


@pytest.mark.parametrize(("file", "target", "values", "told"), WRONG)
def test_a_wrong_cell_is_told_its_fix(file, target, values, told):
    assert told in str(problems(file, target, values))


@pytest.mark.parametrize("case", ORDINARY)
def test_another_writers_wording_passes(case):
    assert problems(*case) == []


@pytest.mark.parametrize(
    ("target", "ours", "theirs", "agrees"),
    [
        ("questions Q-001", {"where": "Step 1"}, {"where": "1.1 / NODE-001"}, True),
        ("questions Q-001", {"where": "2"}, {"where": "1"}, False),
        ("feedback FB-001", {"status": "new"}, {"status": "closed"}, False),
    ],
)
def test_a_row_says_the_same_in_both_files(target, ours, theirs, agrees):
    found = checks.check(changed(text_of(LOG), target, ours), changed(text_of(QA), target, theirs))
    assert (found == []) == agrees


def test_a_suggested_command_does_not_become_a_run_without_its_output(world, study_at):
    study_at(CARDED)
    name = save(world, "experiment", purpose="See it", command="python rle.py", result="not-run")["id"]
    assert "what it printed" in refusal(world, "experiment", id=name, result="pass")["message"]
    assert sheet(world).row("experiments", name)["result"] == "not-run"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("见SRC-001和M-001/C-002。", ["SRC-001", "M-001", "C-002"]),
        ("2/NODE-001, RUN-a/NODE-b.c. Q-001, Q-001", ["NODE-001", "RUN-a", "NODE-b.c", "Q-001"]),
        ("K-means, C-3, data/Q-100.txt, RFC-C-123, (#UNIT-001), K-001a", []),
        ("Q-1", ["Q-1"]),
    ],
)
def test_ids_are_told_from_words_and_paths(text, found):
    assert ids_in(text) == found


def test_a_micro_step_finds_its_step():
    steps = ("2", "2.1", "4.x", "6+", "9")
    wanted = {"2.1.3": "2.1", "Step 2.2": "2", "4.2": "4.x", "7.1": "6+", "5": "", "10": "", "soon": ""}
    assert {micro: step_of(micro, steps) for micro in wanted} == wanted
