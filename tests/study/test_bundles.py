import pytest

from ecc_git.study import vocabulary as words
from ecc_git.study.markup import read
from ecc_git.study.operations import OPERATIONS
from ecc_git.study.vocabulary import LOG, QA
from tests.support.ledgers import ANSWER, changed, older, text_of, write
from tests.support.studying import refusal, save


def current():
    return {name: text_of(name) for name in (LOG, QA)}


def stored(world, name):
    return next(world.store.glob(f"projects/*/study/*/{name}")).read_text()


def bring(world, texts):
    return world.json("study", "import", write(world, world.project / "docs", texts))


def test_a_bundle_goes_in_and_out_unchanged(store):
    bring(store, current())
    assert store.subjects()[0] == "TX-0003(tally): import the study"
    assert store.json("study", "ready")["ready"]
    store.json("study", "export", store.home / "out")
    assert {name: (store.home / "out" / name).read_text() for name in (LOG, QA)} == current()
    assert store.error("study", "import", store.home / "out")["code"] == "exists"


def test_no_path_of_this_machine_is_committed(store):
    log = changed(
        text_of(LOG), "front", {"project_path": str(store.project), "qa_path": f"{store.home}/{QA}"}
    )
    log = changed(
        log, "K-001", {"locations": f"{store.project}/main.rs:10", "io": f"reads {store.home}/in.txt"}
    )
    bring(store, current() | {LOG: log})
    assert str(store.folder) not in store.git("log", "-p")
    fields = read(stored(store, LOG)).block("K-001").fields
    assert (fields["locations"], fields["io"]) == ("main.rs:10", "reads ~/in.txt")


def test_an_invalid_bundle_or_a_dry_run_imports_nothing(store):
    before = store.subjects()
    folder = write(store, store.project, current())
    assert store.json("study", "import", folder, "--dry-run")["commit"] is None
    store.write(folder / QA, changed(text_of(QA), "Q-001", {"answer": ""}))
    assert store.error("study", "import", folder)["code"] == "invalid"
    assert store.subjects() == before


def test_export_asks_before_it_replaces_other_text(store):
    bring(store, current())
    store.write(store.home / QA, "mine")
    assert store.error("study", "export", store.home)["code"] == "needs-confirmation"
    assert (store.home / QA).read_text() == "mine"
    store.json("study", "export", store.home, "--yes")
    assert (store.home / QA).read_text() == text_of(QA)


@pytest.mark.parametrize("language", words.LANGUAGES)
def test_migrating_needs_a_yes_and_the_original_stays_in_history(store, language):
    log = changed(older(LOG, language), "nodes NODE-002", {"status": "out-of-scope"}) + "\nMy own note.\n"
    bring(store, {LOG: log, QA: changed(older(QA, language), "Q-002", {"answer": "Soon."})})
    assert store.json("study", "check")["problems"] == []
    assert "migrate" in store.error("study", "check", "--strict")["message"]
    assert store.error("study", "ready")["code"] == "not-ready"
    assert store.error("study", "migrate")["code"] == "needs-confirmation"
    assert len(store.json("study", "migrate", "--yes")["notes"]) == 3
    assert store.json("study", "check", "--strict")["problems"] == []
    new, qa = read(stored(store, LOG)), read(stored(store, QA))
    assert [new.row("steps", "1")["status"], new.row("nodes", "NODE-002")["status"]] == ["planned", "skipped"]
    assert [qa.block("Q-001").fields["answer"], qa.block("Q-002").fields["status"]] == [ANSWER, "open"]
    assert "My own note." in new.text
    path = next(store.store.glob(f"projects/*/study/*/{LOG}")).relative_to(store.store)
    assert store.git("show", f"HEAD~:{path}").strip() == log.strip()
    assert store.json("study", "migrate")["commit"] is None
    assert store.json("study", "status")["transaction"] == new.front["last_transaction_id"]


def test_a_lone_log_of_schema_3_gains_its_qa(store):
    headings = words.HEADINGS[LOG] | words.OLDER_HEADINGS[LOG, "3.1"]
    body = "".join(
        f"## {term.zh}\n\n| 甲 | 乙 |\n| - | - |\n| {key} | 旧 |\n\n" for key, term in headings.items()
    )
    front = read(older(LOG)).document.with_fields({"schema_version": "3.1", "current_scenario": None})
    bring(store, {LOG: front.with_body(body).text})
    store.json("study", "migrate", "--yes")
    assert store.json("study", "check", "--strict")["problems"] == []
    assert stored(store, LOG).count("| 旧 |") == len(headings)


def test_an_older_label_on_one_file_relaxes_nothing(world):
    folder = write(world, world.project, current() | {QA: older(QA)})
    assert "older than 1.1" in world.error("study", "check", folder)["message"]


def test_what_an_older_schema_allowed_is_kept_and_marked(store):
    log = changed(older(LOG, "en"), "experiments EXP-001", {"result": "worked", "purpose": ""})
    bring(store, {LOG: changed(log, "mastery K-007", {"level": "applied"}), QA: older(QA, "en")})
    assert "marked (older schema)" in store.json("study", "migrate", "--yes")["notes"][-1]
    new = read(stored(store, LOG))
    assert [new.rows("experiments")[0][key] for key in ("result", "purpose")] == [
        "worked (older schema)",
        "not recorded in the older schema",
    ]
    assert new.rows("mastery")[0]["id"] == "K-007 (older schema)"
    assert store.json("study", "check", "--strict")["problems"] == []


def test_a_migrated_study_goes_on_inside_an_open_ended_step(store):
    log = older(LOG, "en").replace("\n| 1 | none | done |", "\n| 1.x | none | active |")
    log = changed(log, "nodes NODE-001", {"micro_step": "1.1", "status": "active"})
    log = changed(log, "nodes NODE-002", {"micro_step": "1.2", "status": "queued"})
    bring(store, {LOG: log, QA: changed(older(QA, "en"), "Q-002", {"answer": "Soon."})})
    store.json("study", "migrate", "--yes")
    assert refusal(store, "question", id="Q-002", status="closed", reason="Told")["code"] == "unfinished"
    save(store, "question", id="Q-002", status="closed", reason="Told", answer=ANSWER)
    save(store, "teach", summary="It adds.", question="What?")
    save(store, "recall", text="Numbers")
    assert (
        save(store, "answer", answer=ANSWER, evidence="main.rs:1", verdict="correct")["next"]["command"]
        == "card"
    )
    card = {field.name: ANSWER for field in OPERATIONS["card"].fields if field.required}
    save(store, "card", **card | {"locations": "main.rs:1", "evidence": "confirmed"})
    save(store, "continue", tx=save(store, "done")["transaction"])
    assert store.json("study", "status")["node"] == "NODE-002"
    save(store, "step", id="1.x", status="skipped", reason="Enough", impact="Little", acceptance="Yes")
    assert read(stored(store, LOG)).row("nodes", "NODE-002")["status"] == "skipped"


def test_an_unreadable_document_gets_one_reason(world):
    folder = write(world, world.project, current() | {words.DOCUMENT: "---\ra: b\r---\r"})
    message = world.error("study", "check", folder)["message"]
    assert "bare CR" in message
    assert message.count(words.DOCUMENT) == 1
