"""What only OpenCode's plugin and database must get right."""

from ecc_git.hosts.model_call import Request
from ecc_git.hosts.table import HOSTS
from ecc_git.hosts.transcripts import all_transcripts, read_events
from ecc_git.sessions.events import Message, SkillUse
from tests.clients.mock_api import call, say


def test_a_project_install_tells_typed_words_from_templates_and_subagents(start_client, world):
    client = start_client("opencode")
    world.json("install", "opencode", "--project")
    world.write(world.project / ".opencode/commands/tidy.md", "Always sweep the attic. $ARGUMENTS")
    client.api.scripts = {
        "sweep the attic": [
            call("read", filePath="absent.txt"),
            call("task", description="Look", prompt="Never dust the cellar.", subagent_type="general"),
            client.shell("echo in-$ECC_GIT_OPENCODE_SESSION"),
            say("Done."),
        ],
        "dust the cellar": [client.shell("echo child"), say("Looked.")],
    }
    done = client.run("run", "--command", "tidy", "gently")
    assert done.code == 0, done.output
    assert "ecc-git_propose" in done.first
    assert "in-ses_" in done.results[-1]
    client.await_pass()

    logged = world.observations()
    prompts = [(e["text"], e["skill"], e["scripted"]) for e in logged if e["event"] == "prompt"]
    assert prompts == [("gently", "tidy", True)]
    ends = [(e["event"], e["tool"]) for e in logged if e["event"] in ("tool_result", "tool_failure")]
    assert sorted(ends) == [("tool_failure", "Read"), ("tool_result", "Bash"), ("tool_result", "Task")]
    assert logged[-1]["event"] == "session_end"
    with world.inside():
        (path,) = all_transcripts()
        events = [event for event in read_events(path) if isinstance(event, Message | SkillUse)]
    assert [event[0] for event in events] == ["gently", "tidy"]
    assert events[0].scripted


def test_a_model_call_sends_none_of_the_persons_files(start_client, world):
    client = start_client("opencode")
    for name in (".config/opencode/AGENTS.md", ".claude/CLAUDE.md", "notes.txt"):
        world.write(world.home / name, "A private remark.")
    client.api.unscripted = say("{}")
    (folder := world.folder / "call").mkdir()
    mention = f"See @{world.home}/notes.txt and {{file:{world.home}/notes.txt}}"
    request = Request([client.program], "", mention, mention, {}, 90, folder)
    world.env = client.env
    with world.inside():
        assert HOSTS["opencode"].ask_model(request) == {}
        assert all_transcripts() == []
    (sent,) = client.api.requests
    assert "private remark" not in str(sent)
