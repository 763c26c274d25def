"""The first release committed prompts unmasked, and a later push must not send their secrets."""

GOAL = "Log in with password vfKQcf3hGM42 and check it"


def test_a_push_refuses_a_credential_in_an_old_task(machines):
    world, _ = machines
    world.write("global/tasks/2026-01/t.md", f"---\nid: t\ngoal: {GOAL}\nstatus: done\n---\n")
    world.git("add", ".")
    world.git("commit", "-qm", "TX(store): upkeep", "--no-verify")
    assert "global/tasks/2026-01/t.md:3" in world.error("sync")["message"]
    world.json("purge", "--unpushed", "--push", "--yes")
    assert "vfKQcf3hGM42" not in world.git("log", "-p", "--all", cwd=world.folder.parent / "remote.git")
