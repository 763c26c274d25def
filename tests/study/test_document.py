"""A study driven through the commands, its document, and that document spoiled in each way."""

import json
import re

import pytest

from ecc_git.study import markup
from ecc_git.study.document import checks, rules, sections
from ecc_git.study.markup.edit import Edit
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA, UNIT_PARTS
from tests.support.studying import copy_machine
from tests.support.world import DATA, World, needs_data

CODE = 'fn main() {\n    greet();\n}\n\nfn greet() {\n    println!("hi");\n}\n'
STALE = "greet returns the text"
ROUTE = {
    "steps": [
        {"id": "1", "topic": "Greeting", "criterion": "Predict the output"},
        {"id": "2", "topic": "History", "criterion": "Name a use", "status": "skipped"}
        | {"reason": "Known already", "acceptance": "Skip it"},
    ],
    "scenarios": [{"id": "RUN-hi", "name": "Say hi", "entry": "cargo run"}],
    "nodes": [
        {"symbol": "main", "scenario": "RUN-hi", "micro_step": "1.1"},
        {"symbol": 'greet<"T">', "scenario": "RUN-hi", "micro_step": "1.2", "caller": "main"},
    ],
}


def do(world, command, **fields):
    return world.json("study", command, "--from-json", "-", stdin=json.dumps(fields))


def learn(world, subject, lines, **card):
    do(world, "teach", summary=f"How {subject} works", question=f"What does {subject} do?")
    do(world, "recall", text="It leads to one line of output")
    do(
        world,
        "answer",
        verdict="correct",
        answer="It leads to one printed line.",
        evidence=f"main.rs:{lines}",
    )
    fields = {
        "conclusion": f"{subject} takes part in the greeting",
        "prerequisites": "Functions in Rust",
        "objective": f"Explain {subject}",
        "position": f"{subject} is on the only path of RUN-hi",
        "explanation": f"In {subject} nothing branches: statements run once | in order.\n\n## Not a heading",
        "locations": f"main.rs:{lines}",
        "io": "It takes no argument, and returns the unit type.",
        "rationale": "A function of its own can be tested apart from main.",
        "evidence": "E1; never run on Windows",
        "self_check": "How many lines are printed?",
        "answer": "One, since the macro is called exactly once.",
        "next": "The next call leads toward the output.",
        "mastery": "Predicted the output unaided",
    }
    do(world, "card", **fields | card)
    return do(world, "done")["transaction"]


def begin(world, language="en", **card):
    world.write(world.project / "main.rs", CODE)
    do(world, "start", goal="understand", language=language)
    do(world, "route", **ROUTE)
    do(world, "continue", tx=learn(world, "the project", "1", **card))
    return world


def finish(world):
    do(world, "continue", tx=learn(world, "main", "1-3"))
    do(world, "evidence", location="main.rs:6", checked="The macro prints", status="confirmed")
    last = learn(world, "greet", "5-7")
    asked = do(world, "ask", question=f"So, as discussed above, {STALE} at main.rs:99?")["id"]
    do(world, "answer", answer="No: it prints, and returns nothing.", evidence="SRC-001")
    fix = {"problem": "It has no value", "canonical": "greet prints the text", "evidence": "SRC-001"}
    last = do(world, "correct", original=STALE, stale_pattern=STALE, of=asked, **fix)["transaction"]
    do(world, "continue", tx=last)
    for command in ("close-questions", "audit", "consent"):
        do(world, command)
    return world


def path_of(world, name):
    return next(world.store.glob("projects/*/study/*")) / name


def texts(world):
    return [path_of(world, name).read_text(encoding="utf-8") for name in (DOCUMENT, LOG, QA)]


def assert_checks(world):
    files = (
        "--ledger",
        path_of(world, LOG),
        "--qa",
        path_of(world, QA),
        "--document",
        path_of(world, DOCUMENT),
    )
    assert world.json("study", "check", *files)["problems"] == []
    world.assert_sound()


def documented(folders, language):
    world = finish(begin(World(folders.mktemp("study")), language))
    do(world, "document")
    return world


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return documented(tmp_path_factory, "en")


@pytest.fixture(scope="module")
def form(tmp_path_factory):
    return documented(tmp_path_factory, "zh-CN")


@pytest.fixture(scope="module", params=["book", "form"])
def finished(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def own(finished, world):
    """A copy that a test may change."""
    copy_machine(finished.folder, world.folder)
    return world


def test_t14_the_document_passes_both_phases_and_is_one_numbered_commit(finished):
    text, log, qa = texts(finished)
    sheet = markup.read(text)
    assert_checks(finished)
    assert finished.subjects()[0].startswith(f"{sheet.front['source_transaction_id']}(shop): ")
    assert [sheet.front[key] for key in ("status", "cold_start_status")] == ["complete", "not-run"]
    assert (rules.chapter_steps(sheet) or [unit.fields["steps"] for unit in sheet.blocks("UNIT")]) == [
        "0",
        "1",
    ]
    second = text.partition('<a id="unit-002">')[2]
    assert all(f"In {name} nothing branches" in second for name in ("main", "greet"))
    pending = text.replace("validated", "pending", 1)
    assert checks.check(pending, log, qa, preflight=True) == []
    assert checks.check(pending, log, qa) and checks.check(text, log, qa, preflight=True)


def test_t16_the_call_graph_is_mermaid_over_runs_and_nodes(finished):
    text, log, _ = texts(finished)
    edges = [(edge["source"], edge["target"]) for edge in sections.call_graph(log)["edges"]]
    assert edges == [("RUN-hi", "NODE-001"), ("NODE-001", "NODE-002")]
    assert "```mermaid" in text and 'n3["NODE-002 greet#60;#34;T#34;#62;"]\n  n1 --> n2\n  n2 --> n3' in text


def before(key, new):
    """Put text in front of a section's content. In a book, the first chapter stands for most sections."""

    def change(sheet):
        named = rules.correction_sections(sheet)[0] if key == "corrections" else sheet.sections.get(key)
        start = (named or rules.chapters(sheet)[0].section).start
        return spliced(sheet, start, start, f"\n{new}\n")

    return change


def spliced(sheet, start, end, new):
    return "".join([*sheet.lines[:start], new, *sheet.lines[end:]])


def front(key, value):
    return lambda sheet: re.sub(f"(?m)^{key}:.*", f'{key}: "{value}"', sheet.text, count=1)


def part(key, new):
    def change(sheet):
        found = sheet.blocks("UNIT")[0].parts[key]
        return spliced(sheet, found.start - (new is None), found.end, f"\n{new or ''}\n\n")

    return change


def bullet(key, new):
    def change(sheet):
        edit = Edit(sheet)
        edit.put_block("UNIT-001", {key: new})
        return edit.text()

    return change


def swap(old, new):
    return lambda sheet: sheet.text.replace(old, new)


def unit_twice(sheet):
    unit = sheet.blocks("UNIT")[-1]
    return spliced(sheet, unit.end, unit.end, "".join(sheet.lines[unit.line - 3 : unit.end]))


def last_chapter(change):
    def changed(sheet):
        found = rules.chapters(sheet)[-1].section
        start = found.line - 3  # its anchor
        return spliced(sheet, start, found.end, change("".join(sheet.lines[start : found.end])))

    return changed


SPOILED_BOOKS = {
    "chapter-twice": (last_chapter(lambda text: text * 2), "repeats the title"),
    "chapter-lost": (last_chapter(lambda text: ""), "2 chapters must follow"),
    "chapter-emptied": (last_chapter(lambda text: text.partition("- Aim")[0] + "Short.\n\n"), "needs 80"),
    "no-anchor": (swap('<a id="unit-002"></a>', ""), "2 chapters must follow"),
    "other-steps": (swap('["0", "1"]', '["0", "2"]'), "which are 0, 1"),
    "dead-link": (swap("(#unit-002)", "(#unit-007)"), "does not lead"),
    "blank-section": (lambda sheet: sheet.text + "\n## Training\n", "is blank"),
    "correction-lost": (swap("(M-001)", ""), "M-001 of the ledger is missing"),
    "filler": (before("units", "This aspect is not covered by the unit."), "filler"),
    "false-location": (swap("`main.rs:5-7`", "`main.rs:70`"), "has 7 lines"),
}
SPOILED_FORMS = {
    "t09-duplicate-unit": (unit_twice, "repeats the id"),
    "t10-filler": (part("questions", "不涉及此方面，所以这里写得再长也没有任何实际内容。"), "filler"),
    "t10-filler-english": (part("questions", "This aspect is not covered by the unit."), "filler"),
    "t12-validated-without-h4": (part("self_check", None), "is missing"),
    "padding": (part("explanation", "word " * 40), "needs 80"),
    "only-the-next-anchor": (part("next", '<a id="unit-002"></a>'), "has 0 characters"),
    "blank-bullet": (bullet("objective", ""), "is empty"),
    "untraceable": (bullet("locations", "somewhere near the top"), "names no SRC id"),
    "false-location": (bullet("locations", "main.rs:70"), "has 7 lines"),
    "other-steps": (bullet("steps", "0, 1"), "the table maps 0"),
    "unknown-question": (swap("### Q-004", "### Q-077"), "Q-077"),
    "corrected-question-left-out": (swap("### Q-004", "### Another"), "Q-004 led to M-001"),
    "no-anchor": (swap('<a id="unit-002"></a>', ""), "needs the line"),
    "crossed-link": (swap("[UNIT-002](#unit-002)", "[UNIT-002](#unit-001)"), "does not lead"),
    "unfinished-step": (swap("| 1 | done |", "| 1 | active |"), "only done and skipped"),
    "disagreement": (swap("| 1 | done |", "| 1 | skipped |"), "done in the ledger"),
    "lost-section": (swap("## 7. ", "## "), "is missing"),
    "called-a-book": (swap("\nstatus:", "\nlayout: book\nstatus:"), "those of the finished Steps"),
}
SPOILED = {
    "t11-stale-summary": (before("summary", "We saw that greet returns\nthe text."), "M-001 retired"),
    "chat": (before("data", "See above."), "chat"),
    "quoted-chat": (before("data", "> The rest of the answer is as discussed above."), "chat"),
    "placeholder": (before("data", "{{FLOW}}"), "never filled"),
    "dangling-id": (before("data", "见SRC-042。"), "SRC-042 is neither"),
    "open-fence": (lambda sheet: sheet.text + "\n```sh\nls\n", "never closed"),
    "branch": (front("repository_revision", "main"), "can move"),
    "other-revision": (front("repository_revision", "abcdef1234"), "pinned to"),
    "no-zone": (front("generated_at", "2026-01-10T12:00:00"), "generated_at"),
    "old-source": (front("source_transaction_id", "TX-0002"), "has gone on"),
    "validated-draft": (front("status", "incomplete-draft"), "must be pending"),
    "claimed-cold-start": (front("cold_start_status", "pass"), "no cold start"),
}
HARMLESS = {
    "innocent-substring": before("data", "它在不同上下文中含义不同。"),
    "code": before("data", "````md\n## 7. Not a heading\n```\nx = '{{NAME}}'\n````"),
    "crlf-and-bom": lambda sheet: "\ufeff" + sheet.text.replace("\n", "\r\n"),
    "stale-in-section-11": before("corrections", STALE),
}


def messages(world, change):
    text, log, qa = texts(world)
    with world.inside():
        problems = checks.check(change(markup.read(text)), log, qa, project_root=world.project)
    return "\n".join(problem.message for problem in problems)


@pytest.mark.parametrize("name", SPOILED)
def test_a_spoiled_document_fails(finished, name):
    change, reason = SPOILED[name]
    assert reason in messages(finished, change)


@pytest.mark.parametrize("name", SPOILED_BOOKS)
def test_a_spoiled_book_fails(book, name):
    change, reason = SPOILED_BOOKS[name]
    assert reason in messages(book, change)


@pytest.mark.parametrize("name", SPOILED_FORMS)
def test_a_spoiled_form_fails(form, name):
    change, reason = SPOILED_FORMS[name]
    assert reason in messages(form, change)


def test_a_unit_may_need_nothing_and_cite_any_language(form):
    assert messages(form, bullet("prerequisites", "none")) == ""
    assert messages(form, bullet("locations", "main.rs:2")) == ""


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_passes(finished, name):
    assert messages(finished, HARMLESS[name]) == ""


@pytest.mark.parametrize("schema", ["1.0", "1.1"])
def test_an_older_schema_is_read_and_excuses_no_unfinished_study(form, schema):
    text, log, qa = texts(form)
    old = re.sub(r"(?m)^(\w+_transaction_id|readiness_status|cold_start_status):.*\n|<a id.*|^> .*", "", text)
    old = front("schema_version", schema)(markup.read(old))
    old = re.sub("|".join(f"#### {title}" for title in UNIT_PARTS["order"]), "", old)
    assert checks.check(old, "", "") == checks.check(old, log, qa) == []
    assert "not ready" in checks.check(old, log.replace("| skipped |", "| planned |"), qa)[0].message


def test_before_readiness_there_is_a_report_or_a_draft(world):
    begin(world)
    head = world.subjects()
    refusal = world.error("study", "document")
    assert refusal["code"] == "not-ready" and "Step 1 is active" in refusal["message"]
    assert world.subjects() == head
    assert world.json("study", "document", "--draft")["status"] == "incomplete-draft"
    assert markup.read(texts(world)[0]).front["validation_status"] == "pending"
    assert (
        world.error("study", "cold-start", "pass", "--evidence", "A reader answered it all")["code"]
        == "no-document"
    )
    assert_checks(world)
    assert_checks(finish(world))
    assert do(world, "document")["status"] == "complete"


def test_a_study_that_has_only_begun_has_a_draft_too(world):
    do(world, "start", goal="understand")
    assert world.json("study", "document", "--draft")["units"] == []
    assert_checks(world)


def test_a_thin_card_is_named_and_an_author_can_say_more(world):
    log = path_of(finish(begin(world, "zh-CN", rationale="It is short, as an old card may be.")), LOG)
    log.write_text(log.read_text().replace("short, as an old card may be", "short"))
    world.json("save")
    refusal = world.error("study", "document")
    assert "Step 0 (K-001): rationale has 12 characters and needs 30" in refusal["message"]
    assert '{"units": {"0": {"rationale"' in refusal["hint"] and not path_of(world, DOCUMENT).exists()
    fuller = "One file is enough, since a module would only add a lookup."
    do(world, "document", units={"0": {"rationale": fuller}}, sections={"project": "It greets.\n\n```\nopen"})
    assert do(world, "document")["receipt"] == "unchanged"
    do(world, "document", sections={"next": "Add a name."})
    assert all(said in texts(world)[0] for said in (fuller, "It greets.", "Add a name."))
    do(world, "document", sections={"project": None})
    assert "It greets." not in texts(world)[0]
    assert_checks(world)


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"units": {"7": {}}}, "bad-input"),
        ({"units": {"0": {"story": "x"}}}, "bad-input"),
        ({"sections": {"data": 3}}, "bad-input"),
        ({"sections": []}, "bad-input"),
        ({"sections": {"data": STALE}}, "invalid"),
        ({"sections": {"data": "It is in lib.rs:3."}}, "invalid"),
    ],
)
def test_bad_text_changes_nothing(own, given, code):
    was = texts(own)
    assert own.error("study", "document", "--from-json", "-", stdin=json.dumps(given))["code"] == code
    assert texts(own) == was


def test_a_cold_start_is_recorded_with_its_evidence_and_lapses_with_the_text(own):
    assert own.error("study", "cold-start", "pass", "--evidence", "ok")["code"] == "bad-input"
    do(own, "review", subject="K-001", result="pass")
    for result in ("fail", "pass"):
        own.json(
            "study", "cold-start", result, "--evidence", f"A new session took both self-checks: {result}"
        )
        assert markup.read(texts(own)[0]).front["cold_start_status"] == result
        assert f"both self-checks: {result}" in texts(own)[1]
        assert_checks(own)
    assert do(own, "document")["receipt"] == "unchanged"
    do(own, "document", sections={"next": "Add a name."})
    assert markup.read(texts(own)[0]).front["cold_start_status"] == "not-run"


def test_stale_names_what_cites_changed_lines(own):
    assert own.json("study", "stale")["stale"] == []
    own.write(own.project / "main.rs", "// new\n" + CODE.replace('"hi"', '"ho"'))
    report = own.json("study", "stale")
    assert {entry["id"] for entry in report["stale"]} == {"SRC-001", "K-003", "Q-003", "Q-004", "M-001"}
    assert {entry["id"] for entry in report["moved"]} == {"K-001", "K-002", "Q-001", "Q-002"}
    assert "now main.rs:2-4" in own.run("study", "stale").out


@needs_data
def test_the_shared_bundle_and_its_document_cases():
    bundle = DATA / "study/bundle"
    cases = map(json.loads, (DATA / "study/cases.jsonl").read_text(encoding="utf-8").splitlines())
    for case in [{"edits": [], "expect": "pass"}, *(case for case in cases if case["check"] == "document")]:
        files = {name: (bundle / name).read_text(encoding="utf-8") for name in (DOCUMENT, LOG, QA)}
        for edit in case["edits"]:
            files[edit["file"]] = files[edit["file"]].replace(edit["old"], edit["new"])
        assert bool(checks.check(*files.values(), project_root=bundle)) == (case["expect"] == "fail"), case
