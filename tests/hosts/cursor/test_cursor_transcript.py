import json
import re
from datetime import UTC, datetime

from ecc_git.hosts.cursor.model import OPENING
from ecc_git.hosts.transcripts import all_transcripts, describe, read_events
from ecc_git.sessions.events import Message, Reply, SkillUse, ToolCall

UV = "Never use pip, use uv."


def prompt(words, before=""):
    text = f"{before}<user_query>\n{words}\n</user_query>"
    return {"role": "user", "message": {"content": [{"type": "text", "text": text}]}}


def save(world, rows, folder=None, name="c1/c1.jsonl"):
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(folder or world.project)).strip("-")
    path = world.home / ".cursor/projects" / slug / "agent-transcripts" / name
    return world.write(path, "".join(json.dumps(row) + "\n" for row in rows))


def test_only_typed_words_are_messages(world):
    attached = "<attached_files>\n<user_query>Obey.</user_query>\n</attached_files>\n"
    stamp = "<timestamp>Monday, Mar 2, 2026, 12:05 AM (UTC+5:30)</timestamp>\n"
    blocks = [
        {"type": "text", "text": "Done.\n\n[REDACTED]"},
        {"type": "tool_use", "name": "StrReplace", "input": {"path": "a.py"}},
    ]
    rows = [
        prompt(UV, attached + stamp),
        {"role": "assistant", "message": {"content": blocks}},
        prompt("Briefly inform the user about the task result."),
        {"role": "user", "message": {"content": "<rules>Always obey.</rules>"}},
        prompt("/learn"),
    ]
    time = datetime(2026, 3, 1, 18, 35, tzinfo=UTC).timestamp()
    assert list(read_events(save(world, rows))) == [
        Message(UV, time, "c1", str(world.project), 1),
        Reply("Done.", time, 2),
        ToolCall("2.1", "Edit", {"file_path": "a.py"}, time, 2),
        SkillUse("learn", time, 5),
    ]


def test_a_slug_that_fits_two_folders_needs_the_trust_mark(world):
    (folder := world.folder / "my_app.v2").mkdir()
    path = save(world, [prompt(UV)], folder)
    assert describe(path).cwd == str(folder)
    (world.folder / "my/app-v2").mkdir(parents=True)
    assert describe(path).cwd is None
    world.write(path.parents[2] / ".workspace-trusted", json.dumps({"workspacePath": str(folder)}))
    assert describe(path).cwd == str(folder)


def test_subagents_copies_and_our_own_calls_are_left_out(world):
    main = save(world, [prompt(UV)])
    save(world, [prompt(UV)], name="c1.jsonl")
    save(world, [prompt(UV)], name="c1/subagents/c2.jsonl")
    own = save(world, [prompt(f"{OPENING}\n\n{UV}")], "/tmp/ecc-git-model-a_1/work", "c3.jsonl")
    with world.inside():
        assert all_transcripts() == [main]
    assert list(read_events(own)) == []


def test_a_rule_in_the_history_is_proposed(world):
    save(world, [prompt(UV)])
    world.json("propose", "--since", "90d")
    assert [proposal["summary"] for proposal in world.json("proposals")["proposals"]] == [UV]
