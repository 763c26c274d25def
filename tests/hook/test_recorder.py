import pytest

TOKEN = "ghp_" + "Zk3Qw9Lm2Xv8Rt5Yb7Nc1Pd4Fg6Hj0Sa9Ue3"


def test_prompts_starts_results_and_failures_are_recorded_with_their_ids(store):
    store.prompt('/note hello <pasted_content id="1">junk</pasted_content>', prompt_id="p1")
    store.bash("ls", tool_use_id="t1")
    store.bash("make", "boom", tool_use_id="t2")
    seen = [(entry["event"], entry["id"]) for entry in store.observations()]
    assert seen == [
        ("prompt", "p1"),
        ("tool_start", "t1"),
        ("tool_result", "t1"),
        ("tool_start", "t2"),
        ("tool_failure", "t2"),
    ]
    assert (store.observations()[0]["text"], store.observations()[0]["skill"]) == ("hello", "note")
    assert len(store.subjects()) == 1


def test_a_variable_or_a_price_is_no_skill(store):
    for text in ("$HOME is wrong", "$100 is the limit", "$deploy now"):
        store.prompt(text)
    assert [entry["skill"] for entry in store.observations()] == ["", "", "deploy"]


def test_text_is_redacted_before_it_is_cut(store):
    store.prompt("x " * 2495 + TOKEN + " y" * 9000)
    store.hook("PreToolUse", tool_name="Fetch", tool_input={"password": "hunter2" + "abc9"})
    first, second = store.observations()
    assert len(first["text"]) == 5000
    assert "ghp_" not in first["text"]
    assert "hunter2" not in second["input"]


def test_logs_are_deleted_after_thirty_days(store):
    store.prompt("old")
    store.at("2026-02-10")
    store.prompt("new")
    assert [entry["text"] for entry in store.observations()] == ["new"]


def test_logs_are_deleted_during_a_pause_too(store):
    store.prompt("old")
    store.json("pause", "--all")
    store.at("2026-02-10")
    store.hook("SessionStart")
    assert store.observations() == []


@pytest.mark.parametrize(
    "switch",
    [
        {"ECC_SKIP_OBSERVE": "1"},
        {"ECC_HOOK_PROFILE": "minimal"},
        {"ECC_OBSERVE_SKIP_PATHS": "a-b, shop"},
        {"ECC_GIT_INTERNAL": "1"},
    ],
)
def test_a_switch_turns_recording_off(store, switch):
    store.env |= switch
    store.prompt("hello")
    assert store.observations() == []


def test_eccs_marker_and_subagents_are_not_recorded_but_a_headless_run_is(store):
    marker = store.write(store.home / ".local/share/ecc-homunculus/disabled", "")
    store.prompt("off")
    marker.unlink()
    store.bash("ls", agent_id="a1")
    store.env["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    store.prompt("headless", agent_id=None)
    assert [(entry["text"], entry["scripted"]) for entry in store.observations()] == [("headless", True)]


def test_a_pause_holds_for_one_project_or_for_all(store):
    store.json("pause")
    store.prompt("here")
    store.cwd = store.repository("other")
    store.prompt("there")
    store.json("pause", "--all")
    store.prompt("nowhere")
    assert store.json("resume")["paused"] is True
    store.json("resume", "--all")
    store.cwd = store.project
    store.prompt("again")
    assert sorted(entry["text"] for entry in store.observations()) == ["again", "there"]


def test_outside_a_project_pause_and_resume_are_for_all(store):
    store.cwd = store.home
    assert "paused in every project" in store.run("pause").out
    assert "on in every project" in store.run("resume").out
