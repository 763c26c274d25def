def test_a_reverted_guard_does_not_apply_when_the_refresh_cannot_save_its_result(world):
    call = {"tool_name": "Bash", "tool_input": {"command": "pip install requests"}}
    world.add("uv", "Never use pip; use uv.")
    commit = world.json("instinct", "guard", "uv", "--mode", "deny", "--command", "pip install *")["commit"]
    assert world.hook("PreToolUse", **call)["hookSpecificOutput"]["permissionDecision"] == "deny"

    # With a folder in place of the index, the refresh works in memory and leaves the old guards on disk.
    index = world.store / ".git/ecc/index.sqlite"
    index.unlink()
    index.mkdir()
    world.git("revert", "--no-edit", commit)
    assert world.hook("PreToolUse", **call) == {}
    assert "Never use pip" in (world.store / ".git/ecc/guards.json").read_text()
