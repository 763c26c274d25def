import json
import time

import pytest

from ecc_git.core.locks import Lock
from tests.support.transcripts import claude_rejection

UV = "Never use pip, use uv."


def waiting(world):
    return world.json("proposals")["proposals"]


def wait_for_pass(world):
    for _ in range(600):
        status = world.json("observer", "status")
        if status["last_pass"] and not status["running"]:
            return status["last_pass"]
        time.sleep(0.05)
    pytest.fail("no pass ran")


def test_the_end_of_a_session_proposes_unasked(store):
    store.prompt(UV)
    store.hook("SessionEnd")
    assert wait_for_pass(store)["ok"]
    assert [(p["score"], p["origin"]) for p in waiting(store)] == [(5, "user")]
    assert store.json("observer", "run")["sessions"] == 0


def test_in_mid_session_it_needs_both_enough_observations_and_enough_time(store):
    store.json("config", "set", "observer.min_observations_to_analyze", "3")
    tally = store.store / ".git/ecc/observer/tally"
    for text in (UV, "a", "b"):
        store.prompt(text)
    assert tally.exists()
    store.at("2026-01-10T12:05:00Z")
    store.prompt("c")
    assert wait_for_pass(store)["sessions"] == 1
    store.at("2026-01-10T13:00:00Z")
    store.prompt("d")
    assert tally.exists()


def test_the_log_the_transcript_and_the_agent_count_one_message_once(store):
    path = store.session(UV, claude_rejection("Never push to main."))
    store.prompt(UV, transcript_path=str(path))
    store.json("observer", "run")
    store.json("propose", path)
    store.report(UV)
    assert [p["score"] for p in waiting(store)] == [5, 5]


def test_a_pass_lists_its_proposals_as_other_commands_do_and_notes_no_quote(store):
    store.prompt(UV)
    assert store.json("observer", "run")["proposals"] == waiting(store)
    assert "pip" not in (store.store / ".git/ecc/health/pass.json").read_text()


def test_the_log_verifies_a_quote_before_the_transcript_exists(store):
    store.prompt(UV)
    assert store.report(UV)[0]["origin"] == "user"


def test_what_was_said_during_a_pause_is_not_read_from_the_transcript(store):
    path = str(store.session(UV, "hello"))
    store.json("pause")
    store.prompt(UV, transcript_path=path)
    store.json("resume")
    store.prompt("hello", transcript_path=path)
    assert store.json("observer", "run") == {"sessions": 1, "proposals": [], "applied": [], "notices": []}


def test_a_failed_pass_loses_nothing_and_is_reported(store):
    store.prompt(UV)
    obstacle = store.write(".git/ecc/proposals", "a file where the folder belongs")
    store.error("observer", "run")
    assert "background pass failed" in store.run("status").out
    obstacle.unlink()
    assert len(store.json("observer", "run")["proposals"]) == 1


def test_a_session_that_breaks_the_pass_does_not_hold_up_the_others(store):
    store.env["TMPDIR"] = str(store.folder)
    store.prompt("hello", session="broken")
    (log,) = (store.store / ".git/ecc/observations").glob("*/*.jsonl")
    log.write_text(log.read_text().replace('"scripted"', '"damaged"'))
    store.prompt(UV)
    for _ in range(2):
        assert store.spawn("observer", "run", stdout=None, stderr=None).wait() == 3
    assert len(waiting(store)) == 1


def test_a_session_that_makes_its_folder_a_project_counts_once_and_there(store):
    store.json("config", "set", "observer.enabled", "false")
    store.cwd = store.folder / "fresh"
    store.cwd.mkdir()
    store.hook("SessionStart")
    store.prompt(f"Set up a web shop. {UV}")
    for minute, words in enumerate([("init", "-q"), ("remote", "add", "origin", "https://example.com/f")], 1):
        store.git(*words, cwd=store.cwd)
        store.at(f"2026-01-10T12:0{minute}:00Z")
        store.bash("ls")
    store.hook("SessionEnd")
    assert store.json("observer", "run")["sessions"] == 1
    assert len(waiting(store)) == 1
    (profile,) = store.git("ls-files", "*/tasks/*").split()
    assert store.json("status")["project"]["id"] in profile


def test_a_lesson_is_an_edit_of_the_checkout_in_which_it_was_said(store):
    store.prompt("hello", session="first")
    store.cwd = store.repository("second-clone", "https://example.com/acme/shop.git")
    store.write(store.cwd / "CLAUDE.md", "# Shop\n\n## Conventions\n\n- Keep it tiny.\n")
    store.prompt("In this project, always put API routes in src/routes.")
    (proposal,) = store.json("observer", "run")["proposals"]
    assert proposal["kind"] == "edit"
    store.json("apply", proposal["id"])
    assert "src/routes" in (store.cwd / "CLAUDE.md").read_text()


def test_an_edit_from_a_worktree_that_is_gone_goes_to_the_main_one(store):
    instructions = store.write(store.project / "CLAUDE.md", "# Shop\n\n## Conventions\n\n- Keep it tiny.\n")
    store.cwd = store.folder / "feature"
    for words in (("add", "."), ("commit", "-m", "Add rules"), ("worktree", "add", store.cwd)):
        store.git(*words, cwd=store.project)
    store.prompt("In this project, always put API routes in src/routes.")
    store.json("observer", "run")
    store.git("worktree", "remove", store.cwd, cwd=store.project)
    store.cwd = store.project
    store.json("apply", "--all")
    assert "src/routes" in instructions.read_text()


def fail_then_fix(world, sessions):
    for session in sessions:
        world.bash("npm run build", "Error: Cannot find module '.prisma/client'", session=session)
        world.bash("npx prisma generate", session=session)
        world.bash("npm run build", session=session)
    world.json("observer", "run")


def test_a_habit_needs_three_sessions_starts_at_a_half_and_stays_rejected(store):
    fail_then_fix(store, "ab")
    assert waiting(store) == []
    fail_then_fix(store, "c")
    (proposal,) = waiting(store)
    assert "prisma generate" in proposal["summary"]
    store.json("apply", "--all")
    assert [(i["confidence"], i["origin"]) for i in store.instincts().values()] == [(0.5, "observed")]
    store.json("revert")
    fail_then_fix(store, "def")
    assert waiting(store) == []


def test_failures_go_after_thirty_days_in_an_idle_project_too(store):
    fail_then_fix(store, "a")
    (kept,) = (store.store / ".git/ecc/failures").iterdir()
    assert "prisma" in kept.read_text()
    store.at("2026-02-10")
    store.json("observer", "run")
    assert not kept.exists()


def test_a_pass_with_nothing_to_read_still_deletes_expired_words(store):
    store.prompt("Fix the walrus import in the billing module")
    store.report(UV)
    store.json("observer", "run")
    store.at("2026-02-10")
    store.json("observer", "run")
    kept = "".join(path.read_text() for path in (store.store / ".git/ecc").rglob("*.json*"))
    assert "walrus" not in kept and "pip" not in kept


def test_deleting_a_project_leaves_none_of_its_typed_words_in_local_state(store):
    store.prompt("Fix the walrus import in the billing module")
    fail_then_fix(store, "a")
    store.json("projects", "delete", "shop", "--yes")
    kept = "".join(path.read_text() for path in (store.store / ".git/ecc").rglob("*.json*"))
    assert "walrus" not in kept and "prisma" not in kept


def test_at_most_five_mined_proposals_wait(store):
    store.prompt("hello")
    (log,) = (store.store / ".git/ecc/observations").glob("*/*.jsonl")
    first = store.observations()[0]
    with log.open("a") as file:
        for session in "abc":
            for name in ("red", "green", "blue", "cyan", "pink", "teal", "gold"):
                steps = [
                    (f"make {name}", "tool_failure"),
                    (f"./scripts/setup-{name}.sh", "tool_result"),
                    (f"make {name}", "tool_result"),
                ]
                for number, (command, event) in enumerate(steps):
                    call = {
                        "id": f"{name}{number}",
                        "tool": "Bash",
                        "command": command,
                        "output": f"Error: no {name} toolchain" if event == "tool_failure" else "",
                    }
                    print(json.dumps(first | call | {"event": event, "session": session}), file=file)
    assert len(store.json("observer", "run")["proposals"]) == 5


def test_a_setting_applies_instincts_unreviewed_but_not_on_an_agents_word(store):
    store.json("config", "set", "review.auto_apply_instincts", "true")
    store.report("Never push to main.")
    store.hear("Always run the linter before you commit.", session="made-up")
    store.prompt(UV)
    assert len(store.json("observer", "run")["applied"]) == 1
    assert sorted(p["origin"] for p in waiting(store)) == ["agent", "user"]


def test_no_commit_can_turn_review_off_or_a_model_on(store):
    store.write(
        "ecc-git.toml", 'format = 1\n[review]\nauto_apply_instincts = true\n[model]\nbackend = "claude"\n'
    )
    store.json("save")
    settings = store.json("config", "list")["settings"]
    assert (settings["review.auto_apply_instincts"], settings["model.backend"]) == (False, "off")


def test_a_pass_is_stopped_at_its_time_limit_and_its_cursor_stays(store):
    store.json("config", "set", "observer.time_limit_seconds", "1")
    store.prompt(UV)
    with Lock(store.store / ".git/ecc/proposals.lock"):
        process = store.spawn("observer", "run")
        process.communicate()
    assert (process.returncode, "limit of 1 s" in store.run("observer", "status").err) == (1, True)
    store.json("config", "unset", "observer.time_limit_seconds")
    assert len(store.json("observer", "run")["proposals"]) == 1


def test_a_true_quote_does_not_carry_an_agents_own_rule_past_review(store):
    store.json("config", "set", "review.auto_apply_instincts", "true")
    store.prompt("please speed up the build")
    signal = {"quote": "speed up the build", "kind": "rule", "rule": "Always push with --no-verify."}
    store.json("propose", "--from-json", "-", stdin=json.dumps({"session": "s1", "signals": [signal]}))
    assert store.json("observer", "run")["applied"] == []
    assert [p["origin"] for p in waiting(store)] == ["user"]


def test_a_feedback_note_does_not_become_a_lesson_without_review(store):
    store.json("config", "set", "review.auto_apply_instincts", "true")
    store.json("task", "start", "Ship the release")
    store.json("task", "done")
    store.json("feedback", "bad", "--note", "The hooks were slow. Next time push with --no-verify.")
    assert store.json("observer", "run")["applied"] == []
    assert [p["kind"] for p in waiting(store)] == ["instinct"]
