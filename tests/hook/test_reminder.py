import json

import pytest

from ecc_git.hook.notices import REMINDER, looks_like_a_lesson
from ecc_git.sessions.typed import typed_text
from tests.support.world import DATA, needs_data

CORRECTION = "No, don't mock the database."


def test_a_correction_is_pointed_out_three_times_a_session_whatever_restarts_it(store):
    assert store.prompt("Add a cart page.") == ""
    for source in ("compact", "resume", "compact"):
        assert store.prompt(CORRECTION) == REMINDER
        store.hook("SessionStart", source=source)
    assert store.prompt(CORRECTION) == ""
    assert store.prompt("以后提交信息用中文写", session="s2") == REMINDER


@pytest.mark.parametrize(
    "variable", ["ECC_SKIP_OBSERVE=1", "CLAUDE_CODE_ENTRYPOINT=sdk-cli", "CLAUDE_CODE_SESSION_ATTENDED=0"]
)
def test_nothing_is_asked_without_recording_or_without_a_person(store, variable):
    store.env.update([variable.split("=")])
    assert store.prompt(CORRECTION) == ""


def test_nothing_is_asked_of_a_subagent_or_during_a_pause(store):
    assert store.prompt(f"/tidy {CORRECTION}", agent_id="a1") == ""
    store.json("pause")
    assert store.prompt(CORRECTION) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        f"<task-notification>{CORRECTION}</task-notification>",
        f"Look at this <pasted_content>{CORRECTION}</pasted_content>",
        f"Explain this:\n```\n{CORRECTION}\n```",
        f"> {CORRECTION}\nWho wrote that?",
        "WARNING: Do not use this server in production.",
        "Never share this notice.\n" * 30,
        "Never mind, the server doesn't stop.",
    ],
)
def test_pasted_text_and_plain_talk_ask_nothing(store, prompt):
    assert store.prompt(prompt) == ""


@needs_data
def test_it_fires_on_most_lessons_and_seldom_otherwise():
    rows = [json.loads(line) for line in (DATA / "messages.jsonl").read_text().splitlines()]

    def share(chosen):
        return sum(looks_like_a_lesson(typed_text(row["text"])) for row in chosen) / len(chosen)

    assert share([row for row in rows if row["label"] in ("rule", "correction")]) > 0.65
    assert share([row for row in rows if row["sampled"] == "random"]) < 0.2
