"""Hand edits that claim what never happened: `check` names each, and the operations repair it."""

import json
import re

import pytest

from ecc_git.study import checks, states
from ecc_git.study.vocabulary import LANGUAGES, VERDICTS
from tests.support import ledgers
from tests.support.ledgers import changed
from tests.support.studying import DONE, LAST_CARD, Checkpoints, pair, path, save, script, sheet

MISSED = 19  # the recall at the last node has been judged wrong
AUDIT = -2  # the questions are closed, and the audit comes next
CLOSED = {"status": "closed"}
Q4_CLOSED = [("LOG", "questions Q-004", CLOSED), ("QA", "questions Q-004", CLOSED), ("QA", "Q-004", CLOSED)]
WHY = {"reason": "Known", "impact": "None at all", "revisit": "Never", "acceptance": "yes"}
PASSED = {"learner_closed_question_phase": True, "learner_consented_to_generation": True}
# Where in the example study, the edits, and what `check` must say.
PROGRESS = {
    "node without a card": (DONE, [("LOG", "nodes NODE-002", {"status": "traced"})], "NODE-002 .* no card"),
    "node never finished": (LAST_CARD + 1, [("LOG", "nodes NODE-002", {"status": "Traced"})], "no `done`"),
    "card of another node": (None, [("LOG", "cards K-002", {"node": "none"})], "NODE-001 .* no card"),
    "verified node": (None, [("LOG", "nodes NODE-001", {"status": "verified"})], "no run verified"),
    "verified card": (None, [("LOG", "cards K-001", {"status": "verified"})], "no run verified"),
    "finished card": (DONE - 1, [("LOG", "cards K-001", {"status": "traced"})], "K-001 .* no `done`"),
    "done Step": (
        DONE - 1,
        [("LOG", "steps 0", {"status": "done", "card": "K-001", "tx": "TX-0006", "evidence": "Knew it"})],
        "Step 0 .* no `done`",
    ),
    "traced scenario": (DONE, [("LOG", "scenarios RUN-encode", {"status": "traced"})], "its nodes are not"),
    "skipped node": (DONE, [("LOG", "nodes NODE-002", {"status": "skipped", **WHY})], "no route adjustment"),
    "stale Step": (DONE, [("LOG", "steps 2", {"status": "stale"})], "no route adjustment"),
    "closed miss": (MISSED, Q4_CLOSED, "Q-004 .* no passed retest"),
    "stale miss": (MISSED, [(*edit[:2], {"status": "stale"}) for edit in Q4_CLOSED], "no passed retest"),
    "unlinked retest": (
        None,
        [(file, target.replace("4", "5"), {"parent": "none"}) for file, target, _ in Q4_CLOSED],
        "Q-004 .* no passed retest",
    ),
    "verdict": (MISSED, [*Q4_CLOSED, ("QA", "Q-004", {"verdict": VERDICTS["correct"].zh})], "no `answer`"),
    "experiment": (None, [("LOG", "experiments EXP-001", {"result": "fail"})], "TX-0024 recorded `pass`"),
    "new experiment": (
        DONE,
        [("LOG", "experiments EXP-009", {"purpose": "a", "command": "b", "result": "pass", "artifact": "c"})],
        "EXP-009 has `pass`",
    ),
    "mastery": (
        DONE,
        [("LOG", "mastery K-001", {"concept": "a", "level": "applied", "evidence": "b"})],
        "K-001 has `applied`",
    ),
    "audit": (AUDIT, [("LOG", "current", {"interaction_state": states.CONSENT})], "do not lead to"),
    "consent": (-1, [("LOG", "front", PASSED)], "learner_consented_to_generation"),
    "ready at once": (
        DONE,
        [("LOG", "current", {"interaction_state": states.READY}), ("LOG", "front", PASSED)],
        "do not lead to",
    ),
}
DIAGRAM = "It is called so, and then returns to its caller with the text.\n```mermaid\ngraph LR\n  {}\n```"
TEXT = {
    "card": (("LOG", "K-001", {"locations": "missing.py"}), "missing.py: .*card --id K-001"),
    "card list": (("LOG", "K-001", {"locations": "rle.py:1、`src/a.rs`"}), "src/a.rs: "),
    "evidence": (("LOG", "evidence SRC-001", {"location": "NOTES.md"}), "NOTES.md: .*evidence --id SRC-001"),
    "answer": (("QA", "Q-001", {"evidence": "lib/io.py"}), "lib/io.py: .*question --id Q-001"),
    "answer in Chinese": (("QA", "Q-001", {"evidence": "lib/io.py 中的 read 函数"}), "lib/io.py: "),
    "correction": (("LOG", "corrections M-001", {"evidence": "gone.py"}), "gone.py: .*correct --id M-001"),
    "pointer": (("LOG", "K-001", {"io": "Text comes in; see reader.py."}), "reader.py: "),
    "diagram": (("LOG", "K-001", {"io": DIAGRAM.format("NODE-001-->NODE-009")}), "shows NODE-009"),
    "box name": (("QA", "Q-001", {"answer": DIAGRAM.format("NODE_001 --> NODE_009")}), "shows NODE-009"),
}
HONEST = [
    ("LOG", "K-001", {"locations": "rle.py, `./rle.py::main`, https://example.com/a/b.py and Node.js"}),
    ("LOG", "K-001", {"io": "It could write out/report.txt, or move into a new decode.py."}),
    ("QA", "Q-001", {"evidence": "A run of `python rle.py a.txt`; Lib/itertools.py (standard library)"}),
    ("LOG", "evidence SRC-001", {"type": "docs", "location": "library/itertools.html"}),
    ("LOG", "K-001", {"io": DIAGRAM.format("RUN-encode --> NODE-001 --> shell[the shell]")}),
]


@pytest.fixture(scope="module", params=LANGUAGES)
def example(request, checkpoints, tmp_path_factory):
    return checkpoints if request.param == "en" else Checkpoints(tmp_path_factory.mktemp("zh"), request.param)


def edit(world, *edits):
    for file, target, values in edits:
        written = path(world, file)
        written.write_text(changed(written.read_text("utf-8"), target, values), "utf-8")


def findings(world, *files):
    problems = json.loads(world.run("study", "check", *files, "--json").out)["problems"]
    return "\n".join(f"{p['path']}:{p['line']}: {p['message']}" for p in problems)


@pytest.mark.parametrize("case", PROGRESS)
def test_progress_set_by_hand_is_named_stops_no_save_and_is_taken_back(world, example, case):
    at, edits, told = PROGRESS[case]
    example.restore(world, at)
    edit(world, *edits)
    assert re.search(rf"\.md:\d\d+: .*{told}.*study repair", findings(world))  # before it is committed, too
    world.json("save")
    assert re.search(told, findings(world, *pair(world)))
    assert re.search(told, world.error("study", "ready")["message"])
    save(world, "note", text="Something unrelated")
    assert save(world, "repair")["warnings"]
    assert findings(world) == ""


def test_a_review_does_not_pass_by_hand(world, example):
    example.restore(world, DONE)
    save(world, "review", subject="K-001", result="fail")
    log = path(world)
    log.write_text(log.read_text("utf-8").replace("| explain | fail |", "| explain | pass |"), "utf-8")
    assert "the review of K-001 has `pass`" in findings(world)
    world.json("save")
    save(world, "repair")
    assert sheet(world).rows("reviews")[0]["result"] == "fail"


def test_a_study_that_was_finished_by_hand_can_be_finished_in_earnest(world, study_at):
    study_at(MISSED)
    ready = {"interaction_state": states.READY, "pending_user_response": "false"}
    edit(world, *Q4_CLOSED, ("LOG", "nodes NODE-002", {"status": "traced"}), ("LOG", "current", ready))
    world.json("save")
    assert save(world, "repair")["next"]["command"] == "ask --parent Q-004"
    for step in script()[MISSED:]:
        said_at = {"tx": world.json("study", "status")["transaction"]} if "tx" in step["fields"] else {}
        save(world, step["operation"], **step["fields"] | said_at)
    assert world.json("study", "document")["status"] == "complete"


@pytest.mark.parametrize("case", TEXT)
def test_a_missing_file_or_an_unknown_node_is_named(world, example, case):
    example.restore(world)
    edit(world, TEXT[case][0])
    assert re.search(rf"\.md:\d\d+: .*{TEXT[case][1]}", findings(world))
    world.json("save")
    save(world, "note", text="Something unrelated")
    assert re.search(TEXT[case][1], world.error("study", "ready")["message"])


@pytest.mark.parametrize("honest", HONEST)
def test_a_file_that_is_only_mentioned_is_no_citation(world, study_at, honest):
    study_at()
    edit(world, honest)
    assert findings(world) == ""


@pytest.mark.parametrize(
    ("sentence", "is_missing"),
    [
        ("The rest is done by `lib/reader.py`.", True),
        ("lib/reader.py 负责读取。", True),
        ("A second format would go into lib/reader.py.", False),
        ("可以新建 lib/reader.py。", False),
        ("The rest is done by lib/reader.py (of the test runner).", False),
        ("The rest is done by lib/json/decoder.py.", False),
    ],
)
def test_an_explanation_may_imagine_a_file_of_the_project_but_not_state_it(
    world, study_at, sentence, is_missing
):
    study_at()
    (world.project / "lib").mkdir()
    (world.project / "lib/writer.py").write_text("pass\n")
    explanation = sheet(world).block("K-001").fields["explanation"]
    edit(world, ("LOG", "K-001", {"explanation": f"{explanation} {sentence}"}))
    assert ("there is no such file" in findings(world)) == is_missing


def test_an_experiment_does_not_pass_by_hand_in_the_document(world, example):
    example.restore(world)
    save(world, "experiment", purpose="An empty text", command="python rle.py ''", result="not-run")
    world.json("study", "document")
    document = path(world, "DOCUMENT")
    text = re.sub(r"(Result: |结果：)not-run", r"\1pass", document.read_text("utf-8"))
    document.write_text(text, "utf-8")
    assert "EXP-002 passes here, and is not-run in the ledger" in findings(world)


def test_a_file_that_went_before_a_repin_was_still_cited_truly(world, study_at):
    study_at(DONE)
    save(world, "card", id="K-001", locations="rle.py")
    world.git("mv", "rle.py", "runs.py", cwd=world.project)
    save(world, "repin", reason="It was renamed")
    assert findings(world) == ""


def test_every_state_that_the_operations_reach_passes(world, example):
    for count in range(1, len(script()) + 1):
        example.restore(world, count)
        assert checks.hand_edits(sheet(world).text, sheet(world, "QA").text) == []


def test_a_log_without_outcomes_as_the_first_release_wrote_it_passes(world, example):
    example.restore(world)
    outcome = r": (traced|verified|pass|correct|wrong|正确|错误|not applicable|不适用)(?= \| pass \| pass)"
    log, count = re.subn(outcome, "", sheet(world).text)
    assert count == 9
    assert checks.hand_edits(log, sheet(world, "QA").text) == []


@pytest.mark.parametrize(
    ("pattern", "new", "told"),
    [
        (r"(flowchart \w+\n)", r'\1  x["NODE-009 decode"]\n', "shows NODE-009"),
        (r"(flowchart \w+\n)", r'\1  n1 --> x["decode"]\n', "shows `decode`"),
        (r"(flowchart \w+\n)", r"\1  n1 --> n99\n", "shows `n99`"),
        (r"(flowchart \w+\n)", r"\1  n1 --> n2 & n99\n", "shows `n99`"),
        (r"(flowchart \w+\n)", r"\1  n1 -- calls --> n2; n2 --> x[code]\n", "shows `code`"),
        (r"(?m)^(- \W*(?:Source|源码).*)rle\.py:19-20", r"\1missing.py", "missing.py: there is no such file"),
        (r"(cold_start_status: \W?)fail", r"\1pass", "cold_start_status"),
        (r"(cold_start_status: \W?)fail", r"\1static-proxy-pass", "cold_start_status"),
    ],
)
def test_a_document_claims_nothing_beyond_its_ledger(world, example, pattern, new, told):
    example.restore(world)
    world.json("study", "document")
    for result in ("pass", "fail") if told == "cold_start_status" else ():
        world.json("study", "cold-start", result, "--evidence", "A new session took the self-checks.")
    assert findings(world) == ""
    document = path(world, "DOCUMENT")
    document.write_text(re.sub(pattern, new, document.read_text("utf-8"), count=1), "utf-8")
    assert told in findings(world)


@pytest.mark.parametrize("language", LANGUAGES)
def test_another_tools_ledger_is_held_to_its_own_rows_and_can_be_imported_for_repair(store, language):
    log = changed(ledgers.text_of(ledgers.LOG, language), "cards K-001", {"node": "NODE-001"})
    qa = changed(ledgers.text_of(ledgers.QA, language), "Q-001", {"verdict": "部分正确，漏了边界"})
    folder = ledgers.write(store, store.project / "docs", {ledgers.LOG: log, ledgers.QA: qa})
    assert re.search("NODE-002 .* no card.*\n.*Q-001 .* no passed retest", findings(store, folder))
    assert len(store.json("study", "import", folder)["notes"]) == 2
    assert save(store, "repair")["state"] == states.PAUSED
    assert findings(store) == ""
