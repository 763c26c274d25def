import os

import pytest

from ecc_git.records.document import parse
from tests.support.world import instinct_text

BODY = "Above.\n\n---\nid: phantom\ntrigger: x\n  ---\n\\---\n```\nopen"


def as_ecc_reads(text):
    """Every `---` flips between header and body, and a header line is cut at its first colon."""
    records, in_header = [], False
    for line in text.split("\n"):
        if line.strip() == "---":
            in_header = not in_header
            records += [{"body": ""}] if in_header else []
        elif in_header and ":" in line:
            key, value = (half.strip() for half in line.split(":", 1))
            records[-1][key] = value[1:-1].replace('\\"', '"') if value[:1] == value[-1:] == '"' else value
        elif records and not in_header:
            records[-1]["body"] += line + "\n"
    return records


@pytest.fixture
def awkward(world):
    more = "tags: [x]\nexample:\n  id: inner\nnote: |\n  one\n  ---\n  confidence: 1\n"
    world.json("init")
    world.write("global/instincts/a.md", instinct_text("a", BODY, 0, '>\n  when "two"\n  lines', more))
    world.json("save")
    world.add("b", "```\ncode\n```")
    world.json("instinct", "confirm", "b")
    world.json("export", "-o", "out/all.yaml")
    return world.project / "out/all.yaml"


def test_ecc_reads_every_record(awkward):
    a, b = as_ecc_reads(awkward.read_text())
    assert (a["id"], a["trigger"], float(a["confidence"])) == ("a", 'when "two" lines', 0)
    assert a["body"].strip().endswith("open")
    assert (b["id"], b["confidence"], b["scope"]) == ("b", "0.75", "project")


@pytest.mark.parametrize("flags", [[], ["--scope", "project"]])
def test_importing_our_own_export_changes_nothing(world, awkward, flags):
    result = world.json("import", awkward, *flags)
    assert (result["commit"], result["offered"], result["unchanged"]) == (None, [], ["a", "b"])


def test_a_fresh_store_gets_everything_back_and_exports_the_same(world, awkward):
    world.json("import", awkward, "--store", "../fresh")
    record = parse((world.folder / "fresh/global/instincts/a.md").read_text())
    assert record.body.strip().endswith(BODY)
    assert (record.fields["example"], record.fields["note"]) == ({"id": "inner"}, "one\n---\nconfidence: 1\n")
    assert world.run("export", "--store", "../fresh").out == awkward.read_text()


def test_quotes_and_sessions_stay_out(world):
    said = {"quote": "From now on always use uv.", "kind": "rule", "rule": "Use uv."}
    world.json("apply", world.report(said, session="session-4711")[0]["id"])
    assert "session-4711" in (world.store / next(iter(world.instincts().values()))["path"]).read_text()
    text = world.run("export").out
    assert "uv" in text and "session-4711" not in text and "From now on" not in text
    assert str(world.folder) not in text


def test_filters_and_refusals(world):
    world.add("a", "A.", "--domain", "git")
    world.add("b", "B.", "--scope", "global", "--confidence", "0.9")
    for flags, names in (("--domain=git", ["a"]), ("--min-confidence=0.9", ["b"]), ("--scope=global", ["b"])):
        assert world.json("export", flags)["exported"] == names
    assert world.error("export", "--domain", "none")["code"] == "nothing-to-export"
    assert world.error("export", "-o", ".")["code"] == "bad-output"


def test_an_export_that_fails_midway_leaves_the_old_file(world, awkward, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = awkward.read_text()
    monkeypatch.setattr(os, "fsync", full)
    world.error("export", "--scope", "global", "-o", awkward)
    assert (awkward.read_text(), os.listdir(awkward.parent)) == (before, ["all.yaml"])
