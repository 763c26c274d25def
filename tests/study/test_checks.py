import json
import shutil
import subprocess

import pytest

from ecc_git.study import checks, readiness
from ecc_git.study.checks.wording import chat_phrase
from ecc_git.study.vocabulary import CARD_FIELDS, LANGUAGES, LOG, QA
from tests.support.ledgers import ANSWER, changed, text_of, write
from tests.support.world import REPOSITORY

DEFERRED = {"status": "deferred", "reason": "no GPU", "impact": "speed unknown", "revisit": "with a GPU"}
INVALID = {
    "T-01": (QA, "front", {"last_transaction_id": "TX-0001"}, "in the LOG"),
    "T-06": (LOG, "nodes NODE-001", {"status": "traced/verified"}, "exactly one of"),
    "mirror": (LOG, "front", {"current_node_id": "NODE-002"}, "differs from the frontmatter"),
    "state": (LOG, "current", {"interaction_state": "DONE"}, "not an interaction state"),
    "older": (QA, "front", {"schema_version": "1.0"}, "study migrate"),
    "newer": (LOG, "front", {"schema_version": "4.2"}, "not known"),
    "required": (LOG, "steps 2", {"required": "maybe"}, "yes or no"),
    "no card": (LOG, "steps 1", {"card": "K-009"}, "K-009 is missing"),
    "borrowed card": (LOG, "steps 2", {"status": "done", "card": "K-001"}, "card of Step 1"),
    "old transaction": (LOG, "steps 1", {"tx": "TX-0777"}, "TX-0777 is not"),
    "evidence id": (QA, "Q-001", {"links": "见SRC-009"}, "SRC-009 is not"),
    "downstream": (LOG, "nodes NODE-001", {"downstream": "NODE-009"}, "NODE-009 is not"),
    "log state": (LOG, "questions Q-001", {"status": "open"}, "in the LOG"),
    "block state": (QA, "Q-001", {"status": "open"}, "in its block"),
    "own parent": (QA, "questions Q-001", {"parent": "Q-001"}, "descends from itself"),
    "put off": (LOG, "K-001", {"explanation": "TODO: explain"}, "is put off"),
    "wrapped pointer": (QA, "Q-001", {"answer": f"{ANSWER} See my previous\nanswer."}, "depends on a chat"),
    "no reason": (LOG, "nodes NODE-002", {"status": "deferred"}, "no `Reason`"),
    "short": (QA, "Q-001", {"answer": "At the end."}, "under 20"),
    "none": (LOG, "K-001", {"explanation": "none"}, "K-001 has no"),
    "comment": (LOG, "K-001", {"explanation": "<!-- later -->"}, "K-001 has no"),
    "placeholder": (LOG, "K-001", {"io": "takes {{INPUT}}"}, "placeholder"),
    "unsaved": (LOG, "transactions TX-0002", {"receipt": "unsaved-partial"}, "not saved"),
    "chat in a card": (LOG, "K-001", {"answer": "As discussed earlier."}, "depends on a chat"),
    "chat in a conclusion": (LOG, "cards K-001", {"conclusion": "See above."}, "depends on a chat"),
    "chat in a correction": (LOG, "corrections M-001", {"canonical": "同上"}, "depends on a chat"),
    **{f"blank {key}": (LOG, "K-001", {key: ""}, "K-001 has no") for key in CARD_FIELDS},
}
BLOCKED = {
    "T-07": (LOG, "steps 2", {"required": "yes"}, "nonfinal_steps"),
    "T-08": (QA, "Q-001", {"answer": f"{ANSWER} 详见 chat"}, "qa_hidden_chat_dependencies"),
    "teaching": (LOG, "current", {"interaction_state": "TEACHING_CURRENT_NODE"}, "interaction_state"),
    "waiting": (LOG, "current", {"pending_user_response": "true"}, "pending_user_response"),
    "open item": (LOG, "open_items U-001", {"blocking": "是"}, "blocking_open_items"),
    "scenario": (LOG, "scenarios RUN-sum", {"required": "no"}, "scenario_coverage_complete"),
    "pipe": (LOG, "nodes NODE-002", {"io": "a | b", "status": "planned"}, "missing_core_nodes"),
    "unaccepted": (LOG, "nodes NODE-002", DEFERRED | {"acceptance": "no"}, "missing_core_nodes"),
    "unasked": (LOG, "nodes NODE-002", DEFERRED | {"acceptance": "学习者未同意"}, "missing_core_nodes"),
    "correction": (LOG, "corrections M-001", {"status": "open"}, "stale_corrections"),
    "stale card": (LOG, "cards K-001", {"status": "stale"}, "steps_without_durable_knowledge"),
    "wrapped": (LOG, "K-001", {"explanation": "It stops at\na newline."}, "stale_wording"),
    "retired": (QA, "Q-001", {"conclusion": "It stops at a newline."}, "stale_wording"),
}
READY = {
    "T-02 and T-13": (LOG, "front", {}),
    "honest none": (LOG, "K-001", {"questions": "none", "corrections": "无"}),
    "no links": (QA, "Q-001", {"links": "none", "changes": "无"}),
    "deferral": (LOG, "nodes NODE-002", DEFERRED | {"acceptance": "yes"}),
    "resolved": (LOG, "open_items U-001", {"blocking": "yes", "status": "resolved"}),
    "fence": (QA, "Q-001", {"answer": f"{ANSWER}\n```sh\n## see above\n{{{{NAME}}}}\n```"}),
    "denial": (QA, "Q-001", {"conclusion": "It never stops at a newline.", "links": "M-001"}),
    "their words": (
        QA,
        "Q-001",
        {"question": "As you saw, as explained above, it loops; why does it ever stop?"},
    ),
}


def ledger(language, file=LOG, target="front", values=None):
    texts = {name: text_of(name, language) for name in (LOG, QA)}
    return (texts | {file: changed(texts[file], target, values or {})}).values()


@pytest.mark.parametrize("language", LANGUAGES)
class TestInBothLanguages:
    @pytest.mark.parametrize("case", INVALID)
    def test_an_invalid_ledger_is_told_why_and_is_not_ready(self, language, case):
        log, qa = ledger(language, *INVALID[case][:3])
        assert INVALID[case][3] in str(checks.check(log, qa))
        assert readiness.manifest(log, qa).as_json()["ready"] is False

    @pytest.mark.parametrize("case", BLOCKED)
    def test_a_blocker_is_named(self, language, case):
        manifest = readiness.manifest(*ledger(language, *BLOCKED[case][:3]))
        # An unfinished route also shows that the audit cannot have passed.
        unearned = ["hand_edits"] if case in ("T-07", "pipe") else []
        assert [blocker.key for blocker in manifest.audit_blockers] == [BLOCKED[case][3], *unearned]

    @pytest.mark.parametrize("case", READY)
    def test_an_honest_ledger_is_ready(self, language, case):
        assert readiness.manifest(*ledger(language, *READY[case])).blockers == []


def test_the_audit_passes_before_consent():
    manifest = readiness.manifest(*ledger("en", LOG, "front", {"learner_consented_to_generation": False}))
    assert (manifest.as_json()["ready"], manifest.audit_blockers) == (False, [])


def test_a_scenario_is_not_traced_without_a_traced_node():
    log, qa = ledger("en", LOG, "scenarios RUN-gpu", {"required": "yes", "status": "traced"})
    log = changed(log, "nodes NODE-002", DEFERRED | {"scenario": "RUN-gpu", "acceptance": "yes"})
    assert [blocker.key for blocker in readiness.manifest(log, qa).blockers] == ["incomplete_scenarios"]


def test_every_finished_card_must_be_full_and_not_only_the_last_of_its_step():
    log, qa = ledger("en", LOG, "cards K-002", {"step": "1", "status": "traced"})
    blockers = readiness.manifest(changed(log, "K-002", {"tx": "TX-0002"}), qa).blockers
    assert {blocker.key for blocker in blockers} == {"steps_without_durable_knowledge"}


def test_the_lines_that_a_correction_cites_must_exist(world):
    log, qa = ledger("en", LOG, "corrections M-001", {"evidence": "main.rs:3,99"})
    folder = write(world, world.project / "notes", {LOG: log, QA: qa})
    assert "main.rs:99" in world.error("study", "check", folder)["message"]


def test_a_route_with_no_nodes_is_not_ready():
    log, qa = ledger("en")
    log = "".join(line for line in log.splitlines(True) if "| RUN-sum | none | NODE" not in line)
    assert "missing_core_nodes" in [blocker.key for blocker in readiness.manifest(log, qa).blockers]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("| U-001 |", "| U-001 | a |", "cells"),
        ("| U-001 |", "\n| U-001 |", "cut off"),
        ("Evidence needed", "Needs", "table is missing"),
    ],
)
def test_a_broken_table_hides_no_row(old, new, words):
    log, qa = ledger("en")
    assert words in str(checks.check(log.replace(old, new), qa))


@pytest.mark.parametrize(
    "text",
    [
        "同上。",
        "理由同上",
        "详见chat",
        "见之前回答",
        "See above.",
        "as we discussed in the chat",
        "See my previous answer",
    ],
)
def test_a_pointer_to_the_chat_is_found(text):
    assert chat_phrase(text)


@pytest.mark.parametrize(
    "text",
    [
        "在不同上下文中",
        "相同上限",
        "见 chat.py",
        "see the chat handler",
        "values above zero",
        "it prints `see above`",
    ],
)
def test_ordinary_wording_is_no_pointer(text):
    assert not chat_phrase(text)


def test_loose_files_need_no_store_and_cited_lines_must_exist(world):
    folder = write(world, world.project / "docs", {name: text_of(name) for name in (LOG, QA)})
    files = ("--ledger", folder / LOG, "--qa", folder / QA)
    assert world.json("study", "ready", *files)["ready"]
    world.write(world.project / "main.rs", "// shorter\n")
    done = world.run("study", "ready", *files, "--json")
    result = json.loads(done.out)
    assert (done.code, result["ready"], result["blockers"][0]["key"]) == (1, False, "false_locations")
    assert "main.rs:10" in world.error("study", "check", *files)["message"]
    assert not world.store.exists()


def test_files_without_their_code_get_a_warning(world):
    folder = write(world, world.home / "alone", {name: text_of(name) for name in (LOG, QA)})
    world.cwd = world.home
    assert "not checked" in world.json("study", "check", folder)["warnings"][0]
    assert world.json("study", "check", folder, "--project", world.project)["warnings"] == []


def test_only_a_template_may_hold_placeholders(world):
    texts = {name: text_of(name).replace("tally", '"{{PROJECT}}"') for name in (LOG, QA)}
    folder = write(world, world.project, texts)
    assert world.json("study", "check", folder, "--template")["problems"] == []
    assert "placeholder" in world.error("study", "check", folder)["message"]


@pytest.mark.parametrize("data", [b"", b"\xff\xfe", b"---\na: [\n---\n", b"# notes\n", None])
@pytest.mark.parametrize("command", ["check", "ready"])
def test_a_file_that_is_no_ledger_is_refused(world, command, data):
    if data is not None:
        (world.home / "x.md").write_bytes(data)
    assert "x.md" in world.error("study", command, "--ledger", world.home / "x.md")["message"]


@pytest.mark.slow
def test_the_real_pre_commit_runs_the_study_hook(world):
    hooks = world.repository("hooks")
    manifest = (REPOSITORY / ".pre-commit-hooks.yaml").read_text()
    world.write(hooks / ".pre-commit-hooks.yaml", manifest.replace("language: python", "language: system"))
    world.git("add", ".", cwd=hooks)
    world.git("commit", "-m", "hooks", cwd=hooks)
    command = [shutil.which("pre-commit", path=world.env["PATH"]), "try-repo", hooks, "ecc-git-study"]
    for answer, code in ((ANSWER, 0), ("", 1)):
        qa = changed(text_of(QA), "Q-001", {"answer": answer})
        write(world, world.project / "docs", {LOG: text_of(LOG), QA: qa})
        world.git("add", ".", cwd=world.project)
        done = subprocess.run(command, cwd=world.project, env=world.env, capture_output=True, text=True)
        assert done.returncode == code, done.stdout
    assert f"docs/{QA}:" in done.stdout


def test_bare_carriage_returns_are_named():
    log, qa = ledger("en")
    assert "bare CR" in str(checks.check(log.replace("\n", "\r"), qa))
