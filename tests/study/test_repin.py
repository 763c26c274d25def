import pytest

from ecc_git.study import citations, revisions
from tests.support.studying import DONE, path, refusal, save, sheet, side_question

CODE = "".join(f"line {number}\n" for number in range(1, 10))


def move_on(world):
    """Two lines are added at the top, and the one that groups the letters changes."""
    program = world.project / "rle.py"
    lines = program.read_text().splitlines(keepends=True)
    lines[7] = lines[7].rstrip() + "  # changed\n"
    program.write_text("# one\n# two\n" + "".join(lines))


@pytest.mark.parametrize(
    ("text", "carried"),
    [
        ("See a.py:2-3, then `a.py:7`.", "See a.py:3-4, then `a.py:8`."),
        ("a.py:1,3-4 a.py#L2-L3 a.py:2:9", "a.py:2,4-5 a.py#L3-L4 a.py:3:9"),
        ("见a.py:4-6。 a.py:1,5", "见a.py:4-6@{old}。 a.py:1,5@{old}"),
        ("./old.c:2 and gone.go:1.", "new.c:2 and gone.go:1@{old}."),
        ("https://example.com/a.py:2 at 10:30, a.py:2", "https://example.com/a.py:2 at 10:30, a.py:3"),
        ("a.py:2@0123456789ab", "a.py:2@0123456789ab"),
    ],
)
def test_a_citation_follows_its_lines_or_is_marked(world, text, carried):
    with world.inside():
        for name in ("a.py", "old.c", "gone.go"):
            world.write(world.project / name, CODE)
        old = revisions.pin(world.project)
        world.write(world.project / "a.py", "new\n" + CODE.replace("line 5", "other"))
        (world.project / "old.c").rename(world.project / "new.c")
        (world.project / "gone.go").unlink()
        assert citations.Pinned(world.project, old).carried(text) == carried.format(old=old)
        later = citations.Pinned(world.project, revisions.pin(world.project))
        assert later.problems(carried.format(old=old)) == []
        assert later.problems(f"a.py:10@{old}")


def test_after_a_repin_the_document_cites_the_lines_that_were_meant(world, study_at):
    study_at()
    old = world.json("study", "status")["revision"][:12]
    save(world, "document", sections={"project": "The usage line is printed at rle.py:13."})
    move_on(world)
    receipt = save(world, "repin", reason="The learner pulled")
    assert receipt["next"]["command"] == "document"
    assert any("K-003" in warning for warning in receipt["warnings"])
    assert sheet(world, "QA").block("Q-002").fields["evidence"] == "rle.py:14-16"
    assert sheet(world, "QA").block("Q-004").fields["evidence"] == f"rle.py:8@{old}"
    report = world.json("study", "stale")
    assert {"K-003", "Q-004", "SRC-001"} <= {entry["id"] for entry in report["stale"]}
    assert report["moved"] == []
    assert "Q-002" not in [review["subject"] for review in world.json("study", "status")["due_reviews"]]

    world.json("study", "document")
    document = path(world, "DOCUMENT").read_text()
    assert "printed at rle.py:15." in document
    assert "is of that earlier code" in document
    assert world.json("study", "check")["problems"] == []

    save(world, "question", id="Q-004", reason="Reread", evidence="rle.py:10")
    assert "Q-004" not in {entry["id"] for entry in world.json("study", "stale")["moved"]}
    assert save(world, "note", text="Done")["next"]["command"].startswith("review")


def test_citing_lines_that_differ_today_is_saved_with_a_warning(world, study_at):
    study_at(DONE)
    assert side_question(world, "Is it rle.py:8?")["warnings"] == []
    move_on(world)
    assert "study repin" in side_question(world)["warnings"][0]
    save(world, "repin", reason="The learner pulled")
    assert sheet(world, "QA").block("Q-002").fields["question"] == "Is it rle.py:8?"


def test_evidence_that_is_read_again_takes_the_pinned_revision(world, study_at):
    study_at(DONE)
    save(world, "evidence", location="rle.py", checked="All of it", status="confirmed")
    move_on(world)
    save(world, "repin", reason="The learner pulled")
    save(world, "evidence", id="SRC-001", location="rle.py:22")
    assert sheet(world).row("evidence", "SRC-001")["version"] == sheet(world).front["commit"]
    assert refusal(world, "repin", reason="Again")["code"] == "unchanged"
