import re
from pathlib import Path

import pytest

import ecc_git
from ecc_git.dashboard import lessons
from ecc_git.dashboard.places import Places
from ecc_git.kinds.opening import open_workspace


@pytest.fixture
def edit_id(world):
    world.write(world.project / "CLAUDE.md", "# Shop\n\n## Style\n\n- Keep it small.\n")
    rule = "Validate forms with zod."
    (proposal,) = world.report({"quote": rule, "kind": "rule", "rule": rule, "target": "project-file"})
    return world.json("apply", proposal["id"])["applied"][0]["record"]


def test_an_applied_edit_is_a_lesson_wherever_lessons_are_shown(world, edit_id):
    world.add("use-uv")
    assert [(edit["id"], edit["target"]) for edit in world.json("status")["edits"]] == [
        (edit_id, "CLAUDE.md")
    ]
    assert [(hit["id"], hit["target"]) for hit in world.json("search", "zod")["results"]] == [
        (edit_id, "CLAUDE.md")
    ]
    assert world.json("why", edit_id)["target"] == "CLAUDE.md"
    assert {lesson["id"] for lesson in world.json("impact")["lessons"]} == {edit_id, "use-uv"}
    with world.inside():
        workspace = open_workspace()
        shown = lessons.gather(workspace, Places(workspace))["lessons"]
    assert [(lesson["id"], lesson.get("target", "")) for lesson in shown] == [
        (edit_id, "CLAUDE.md"),
        ("use-uv", ""),
    ]


def test_only_the_index_package_queries_the_index():
    package = Path(ecc_git.__file__).parent
    querying = [
        file.relative_to(package).as_posix()
        for file in package.rglob("*.py")
        if re.search(r"index\.(where|db\.execute)\(|FROM records", file.read_text())
    ]
    assert querying and [name for name in querying if not name.startswith("store/index/")] == []
