import pytest

from tests.clients.mock_api import call
from tests.suggest.test_evolve import MIGRATIONS, add_migrations, add_stranger, proposed

TASK = "Add a column"


def evolve(world, kind, scope="project"):
    add_migrations(world, "--confidence", "0.8", "--scope", scope)
    add_stranger(world, "--domain", "workflow", "--scope", scope)
    (proposal,) = proposed(world, "--kind", kind)
    return world.json("apply", proposal["id"])["applied"][0]["record"]


@pytest.mark.parametrize("scope", ["project", "global"])
def test_an_applied_skill_is_listed_and_a_reverted_one_is_gone(client, world, scope):
    world.json("install", client.host)
    name = evolve(world, "skill", scope)
    first = client.session(TASK).first
    assert name in first
    # Codex lists every skill by name and path alone.
    assert (f"{name}/SKILL.md" if client.host == "codex" else "Use when writing database migrations") in first
    assert MIGRATIONS["lock"] not in first

    world.json("revert")
    first = client.session(TASK).first
    assert name not in first
    assert MIGRATIONS["lock"] in first


def test_a_skill_gives_the_model_its_actions(claude, world):
    world.json("install", "claude")
    done = claude.session(TASK, call("Skill", skill=evolve(world, "skill")), allow="Skill")
    assert MIGRATIONS["lock"] not in done.first
    assert MIGRATIONS["lock"] in str(done.requests[-1])


def test_a_command_expands(claude, world):
    world.json("install", "claude")
    first = claude.session(f"/{evolve(world, 'command')} version-nine").first
    assert "Carry out this workflow" in first
    assert "1. Tag the commit" in first


def test_an_agent_is_offered(claude, world):
    world.json("install", "claude")
    assert "writing-database-migrations" not in claude.session(TASK).first
    name = evolve(world, "agent")
    assert name == "writing-database-migrations"
    assert name in claude.session(TASK).first
