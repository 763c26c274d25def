import pytest

from tests.support.world import instinct_text


@pytest.fixture
def team(world, other):
    """The second machine's store serves as the team's."""
    other.add("tabs", "Use tabs.", trigger="when indenting")
    other.add("everywhere", "Sign commits.", "--scope", "global")
    world.json("team", "add", "acme", other.store)
    return other


def test_a_teams_instincts_are_inherited_read_only_and_for_the_right_project(world, team):
    assert {name: (i["origin"], i["team"], i["scope"]) for name, i in world.instincts().items()} == {
        "tabs": ("team", "acme", "project"),
        "everywhere": ("team", "acme", "global"),
    }
    assert "Use tabs. [tabs; from the team acme" in world.injected()
    assert "Use tabs." in world.json("show", "tabs")["text"]
    assert world.error("instinct", "edit", "tabs", "--action", "x")["code"] == "read-only"
    assert [project["instincts"] for project in world.json("projects")["projects"]] == [0]
    (world.store / ".git/ecc/index.sqlite").unlink()
    world.cwd = world.repository("elsewhere")
    assert list(world.instincts()) == ["everywhere"]


def test_mine_wins_and_saying_the_opposite_hides_the_teams(world, team):
    world.json("apply", world.report("Never use tabs.")[0]["id"])
    assert (world.instincts()["tabs"]["action"], world.instincts()["tabs"]["team"]) == (
        "Never use tabs.",
        None,
    )


def test_one_can_be_muted_and_unmuted(world, team):
    world.json("team", "mute", "tabs")
    assert world.json("context")["stable"] == ["everywhere"]
    world.json("team", "unmute", "tabs")
    assert "tabs" in world.instincts()


def test_sync_says_what_changed_and_a_pin_holds_still(world, team):
    pin = team.git("rev-parse", "--short", "HEAD")
    team.json("revert", "tabs")
    team.add("new")
    team.write("global/instincts/bad.md", instinct_text("bad", confidence=7))
    team.git("add", ".")
    team.git("commit", "--no-verify", "-m", "x")
    shown = world.run("sync")
    assert ("removed tabs" in shown.out, "bad.md:4" in shown.err) == (True, True)
    assert set(world.instincts()) == {"everywhere", "new"}
    world.json("team", "update", "acme", "--pin", pin)
    world.json("sync")
    assert set(world.instincts()) == {"everywhere", "tabs"}
    world.json("team", "remove", "acme")
    assert world.instincts() == {}


def test_a_teams_skill_takes_effect_only_once_approved_and_so_does_each_change(world, team):
    link = world.home / ".claude/skills/tidy/SKILL.md"
    for text in ("First.", "Second."):
        team.write(
            "global/skills/tidy/SKILL.md", f"---\nname: tidy\ndescription: Use when tidying.\n---\n{text}\n"
        )
        team.json("save")
        (name,) = world.json("sync")["teams"][0]["proposals"]
        assert not link.exists() or text not in link.read_text()
        world.json("apply", name)
        assert text in link.read_text()


def test_a_team_that_cannot_be_reached_keeps_its_lessons_and_reports_like_any_failure(world, team):
    team.store.rename(team.folder / "moved")
    (update,) = world.json("sync")["teams"]
    assert (update["error"]["code"], update["removed"]) == ("unreachable", [])
    assert "tabs" in world.instincts()


def test_an_empty_repository_is_a_new_team_store(world, remote):
    assert world.json("team", "add", "acme", remote)["commit"] is None
    assert world.error("team", "add", "../x", remote)["code"] == "bad-id"
