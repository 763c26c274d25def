"""The calls of the study skill, taken from its own text and run in order."""

import json
import re
import shlex

import pytest

from ecc_git.hosts.setup.plugin_files import PLUGIN
from tests.support.mcp import with_client

SKILL = (PLUGIN / "skills/study/SKILL.md").read_text(encoding="utf-8")
PROGRAM = """import sys


def count_words(text):
    return len(text.split())


def main(arguments):
    if len(arguments) != 1:
        print("usage: main.py FILE", file=sys.stderr)
        return 2
    print(count_words(open(arguments[0]).read()))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
"""


def calls():
    """Return the arguments and the standard input of each command in the skill's shell blocks."""
    script = "".join(re.findall(r"```sh\n(.*?)```", SKILL, re.DOTALL)).replace("\\\n", "")
    found = re.findall(r"(?m)^([^#\n].*?)(?: <<'EOF'\n((?s:.*?))\nEOF)?$", script)
    assert all(line.startswith("ecc-git study ") and not re.search("[$`]", line) for line, _ in found)
    return [(shlex.split(line)[1:], stdin) for line, stdin in found]


def as_tool_call(arguments, stdin):
    _, operation, *flags = arguments
    if operation == "status":
        return "study_status", {}
    names = (flag.removeprefix("--").replace("-", "_") for flag in flags[::2])
    fields = json.loads(stdin) if stdin else dict(zip(names, flags[1::2], strict=True))
    return "study", {"operation": operation, "fields": fields}


@pytest.fixture
def project(world):
    world.write(world.project / "main.py", PROGRAM)
    return world


def test_the_commands_lead_to_a_ready_study_and_its_document(project):
    for arguments, stdin in calls():
        if arguments[1] == "consent":  # the calls that the prose gives for other situations
            project.json("study", "decline")
            project.json("study", "close-questions")
            project.json("study", "audit")
        done = project.run(*arguments, stdin=stdin)
        assert (done.code, done.err) == (0, ""), arguments
    assert project.json("study", "document")["status"] == "complete"
    assert project.json("study", "check")["problems"] == []

    repin, repair, decline = map(shlex.split, re.findall(r"`ecc-git (study [^`]+)`", SKILL))
    project.write(project.project / "main.py", "# new\n" + PROGRAM)
    assert project.json(*repin)["receipt"] == "saved"
    assert [project.error(*call)["code"] for call in (repair, decline)] == ["unchanged", "wrong-state"]


def test_the_same_calls_work_over_mcp(project):
    shown = json.loads(re.search(r"```json\n(.*?)```", SKILL, re.DOTALL)[1])
    sent = [as_tool_call(*call) for call in calls() if call[0][1] != "list"]

    async def conversation(client):
        for tool, arguments in (*sent, ("study", shown), ("study", {"operation": "document"})):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, (arguments, result.content)
        return json.loads(result.content[0].text)

    assert with_client(project, conversation)["status"] == "complete"
