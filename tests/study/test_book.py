"""How the document reads, what it keeps, and the wording of its connecting text."""

import json
import re
import shlex
from collections import Counter

import pytest

from ecc_git.hosts.setup.plugin_files import PLUGIN
from ecc_git.kinds.opening import open_workspace
from ecc_git.study import markup
from ecc_git.study import vocabulary as words
from ecc_git.study.document import generator
from ecc_git.study.document.authored import END, SECTIONS, UNIT_KEYS
from ecc_git.study.document.material import Material, in_a_row
from tests.support import studying
from tests.support.model import FAILURE, Model
from tests.support.studying import path, play, save, script
from tests.support.wording import calls
from tests.support.world import REPOSITORY, World

RETIRED = "counts every letter in total"
INTRODUCTION = "This program shortens a text by writing each run of equal letters as a count."
EXPLANATION = (
    "`encode` hands the text to `groupby` (rle.py:8), which yields one run at a time, and it writes the"
    " length of each run before its letter."
)
ANSWER = {"introduction": INTRODUCTION, "chapters": [{"step": "2", "explanation": EXPLANATION}]}


@pytest.fixture
def ready(world, study_at):
    study_at()
    return world


@pytest.fixture(scope="module")
def chinese_study(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("chinese"))
    play(world, language="zh-CN")
    return world


@pytest.fixture(params=["en", "zh-CN"])
def either(request, world):
    if request.param == "en":
        return request.getfixturevalue("ready")
    studying.copy_machine(request.getfixturevalue("chinese_study").folder, world.folder)
    return world


def body(world):
    return path(world, "DOCUMENT").read_text("utf-8").split("\n---\n", 1)[1]


def written(world, **fields):
    save(world, "document", **fields)
    assert world.json("study", "check")["problems"] == []
    return body(world)


def under(text, title):
    sheet = markup.read(text, words.DOCUMENT)
    return "\n".join(sheet.content(heading) for heading in sheet.headings if heading.title == title)


def test_each_thing_that_was_taught_is_said_exactly_once(either):
    text = written(either)
    saved = script(studying.sheet(either).language)
    keys = ("conclusion", "explanation", "io", "rationale", "self_check", "answer", "canonical")
    taught = [
        step["fields"][key]
        for step in saved
        for key in keys
        if step["operation"] in ("card", "correct") and key in step["fields"]
    ]
    assert len(taught) == 19
    assert {said: text.count(said) for said in taught} == dict.fromkeys(taught, 1)


def test_the_book_has_no_empty_section_and_nothing_of_machine_learning(ready):
    text = written(ready)
    assert re.findall(r"(?m)^## (.*)", text) == [
        "Contents",
        "How the code runs",
        "1. Map of the project",
        "2. From the argument to the screen",
        "3. Encoding runs",
        "Experiments",
        "Sources",
        "About this study",
    ]
    assert not re.search(r"(?i)\b(training|inference|paper|shapes?|none|nothing to record)\b", text)
    lines = Counter(line for line in text.splitlines() if len(line) > 40)
    assert max(lines.values()) == 1


def test_only_the_learners_own_questions_are_filed_as_theirs(either):
    text = written(either)
    questions = [
        s["fields"]["question"] for s in script(studying.sheet(either).language) if "question" in s["fields"]
    ]
    theirs = under(text, "The learner's questions") + under(
        text, words.HEADINGS[words.DOCUMENT]["questions"].zh
    )
    assert [question in theirs for question in questions] == [False, False, True, False, False]


def test_a_question_after_the_last_node_is_not_filed_under_the_last_chapter(world, study_at):
    study_at(-3)
    studying.side_question(world, "Is there a decoder?")
    play(world, since=len(script()) - 3)
    assert "Is there a decoder?" in under(written(world), "The learner's other questions")


def test_code_keeps_its_tabs_and_its_slots(ready):
    recipe = "```make\nall:\n\tpython rle.py aab\n{{TARGETS}}\n```"
    save(ready, "card", id="K-003", explanation=f"{EXPLANATION}\n\n{recipe}")
    assert recipe in written(ready)


def test_a_card_is_named_by_its_chapter(ready):
    save(ready, "card", id="K-003", prerequisites="K-001, K-002, and iterators.", next="Go back to K-002.")
    text = written(ready)
    assert "- Prerequisites: [Map of the project](#unit-001); iterators.\n" in text
    assert "Go back to [chapter 2](#unit-002)." in text


def test_whole_sentences_are_joined_without_a_separator():
    assert in_a_row(["Lists.", "Maps", "Sets"], "; ") == "Lists. Maps; Sets"
    assert in_a_row(["列表。", "字典", "集合"], "；") == "列表。字典；集合"


def test_what_the_route_and_an_experiment_accept_gives_a_valid_document(either):
    save(either, "node", id="NODE-001", symbol="def main(\n# the --- arguments, at RUN-time\n)")
    output = "# rle\n`main` failed"
    save(either, "experiment", purpose="A build", command="make", result="fail", artifact=output)
    assert "```text\n    # rle\n    `main` failed\n    ```" in written(either)


def test_an_authors_text_that_check_would_report_is_not_saved(ready):
    error = studying.refusal(ready, "document", sections={"project": "For the format, see reader.py."})
    assert "reader.py: there is no such file" in error["message"]


def test_retired_wording_is_quoted_whole_beside_its_correction_or_left_out(world, study_at):
    study_at(studying.LAST_CARD)
    question = f"Is there a function that {RETIRED}, as a Counter does?"
    studying.side_question(world, question, answer="collections.Counter does, and rle.py has no use for it.")
    card = script()[studying.LAST_CARD]["fields"]
    denial = f"It is not true that encode {RETIRED}."
    save(world, "card", **card | {"explanation": f"{denial} {card['explanation']}"})
    save(world, "continue", tx=save(world, "done")["transaction"])
    for operation in ("close-questions", "audit", "consent"):
        save(world, operation)
    text = written(world)
    assert [line for line in text.splitlines() if RETIRED in line] == [
        f"- Mistaken: encode {RETIRED} (M-001)",
        f"**Q:** {question}",
    ]
    assert f"\n{card['explanation']}\n" in text and "not true" not in text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (f"It runs. So it {RETIRED}, like a set. It ends.", "It runs. It ends."),
        ("It is said that it counts every\nletter in total\nby some. It ends.", "It ends."),
        (f"- One.\n- It {RETIRED}\n- Three.", "- One.\n- Three."),
        (f"Run this.\n\n```py\nx = 1\n\n# {RETIRED}\n```\n\nIt ends.", "Run this.\n\nIt ends."),
        (f"它先分组。所以 {RETIRED}，像集合一样。然后返回。", "它先分组。然后返回。"),
        (f"It {RETIRED}", ""),
    ],
)
def test_no_sentence_is_cut_into(ready, text, kept):
    material = Material(studying.sheet(ready).text, studying.sheet(ready, "QA").text)
    assert re.sub(r"\n{3,}", "\n\n", material.current(text)) == kept


def assert_meets_the_format(text, asked):
    """Hold the text to the demands of project-code-study's validator, which reads it line by line."""
    assert re.findall(r"(?m)^## (.*)", text) == [t.zh for t in words.HEADINGS[words.DOCUMENT].values()]
    for unit in text.partition("\n## 7.")[0].split("\n### UNIT-")[1:]:
        for term in words.UNIT_FIELDS.values():
            assert not markup.is_empty(re.search(f"(?m)^- {term.zh}：(.*)", unit)[1]), term
        for key, least in words.UNIT_PART_LENGTHS.items():
            part = unit.partition(f"#### {words.UNIT_PARTS[key].zh}\n")[2].partition("\n#### ")[0]
            assert len(part.strip()) >= least, key
    assert re.findall(r"(?m)^### (Q-\d+)", text) == asked


@pytest.mark.parametrize("either", ["zh-CN"], indirect=True)
def test_a_chinese_document_meets_the_format_and_files_a_corrected_quiz_as_a_quiz(either):
    text = written(either)
    assert_meets_the_format(text, ["Q-003", "Q-004"])
    before, rest = text.split("\n## 11. ")
    corrections, after = rest.split("\n## 12. ")
    retired = studying.sheet(either).rows("corrections")[0]["stale_pattern"]
    assert retired not in before + after and "### Q-004 — 老师的测验" in corrections


@pytest.mark.parametrize("either", ["zh-CN"], indirect=True)
def test_a_chinese_unit_gives_its_level_and_location_as_the_formats_validator_reads_them(either):
    source = save(either, "evidence", location="rle.py:8", checked="分组", status="confirmed")["id"]
    save(either, "card", id="K-003", locations="rle.py:8", sources=source, evidence="inferred; 没有运行。")
    unit = markup.read(written(either), words.DOCUMENT).blocks("UNIT")[-1]
    assert unit.fields["evidence"] == "可推断"
    assert source in unit.fields["locations"]


def test_a_chinese_document_has_the_one_question_that_the_format_demands(world):
    play(world, until=studying.DONE, language="zh-CN")
    world.json("study", "document", "--draft")
    text = body(world)
    assert_meets_the_format(text, ["Q-001"])
    assert under(text, words.HEADINGS[words.DOCUMENT]["questions"].zh) == "无。"


def authored():
    """Text for every key, each of which says where it belongs."""
    unit = {
        key: f"The {key} of this unit is at rle.py:8, at E1, and is told here at a length that will do."
        for key in UNIT_KEYS
    }
    unit |= {
        "title": "Runs [and] letters",
        "order": "1. First rle.py:7 runs.\n2. Then this does:\n\n```py\n# x\n```",
    }
    return {
        "units": {"2": unit},
        "sections": {key: f"An author wrote the section {key}." for key in SECTIONS},
    }


def test_every_text_of_an_author_is_shown_and_outlasts_later_runs(either):
    given = authored()
    written(either, **given)
    assert save(either, "document")["receipt"] == "unchanged"
    text = written(either, units={"0": {"title": "The lie of the land"}})
    for said in (*given["units"]["2"].values(), *given["sections"].values(), "The lie of the land"):
        assert said in text
    assert "An author wrote the section data." not in written(either, sections={"data": None})


def test_a_document_of_the_first_release_validates_and_keeps_its_added_text_as_a_book(world):
    world.git(
        "clone", "-q", REPOSITORY / "tests/promises/stores/format-1.bundle", world.store, cwd=world.folder
    )
    studying.add_program(world)
    file = path(world, "DOCUMENT")
    added = ["The decoder is left as an exercise.", "A list is made because a run has no length of its own."]
    text = file.read_text("utf-8").replace(
        "validation_status:", 'authored: ["2/rationale"]\nvalidation_status:'
    )
    text = text.replace("## 15. Next actions\n", f"## 15. Next actions\n\n{added[0]}\n\n{END}\n")
    text = re.sub(r"(?m)^A hand-written loop.*", added[1], text)
    file.write_text(text, "utf-8")
    world.git("commit", "-qam", "TX(study): add text")
    assert world.json("study", "check")["problems"] == []
    text = written(world)
    assert "## 3. Encoding runs" in text and [text.count(said) for said in added] == [1, 1]


def test_a_model_words_the_connecting_text_and_is_paid_once(either):
    model = Model(either)
    model.answers(ANSWER)
    for flag in ("--dry-run", "--no-model", "--request"):
        either.json("study", "document", flag)
    (request,) = either.json("study", "document", "--request")["requests"]
    assert calls(model) == []
    result = either.json("study", "document")
    assert (result["receipt"], result["notices"], calls(model)) == ("saved", [], [request])
    card = script(studying.sheet(either).language)[studying.LAST_CARD]["fields"]
    text = body(either)
    assert INTRODUCTION in text and EXPLANATION in text and card["explanation"] not in text
    assert either.json("study", "document")["receipt"] == "unchanged" and len(calls(model)) == 1
    assert either.json("study", "check")["problems"] == []


def test_a_failed_call_leaves_the_whole_document_and_says_so(ready):
    Model(ready).answers(FAILURE, ANSWER)
    result = ready.json("study", "document")
    assert result["receipt"] == "saved" and "quotes the cards instead" in result["notices"][0]
    assert "groupby walks the text once" in body(ready)
    ready.json("study", "document")
    assert EXPLANATION in body(ready)


@pytest.mark.parametrize(
    ("step", "more", "reason"),
    [
        ("1", "It ends at rle.py:3.", "cites rle.py:3, which the cards do not"),
        ("1", "It calls lib.py:8.", "cites lib.py:8"),
        ("1", "It lives in `src/lib.py`.", "names src/lib.py"),
        ("1", f"It {RETIRED}.", "M-001 retired"),
        ("1", "It calls NODE-077.", "NODE-077 is neither"),
        ("1", "For the rest, see above.", "depends on a chat"),
        ("9", "It ends.", "no such finished Step"),
        ("0", "It ends.", "an author has written it"),
    ],
)
def test_one_bad_text_of_an_answer_is_named_and_the_rest_is_used(ready, step, more, reason):
    own = (
        "The file defines two functions and runs neither of them, unless it is started as a script by Python."
    )
    save(ready, "document", units={"0": {"explanation": own}})
    bad = f"`main` counts its arguments, and prints the encoded text if it was given exactly one. {more}"
    answer = ANSWER | {"chapters": [{"step": step, "explanation": bad}, *ANSWER["chapters"]]}
    (notice,) = save(ready, "document", **answer)["notices"]
    assert f"Step {step} was not used" in notice and reason in notice
    assert [said in body(ready) for said in (own, EXPLANATION, INTRODUCTION, bad)] == [
        True,
        True,
        True,
        False,
    ]


def test_an_answer_of_the_wrong_shape_saves_nothing(ready):
    assert studying.refusal(ready, "document", chapters="none")["code"] == "bad-answer"


def test_the_library_takes_an_answer_without_its_secrets_and_asks_only_for_the_rest(ready):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    with ready.inside():
        workspace = open_workspace(None)
        generator.generate(
            workspace, None, ANSWER | {"introduction": f"It needs\u200b no token like {secret}."}
        )
        (request,) = generator.wording_requests(workspace)
    assert "It needs no token" in body(ready) and secret not in body(ready)
    assert [json.loads(line).get("step") for line in request.data.splitlines()] == [None, "0", "1"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_worded_text_gives_way_to_a_changed_card_unless_a_person_has_edited_it(ready, is_edited):
    save(ready, "document", **ANSWER)
    if is_edited:
        file = path(ready, "DOCUMENT")
        file.write_text(file.read_text("utf-8").replace("its letter.\n", "its letter. I like it.\n"), "utf-8")
        ready.git("commit", "-qam", "TX(study): add a remark")
    newer = "groupby reads the text from left to right, and encode writes each run as a count and a letter."
    save(ready, "card", id="K-003", explanation=newer)
    notices = save(ready, "document")["notices"]
    text = body(ready)
    assert INTRODUCTION in text
    assert (EXPLANATION in text, newer in text, bool(notices)) == (is_edited, not is_edited, not is_edited)


def test_worded_text_follows_its_lines_through_a_repin(ready):
    save(ready, "document", **ANSWER)
    program = ready.project / "rle.py"
    program.write_text("# A new first line.\n" + program.read_text())
    save(ready, "repin", reason="The learner pulled")
    assert EXPLANATION.replace("rle.py:8", "rle.py:9") in written(ready)
    assert save(ready, "document")["receipt"] == "unchanged"


def test_every_call_of_the_skill_runs_as_written(either):
    skill = (PLUGIN / "skills/study-document/SKILL.md").read_text("utf-8")
    found = re.findall(r"(?s)```sh\necc-git (.*?)\n```|`ecc-git ([^`]*)`", skill)
    assert len(found) == len(re.findall("ecc-git study ", skill))
    for call in map("".join, found):
        line, _, given = call.removesuffix("JSON").partition(" <<'JSON'\n")
        done = either.run(*shlex.split(line), stdin=given)
        assert done.code == 0, (call, done)
    assert "This book follows one input" in body(either)
    assert studying.sheet(either, "DOCUMENT").front["cold_start_status"] == "pass"
    assert either.json("study", "check")["problems"] == []
