import re

DRAFTS = "Open pull requests as drafts."


def add(world, name="drafts", action=DRAFTS, *more):
    return world.json("instinct", "add", name, "--action", action, *more)["commit"]


def test_an_instinct_needs_no_trigger_but_its_file_has_one_for_ecc(world):
    add(world)
    instinct = world.instincts()["drafts"]
    assert instinct["trigger"] == ""
    assert re.search('^trigger: "?always applies"?$', (world.store / instinct["path"]).read_text(), re.M)
    assert f"- Apply: {DRAFTS} [drafts]" in world.injected()
    assert add(world) is None
    assert world.json("validate")["problems"] == []


def test_an_empty_trigger_removes_the_trigger(world):
    world.add("a")
    world.json("instinct", "edit", "a", "--trigger", "")
    assert world.instincts()["a"]["trigger"] == ""
    assert world.json("instinct", "edit", "a", "--trigger", " ")["commit"] is None
    assert world.json("search", "always applies")["results"] == []


def test_what_always_applies_comes_first_among_equals(world):
    world.add("a")
    world.add("sure", "Use ruff.", "--confidence", "0.9")
    add(world, "z")
    assert world.json("context")["stable"] == ["sure", "z", "a"]


def test_it_still_always_applies_after_export_import_and_promotion(world):
    add(world)
    file = world.folder / "out.md"
    world.json("export", "--output", file)
    assert "always applies" in file.read_text()
    world.cwd = world.repository("blog")
    assert world.json("import", file, "--yes")["added"] == ["drafts"]
    assert world.instincts()["drafts"]["trigger"] == ""
    world.json("instinct", "edit", "drafts", "--action", "Open each pull request as a draft.")
    world.json("promote", "drafts", "--yes")
    promoted = world.instincts()["drafts"]
    assert (promoted["scope"], promoted["trigger"]) == ("global", "")
    assert ", :" not in (world.store / promoted["path"]).read_text()


def test_it_stays_in_the_context_after_a_skill_is_made_of_it(world):
    add(world, "migration-backup", "Back up the database before a migration.")
    add(world, "migration-rollback", "Give each database migration a rollback.")
    add(world, "migration-review", "Have each database migration reviewed.")
    world.json("evolve", "--generate")
    skill = next(p for p in world.json("proposals")["proposals"] if p["kind"] == "skill")
    world.json("apply", skill["id"])
    (file,) = world.store.glob("projects/*/skills/*/SKILL.md")
    assert "always applies" not in file.read_text()
    assert len(world.json("context")["stable"]) == 3


def test_a_new_action_replaces_a_shortened_title_that_ends_in_two_dots(world):
    world.add("reuse", "Reuse the code where possible, and think about what it costs in memory and time.")
    (path,) = world.store.glob("projects/*/instincts/reuse.md")
    path.write_text(path.read_text().replace("costs in...", "costs in.."))
    world.json("save")
    world.json("instinct", "edit", "reuse", "--action", "Copy the code.")
    assert "\n# Copy the code\n" in path.read_text()
