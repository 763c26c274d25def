import shutil

import pytest

from ecc_git.study import citations, revisions
from ecc_git.study.citations import Change

MAIN = "use std::env;\n\nfn main() {\n    let name = env::args().nth(1);\n    greet(name);\n}\n"


@pytest.fixture
def project(world):
    for name in ("src/main.rs", "Makefile", "源码/入口.go", "my notes/a b.odd", "a/twin.c", "b/twin.c"):
        world.write(world.project / name, MAIN)
    world.git("add", ".", cwd=world.project)
    world.git("commit", "-qm", "code", cwd=world.project)
    with world.inside():
        yield world.project


def every_byte(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def test_a_clean_tree_is_pinned_by_its_commit(world, project):
    assert revisions.pin(project) == world.git("rev-parse", "HEAD", cwd=project)


@pytest.mark.parametrize(
    "text",
    [
        "src/main.rs:6 and `./src/main.rs:1-6`, (main.rs:3).",
        "入口见src/main.rs:3，再看源码/入口.go:2。",
        "Makefile:1, my notes/a b.odd:2, src\\main.rs:4:9, [x](src/main.rs#L2-L3)",
        "https://example.com:8080/gone.py:99 localhost:8000 example.com:443 10.0.0.1:22 ghcr.io/a/b.c:1",
        "At 10:30, on 2026-01-10T12:00:00+08:00, a ratio of 16:9, train/val:80, python3.11:2",
        "x[start:99], x[self.size:99], {a:1}, std::vec:3",
    ],
)
def test_true_citations_and_lookalikes_pass(project, text):
    assert citations.Pinned(project, revisions.pin(project)).problems(text) == []


@pytest.mark.parametrize(
    ("citation", "fault"),
    [
        ("src/main.rs:7", "has 6 lines"),
        ("src/main.rs:2-9", "has 6 lines"),
        ("源码/入口.go:7", "has 6 lines"),
        ("Makefile:70", "has 6 lines"),
        ("src/main.rs:0", "count from 1"),
        ("src/main.rs:4-2", "runs upward"),
        ("src/gone.xyz:1", "no such file"),
        ("gone.zig:1", "no such file"),
        ("../shop/src/main.rs:1", "no such file"),
        ("twin.c:1", "a/twin.c or b/twin.c"),
    ],
)
def test_a_false_citation_is_named(project, citation, fault):
    [problem] = citations.Pinned(project, revisions.pin(project)).problems(f"见 {citation}。")
    assert problem.startswith(citation) and fault in problem


def test_a_dirty_tree_stays_checkable_and_the_repository_untouched(project):
    (project / "src/main.rs").write_text(MAIN + "// seventh\n")
    (project / "new.py").write_text("pass\n")
    (project / "Makefile").unlink()
    before = every_byte(project)
    revision = revisions.pin(project)
    assert revision.startswith("uncommitted:") and revisions.pin(project) == revision
    assert citations.Pinned(project, revision).changed("src/main.rs:7 a/twin.c:1") == []
    assert every_byte(project) == before

    (project / "src/main.rs").write_text(MAIN)
    (project / "new.py").unlink()
    assert citations.Pinned(project, revision).problems("src/main.rs:7 new.py:1 a/twin.c:6") == []
    assert citations.Pinned(project, revision).problems("Makefile:1")
    assert citations.Pinned(project, revision).changed("src/main.rs:7 new.py:1") == [
        Change("src/main.rs:7", "changed"),
        Change("new.py:1", "deleted"),
    ]


def test_a_file_added_later_is_not_in_the_revision(project):
    revision = revisions.pin(project)
    (project / "later.py").write_text("pass\n")
    assert citations.Pinned(project, revision).problems("later.py:1")


@pytest.mark.parametrize("in_git", [True, False])
def test_moved_lines_are_told_from_changed_ones(project, in_git):
    if not in_git:
        shutil.rmtree(project / ".git")
    revision = revisions.pin(project)
    (project / "src/main.rs").write_text("// new\n" + MAIN.replace("nth(1)", "nth(2)"))
    assert citations.Pinned(project, revision).changed(
        "src/main.rs:3 src/main.rs:4 src/main.rs:3-5 Makefile:1"
    ) == [
        Change("src/main.rs:3", "moved", "src/main.rs:4"),
        Change("src/main.rs:4", "changed"),
        Change("src/main.rs:3-5", "changed"),
    ]


def test_a_renamed_file_has_moved_and_new_line_ends_change_nothing(project):
    revision = revisions.pin(project)
    (project / "src/main.rs").rename(project / "src/cli.rs")
    (project / "Makefile").write_bytes(MAIN.replace("\n", "\r\n").encode())
    assert citations.Pinned(project, revision).changed("src/main.rs:3-4 Makefile:2") == [
        Change("src/main.rs:3-4", "moved", "src/cli.rs:3-4")
    ]


def test_a_folder_of_a_repository_is_a_project_too(project):
    (project / "src/main.rs").write_text(MAIN * 2)
    revision = revisions.pin(project / "src")
    (project / "src/main.rs").write_text("")
    assert citations.Pinned(project / "src", revision).problems("main.rs:12") == []


def test_a_revision_from_another_machine_is_not_called_unchanged(project):
    revision = "uncommitted:0123456789ab"
    assert citations.Pinned(project, revision).problems("src/main.rs:6") == []
    assert citations.Pinned(project, revision).changed("src/main.rs:6") == [
        Change("src/main.rs:6", "unknown")
    ]
