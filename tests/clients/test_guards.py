import pytest

from tests.clients.mock_api import call

LESSON = "Never stamp files by hand."


@pytest.mark.parametrize(("mode", "runs"), [("deny", False), ("ask", False), ("warn", True)])
def test_a_guard_stops_the_command_or_warns_and_the_agent_gets_the_lesson(client, world, mode, runs):
    world.json("install", client.host)
    world.add("stamps", LESSON, "--confidence", "0.4", trigger="when stamping")
    world.json("instinct", "guard", "stamps", "--command", "touch stamp*", "--mode", mode)
    done = client.session("Go ahead", client.shell("cd . && A=1 touch stamp1"), client.shell("touch other"))
    assert LESSON not in done.first
    assert ((world.project / "stamp1").exists(), (world.project / "other").exists()) == (runs, True)
    assert LESSON in str(done.requests[-1])


def test_a_path_guard_stops_an_edit(claude, world):
    world.json("install", "claude")
    world.add("stamps", LESSON)
    world.json("instinct", "guard", "stamps", "--path", "dist/**", "--mode", "deny")
    writes = [call("Write", file_path=str(world.project / name), content="x") for name in ("dist/a", "b")]
    claude.session("Go ahead", *writes, allow="Write")
    assert ((world.project / "dist/a").exists(), (world.project / "b").exists()) == (False, True)


def test_a_path_guard_holds_after_the_session_enters_a_worktree(claude, world):
    world.json("install", "claude")
    world.add("stamps", LESSON)
    world.json("instinct", "guard", "stamps", "--path", "dist/**", "--mode", "deny")
    world.git("-C", world.project, "commit", "--allow-empty", "-m", "Start")
    tree = world.project / ".claude/worktrees/fix"
    write = call("Write", file_path=str(tree / "dist/a"), content="x")
    calls = call("EnterWorktree", name="fix"), write, claude.shell("touch dist"), claude.shell("touch b")
    claude.session("Go ahead", *calls, allow="EnterWorktree,Write,Bash")
    assert ((tree / "dist").exists(), (tree / "b").exists()) == (False, True)
