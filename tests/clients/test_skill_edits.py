import json

from tests.clients.mock_api import call
from tests.kinds.skills.test_edits import SKILL, skill, teach

CORRECTION = "Never add try blocks to internal functions when simplifying error handling."
LESSON = "add try blocks to internal functions"


def install(client, world):
    world.json("install", client.host)
    return skill(world, ".claude/skills" if client.host == "claude" else ".agents/skills")


def invoke(client, name="tidy"):
    return client.session(f"{'/' if client.host == 'claude' else '$'}{name} the parser")


def test_a_correction_during_a_skill_is_in_its_text_the_next_time(client, world):
    path = install(client, world)
    assert LESSON not in invoke(client).first
    if client.host == "claude":
        done = client.run("-p", CORRECTION, "--continue")
    else:
        done = client.run("exec", "--dangerously-bypass-hook-trust", "resume", "--last", CORRECTION)
    assert done.code == 0, done.output
    (proposal,) = client.await_proposals()
    assert proposal["kind"] == "edit"
    world.json("apply", proposal["id"])
    assert LESSON in path.read_text()
    assert f"Keep behaviour the same.\\n- Never {LESSON}" in invoke(client).first
    assert LESSON not in client.session("Add a column").first
    assert world.json("skill", "list")["skills"][0]["uses"] == 2


def test_an_overlay_comes_with_the_skill(client, world):
    path = install(client, world)
    teach(world, CORRECTION, "--overlay", skill="tidy")
    assert path.read_text() == SKILL.format("tidy")
    assert LESSON not in client.session("Add a column").first
    assert LESSON in invoke(client).first
    if client.host == "claude":
        done = client.session("Add a row", call("Skill", skill="tidy"), allow="Skill")
        assert LESSON in str(done.requests[-1])


def test_an_edit_lands_in_the_file_that_an_installed_plugin_loads(claude, world):
    market = world.folder / "market"
    listed = {"name": "shelf", "owner": {"name": "dev"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    world.write(market / ".claude-plugin/marketplace.json", json.dumps(listed))
    world.write(market / "kit/.claude-plugin/plugin.json", '{"name": "kit", "version": "1.0.0"}')
    skill(world, market / "kit/skills")
    for words in (("marketplace", "add", market), ("install", "kit@shelf")):
        done = claude.run("plugin", *words)
        assert done.code == 0, done.output
    teach(world, CORRECTION, skill="kit:tidy")
    assert f"Keep behaviour the same.\\n- Never {LESSON}" in invoke(claude, "kit:tidy").first
