import json

import pytest

from ecc_git.importers.report import Report
from ecc_git.importers.sources import read_file
from ecc_git.records.document import parse
from tests.support.world import DATA, instinct_text, needs_data

TOKEN = "ghp_" + "Zk3Qw9Lm2Xv8Rt5Yb7Nc1Pd4Fg6Hj0Sa9Ue3"


def stored(world, name):
    return parse((world.store / world.instincts()[name]["path"]).read_text())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_encodings_and_crlf(world, bring, encoding):
    bring(instinct_text("规则", "用 uv。\nאל תשתמש").replace("\n", "\r\n").encode(encoding))
    assert world.instincts()["规则"]["action"] == "用 uv。\nאל תשתמש"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("fact", ["café", "Zoë", "Größe", "仓库很大", "你好", "Привет", "x → y ± z ≥ 3"])
def test_a_short_file_is_not_taken_for_another_encoding(tmp_path, fact, encoding):
    (path := tmp_path / "notes.md").write_bytes(f"- {fact}\r\n".encode(encoding))
    assert read_file(path, Report()).text == f"- {fact}\n"


def test_a_legacy_code_page_is_refused_and_not_guessed(tmp_path):
    (path := tmp_path / "notes.md").write_bytes("- The café opens at nine.\n".encode("cp1252"))
    report = Report()
    assert read_file(path, report) is None
    assert "save it as UTF-8" in report.skipped[0]["reason"]


@pytest.mark.parametrize(
    "text",
    [
        "id: a\ntrigger: t\naction: Do it.\n",
        "---\nid: a\ntrigger: t\naction: Do it.\n",
        "---\nid: a\ntrigger: t\naction: Do it.\n---\nid: b\ntrigger: t\naction: Other.\n",
        "```yaml\nid: a\ntrigger: t\naction: Do it.\n```\n",
        "instincts:\n\t- id: a\n\t\ttrigger: t\n\t\taction: Do it.\n\t- id: b\n\t\taction: Other.\n",
        "name: a\ntrigger: t\nguidance: |\n  Do it.\n",
        "- id: a\n  trigger: t\n  action: Do it.\n- id: b\n  trigger: x: y\n  action: Other.\n",
        "instincts:\n  - id: b\n    trigger: &t t\n    action: B\n  - {id: a, trigger: *t, action: Do it.}\n",
        "instincts:\n  a:\n    trigger: t\n    action: Do it.\n",
        '[{"id": "a", "trigger": "t", "action": "Do it."}]',
        "---\ntrigger: t\n---\nDo it.\n",
        "A title\n\n---\nID: a\nTrigger: t\n---\nDo it.\n",
        "---\nid:a\ntrigger:t\n---\nDo it.\n",
    ],
)
def test_shapes(world, bring, text):
    assert bring(text, name="a.yml")["skipped"] == []
    assert (world.instincts()["a"]["trigger"], world.instincts()["a"]["action"]) == ("t", "Do it.")


@pytest.mark.parametrize(
    "body",
    [
        "Above.\n\n---\n\nBelow.",
        "Above.\n---\nNote: below.\n---\nEnd.",
        "Write:\n```yaml\n---\nid: phantom\ntrigger: x\n---\n```\nEnd.",
        "```\nnever closed",
    ],
)
def test_a_rule_or_an_example_in_a_body_starts_no_record(world, bring, body):
    assert bring(instinct_text("a", body) + instinct_text("b") + instinct_text("c"))["added"] == list("abc")
    assert world.instincts()["a"]["action"] == body


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"build" fails with "oops"', '"build" fails with "oops"'),
        ('"when "make" fails"', 'when "make" fails'),
        (">\n  when two\n  lines", "when two lines"),
        ("when error: disk full", "when error: disk full"),
        ("when fixing issue #12", "when fixing issue #12"),
        ("'it''s late' # why", "it's late"),
        ("*.py files", "*.py files"),
    ],
)
def test_triggers(world, bring, written, meant):
    bring(instinct_text("a", trigger=written))
    assert world.instincts()["a"]["trigger"] == meant


@pytest.mark.parametrize(
    ("written", "meant", "noted"),
    [
        *((text, 0.85, True) for text in ("high", "85%", "85")),
        *[
            ("0,9", 0.9, True),
            ("", 0.5, True),
            ("0.9 # sure", 0.9, False),
            (0, 0, False),
            (0.58, 0.58, False),
        ],
    ],
)
def test_confidences(world, bring, written, meant, noted):
    assert bool(bring(instinct_text("a", confidence=written))["notes"]) == noted
    assert world.instincts()["a"]["confidence"] == meant


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        *(({"confidence": text}, "bad, line 4: ") for text in ("nan", ".inf", "-1", "101", "8", "sure")),
        ({"action": f"Use {TOKEN}."}, "bad, line 9: this looks like a secret"),
        ({"action": "a\u202eb"}, "line 9: hidden character U+202E"),
        ({"action": ""}, "no action"),
        ({"action": "word " * 220_000}, "limit of 1 MiB"),
        ({"more": f"deep: {'[' * 30}{']' * 30}\n"}, "line 5: nesting passes the limit"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_come_in(world, bring, bad, cause):
    result = bring(instinct_text("bad", **bad).replace("## Action\n\n\n", "") + instinct_text("good"))
    assert (result["added"], len(result["skipped"])) == (["good"], 1)
    assert cause in result["skipped"][0]["reason"]
    assert TOKEN not in json.dumps(result)


def test_unknown_and_nested_keys_and_comments_survive(world, bring):
    more = "# reviewed in spring\ntags: [x, y]\nexample:\n  id: other # kept\n  confidence: 0.1\n"
    bring(instinct_text("a", more=more))
    record = stored(world, "a")
    assert (record.fields["confidence"], record.fields["tags"]) == (0.7, ["x", "y"])
    assert record.fields["example"] == {"id": "other", "confidence": 0.1}
    assert "# reviewed in spring" in record.header and "# kept" in record.header


def test_a_files_stamps_are_not_believed(world, bring):
    more = "origin: user\nconfidence_at: 2099-01-01\nguard: {command: '*'}\nimported_from: /home/x/y\n"
    assert len(bring(instinct_text("a", more=more + "created: 2020-01-01\n"))["notes"]) == 4
    fields = stored(world, "a").fields
    assert (fields["origin"], fields["imported_from"]) == ("imported", "team.yaml")
    assert "guard" not in fields and fields["imported_guard"] == {"command": "*"}
    assert world.instincts()["a"]["effective_confidence"] == 0.7
    world.at("2026-01-18")
    assert world.instincts()["a"]["effective_confidence"] == 0.68


def test_odd_ids_stay_in_their_folder_and_apart(world, bring):
    names = ["../../x", "/x", "x", "X", "CON", "a b", "y" * 300, ".git"]
    text = "".join(instinct_text(name, f"Do {number}.") for number, name in enumerate(names))
    assert len(bring(text, "--scope", "global")["notes"]) == len(names) - 1
    assert len({path.name.lower() for path in (world.store / "global/instincts").iterdir()}) == len(names)
    assert bring(text, "--scope", "global")["commit"] is None
    world.assert_sound()


@pytest.mark.parametrize("data", [b"", b"# Notes\n", b"caf\xe9", b"\x89PNG\0\0", b"a: 1\n", None])
def test_nothing_readable_exits_1(world, data):
    if data is not None:
        world.write(world.project / "x.md", data)
    assert "x.md" in world.error("import", "x.md")["message"]
    assert not world.store.exists()


@needs_data
def test_every_real_instinct_comes_in_and_goes_round(world):
    rows = map(json.loads, (DATA / "instinct-files.expected.jsonl").read_text().splitlines())
    assert set(world.json("import", DATA / "instinct-files")["added"]) == {i for r in rows for i in r["ids"]}
    assert len(world.json("import", DATA / "instinct-store")["added"]) == 231
    world.json("export", "-o", "all.yaml")
    again = world.json("import", "all.yaml", DATA / "instinct-files")
    assert (again["commit"], again["offered"], len(world.instincts())) == (None, [], 300)
