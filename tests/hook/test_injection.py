import pytest

from ecc_git.core import files
from tests.support.world import instinct_text


def test_the_stable_part_is_the_same_bytes_and_what_varies_follows_it(world):
    world.add("a")
    first = world.injected()
    world.at("2026-01-20")
    world.report("Never push to main.")
    second = world.injected(session="s2", source="compact")
    assert first.rpartition("\n\n")[0] == second.rpartition("\n\n")[0]
    assert "`propose`" in first
    assert world.json("context")["text"] in first
    assert second.endswith("Today is 2026-01-20. 1 proposal waiting for the person's review.")


def test_a_lesson_is_added_once_a_session_and_again_after_compaction(world):
    world.add("weak", "Use uv.", "--confidence", "0.5")
    world.add("strong", "Pin versions.")
    world.injected()
    added = world.prompt("install these packages")
    assert "When relevant, when installing packages: Use uv." in added
    assert "Pin versions" not in added
    assert world.prompt("install more packages") == ""
    world.injected(source="compact")
    assert world.prompt("install more packages") == added


def test_a_plain_git_revert_holds_from_the_next_call(world):
    world.add("a")
    assert "Use uv." in world.injected()
    world.git("revert", "--no-edit", "HEAD")
    assert "Use uv." not in world.injected(session="s2")


def test_it_stays_under_the_hosts_caps_by_whole_lessons(store):
    for number in range(60):
        store.write(f"global/instincts/r{number}.md", instinct_text(f"r{number}", "😀 很长的规则 " * 30))
    store.write("ecc-git.toml", "format = 1\n[context]\nbudget = 50000\n")
    store.json("save")
    text = store.injected()
    assert 4000 < len(text.encode()) <= 9000
    assert all(line.endswith("]") for line in text.splitlines() if line.startswith("- "))


def test_the_person_hears_of_new_proposals_once_a_session(world):
    world.report("Never push to main.")
    assert "1 new proposal" in world.hook("SessionStart")["systemMessage"]
    world.report("Always use uv.")
    assert world.hook("Stop") == {}
    assert "1 new proposal" in world.hook("Stop", session="s2")["systemMessage"]
    assert "systemMessage" not in world.hook("SessionStart", session="s3")


def test_on_codex_the_agent_passes_that_line_on(world):
    world.report("Never push to main.")
    assert world.hook("Stop", turn_id="t") == {}
    assert world.prompt("hello", turn_id="t").endswith("1 new proposal to review. Run `ecc-git review`.")
    assert world.prompt("hello", turn_id="t") == ""


def test_a_scripted_codex_run_is_told_nothing_to_pass_on_and_is_logged_as_such(world):
    world.report("Never push to main.")
    header = '{"type":"session_meta","payload":{"originator":"codex_exec","source":"exec"}}\n'
    rollout = world.write(world.home / "rollout-1.jsonl", header)
    assert world.prompt("hello", transcript_path=str(rollout)) == ""
    assert world.observations()[0]["scripted"] is True
    assert "1 new proposal" in world.prompt("hello", session="s2", turn_id="t")


def decision(world, command, **fields):
    answer = world.hook("PreToolUse", **{"tool_name": "Bash", "tool_input": {"command": command}} | fields)
    return answer.get("hookSpecificOutput", {}).get("permissionDecision")


@pytest.mark.parametrize(
    "command",
    [
        "ecc-git apply --all",
        "cd x && FOO=1 /opt/bin/ecc-git --store s revert | tail",
        "git ecc instinct add a --trigger t --action --dry-run",
        "uv run ecc-git config set review.auto_apply_instincts true",
        "uvx --from ecc-git ecc-git review -y",
        "python3 -P -m ecc_git save",
        "bash -lc 'echo $(ecc-git apply 1)'",
        "echo {} | ecc-git-hook",
        "ecc-git study import notes/",
        "ecc-git study migrate --study a",
        "ecc-git dashboard --output=CLAUDE.md",
        "git -C ~/.local/share/ecc-git/store checkout HEAD~3",
        "git -C ~/.local/share/ecc-git/store commit -am x",
    ],
)
def test_the_person_is_asked_before_an_agent_changes_behaviour(store, command):
    store.json("pause")
    assert decision(store, command, agent_id="sub") == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "ecc-git status --json",
        "ecc-git apply --all --dry-run",
        "ecc-git study status",
        "ecc-git insights alerts",
        "ecc-git insights distill --from-json -",
        "ecc-git memory daily --from-json -",
        "ecc-git study import notes/ --dry-run",
        "ecc-git dashboard",
        "echo 'ecc-git apply'",
        "git commit -m ecc",
        "uv add ecc-git requests",
        'ecc-git propose --from-json - <<\'END\'\n{"quote": "it\'s"}\necc-git apply\nEND',
    ],
)
def test_reading_and_proposing_get_no_decision_at_all(store, command):
    assert decision(store, command) is None


def test_mcp_apply_is_asked_and_codex_which_cannot_ask_is_denied(store):
    assert decision(store, "", tool_name="mcp__plugin_ecc-git_ecc-git__apply") == "ask"
    assert decision(store, "ecc-git apply 1", turn_id="t") == "deny"
    codex = {"tool_name": "mcp__ecc_git__apply", "turn_id": "t"}
    assert decision(store, "", **codex) is None
    assert decision(store, "", **codex, permission_mode="bypassPermissions") == "deny"


def test_a_prompt_reads_the_session_state_once(world, monkeypatch):
    world.add("weak", "Use uv.", "--confidence", "0.5")
    read, paths = files.read_state, []
    monkeypatch.setattr(files, "read_state", lambda path: paths.append(str(path)) or read(path))
    assert "Use uv." in world.prompt("Remember, never install these packages by hand.")
    assert sum("/ecc/sessions/" in path for path in paths) == 1
