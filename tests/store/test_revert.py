from tests.support.world import instinct_text

A = "global/instincts/a.md"


def test_each_bare_revert_goes_further_back(world):
    for name in "ab":
        world.add(name)
    world.json("instinct", "confirm", "a")
    world.json("revert")
    assert list(world.instincts()) == ["a"]
    world.json("revert")
    assert world.instincts() == {}
    assert world.error("revert")["code"] == "nothing-to-revert"
    assert world.subjects()[0] == 'chore(autoskill): revert "add a"'


def test_a_bare_revert_leaves_the_lessons_of_other_projects(world):
    everywhere, own = world.add("everywhere", "Be brief.", "--scope", "global"), world.add("own")
    world.cwd = blog = world.repository("blog")
    theirs = world.add("theirs")
    world.cwd = world.project
    assert [world.json("revert")["reverted"] for _ in range(2)] == [[own], [everywhere]]
    error = world.error("revert")
    assert "other projects" in error["message"]
    assert f"ecc-git revert {theirs[:7]}" in error["hint"]
    world.cwd = blog
    assert list(world.instincts()) == ["theirs"]
    world.assert_sound()


def test_outside_a_project_a_bare_revert_takes_only_global_lessons(world):
    everywhere = world.add("everywhere", "Be brief.", "--scope", "global")
    world.add("own")
    world.cwd = world.home
    assert world.json("revert")["reverted"] == [everywhere]
    assert world.error("revert")["code"] == "nothing-to-revert"


def test_a_bare_revert_finds_a_lesson_under_a_former_id_of_the_project(world):
    world.cwd = world.repository("blog")
    commit = world.add("a")
    world.git("remote", "add", "origin", "https://example.com/acme/blog.git", cwd=world.cwd)
    assert world.json("revert")["reverted"] == [commit]


def test_a_bare_revert_skips_what_plain_git_reverted(world):
    first, second = world.add("a"), world.add("b")
    world.git("revert", "--no-edit", second)
    assert world.json("revert")["reverted"] == [first]


def test_a_lesson_that_was_edited_since_goes_by_commit_or_by_id(world):
    commit = world.add("a")
    world.add("b")
    for name, handle in (("a", commit[:8]), ("b", "b")):
        world.json("instinct", "edit", name, "--action", "Use pdm.")
        world.json("revert", handle)
    assert world.instincts() == {}


def test_reverting_a_revert_brings_the_lesson_back(world):
    commit = world.add("a")
    world.json("revert", world.json("revert")["commit"])
    assert list(world.instincts()) == ["a"]
    assert world.json("revert")["reverted"] == [commit]


def three_lines(store):
    commits = []
    for lines in ("- one", "- one\n- two", "- one\n- two\n- three"):
        store.write(A, instinct_text("a", lines))
        commits.append(store.json("save")["commit"])
    return commits


def test_an_old_line_goes_from_between_later_ones(store):
    store.json("revert", three_lines(store)[1])
    assert store.instincts()["a"]["action"] == "- one\n- three"


def test_plain_git_does_the_same_through_the_merge_driver(store):
    store.git("revert", "--no-edit", three_lines(store)[1])
    assert store.instincts()["a"]["action"] == "- one\n- three"


def test_a_true_conflict_changes_nothing(world):
    world.add("a")
    commit = world.json("instinct", "edit", "a", "--trigger", "two")["commit"]
    world.json("instinct", "edit", "a", "--trigger", "three")
    assert world.error("revert", commit)["code"] == "conflict"
    world.assert_sound()


def test_a_session_is_undone_whole(world):
    world.learn("Never use pip, use uv.", "Always run the linter before you commit.", session="monday-1")
    (kept,) = world.learn("Never push to main.", session="tuesday-1")
    assert len(world.json("log", "--session", "monday")["commits"]) == 2
    assert len(world.json("revert", "--session", "monday-1")["reverted"]) == 2
    assert list(world.instincts()) == [kept["record"]]


def busy_history(world):
    world.learn("Never use pip, use uv.")
    for name in "abc":
        world.add(name, f"Do {name}.")
    world.json("instinct", "confirm", "a")
    world.json("instinct", "edit", "a", "--action", "Use pdm.")
    world.json("revert", "b")


def test_every_lesson_is_undone_after_a_yes(world):
    busy_history(world)
    assert world.error("revert", "--all-autoskill")["code"] == "needs-confirmation"
    world.json("revert", "--all-autoskill", "--yes")
    assert world.instincts() == {}


def test_plain_git_undoes_every_lesson(world):
    busy_history(world)
    for commit in world.git("log", "--grep=autoskill", "--format=%H").split():
        world.git("revert", "--no-edit", commit)
    assert world.instincts() == {}


def test_the_log_of_a_record_includes_plain_commits(world):
    commit = world.add("a")
    world.add("b")
    world.git("revert", "--no-edit", world.json("instinct", "edit", "a", "--domain", "x")["commit"])
    entries = world.json("log", "a")["commits"]
    assert [entry["reverted"] for entry in entries] == [False, True, False]
    assert entries[-1]["commit"] == commit


def test_a_lesson_is_followed_to_where_it_was_moved(store):
    commit = store.add("a")
    store.write(A, (store.store / store.instincts()["a"]["path"]).read_text())
    (store.store / store.instincts()["a"]["path"]).unlink()
    store.json("save")
    store.json("revert", commit)
    assert store.instincts() == {}


def test_an_invalid_record_can_be_removed_by_its_id(store):
    store.write(A, instinct_text("a", confidence=7))
    store.git("add", ".")
    store.git("commit", "--no-verify", "-m", "x")
    assert store.error("instinct", "edit", "a", "--trigger", "t")["code"] == "invalid"
    store.json("revert", "a")
    assert store.json("status")["problems"] == []
