import json
import sqlite3
import time

import pytest

from ecc_git.hosts import transcripts
from ecc_git.hosts.opencode import database
from ecc_git.sessions.events import Disowned

RULE = "Always use pnpm instead of npm in this project."
SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, permission, revert, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE TABLE credential (secret);
"""


class Sessions:
    """A database that its writer keeps open, as a running OpenCode does."""

    def __init__(self, world):
        self.file, self.cwd = world.home / ".local/share/opencode/opencode.db", str(world.project)
        self.file.parent.mkdir(parents=True)
        self.db = sqlite3.connect(self.file, isolation_level=None)
        self.db.executescript(SCHEMA)
        self.now = int(time.time() * 1000)

    def add(self, session, role, *parts, parent=None):
        self.now += 1
        id, now, run = f"msg_{self.now}", self.now, self.db.execute
        run("REPLACE INTO session VALUES (?, ?, ?, NULL, NULL, ?)", [session, parent, self.cwd, now])
        data = json.dumps({"role": role, "time": {"created": now}})
        run("INSERT INTO message VALUES (?, ?, ?, ?, ?)", [id, session, now, now, data])
        for number, part in enumerate(parts):
            run(
                "INSERT INTO part VALUES (?, ?, ?, ?, ?)",
                [f"{id}{number}", id, session, now, json.dumps(part)],
            )
        return id


@pytest.fixture
def sessions(world):
    world.env.pop("ECC_GIT_NOW", None)
    yield (made := Sessions(world))
    made.db.close()


def text(words, **more):
    return {"type": "text", "text": words, **more}


def test_only_typed_words_are_proposed_and_a_session_can_be_named_by_its_path(world, sessions):
    sessions.add("ses_a", "user", text(RULE), text("Never use tabs in this project.", synthetic=True))
    sessions.add("ses_b", "user", text("Never use make in this project."), parent="ses_a")
    for arguments in (["--since", "1d"], ["--since", "1d"], [sessions.file / "ses_a"], [sessions.file]):
        (proposal,) = world.json("propose", *arguments)["proposals"]
        assert "pnpm" in json.dumps(proposal)
    assert "ses_a" in world.run("session", "search", "pnpm").out
    assert RULE in world.run("session", "show", sessions.file / "ses_a").out
    assert world.error("propose", sessions.file / "ses_gone")["code"] == "bad-transcript"


def test_a_revision_changes_with_its_own_session_only(sessions):
    sessions.add("ses_a", "user", text("one"))
    first = transcripts.revision_of(path := sessions.file / "ses_a")
    sessions.add("ses_b", "user", text("two"))
    assert transcripts.revision_of(path) == first
    sessions.db.execute("UPDATE part SET time_updated = time_updated + 1")
    assert transcripts.revision_of(path) != first


def test_tool_calls_lose_our_context_and_an_undone_prompt_is_disowned(sessions):
    output = "no\n\n<ecc-git-context>\nA lesson.\n</ecc-git-context>"
    state = {"status": "completed", "input": {"command": "make"}, "output": output, "metadata": {"exit": 2}}
    sessions.add("ses_a", "assistant", {"type": "tool", "tool": "bash", "callID": "c", "state": state}, None)
    undone = sessions.add("ses_a", "user", text(RULE))
    sessions.db.execute("UPDATE session SET revert = ?", [json.dumps({"messageID": undone})])
    call, result, prompt = transcripts.read_with_disowned(sessions.file / "ses_a")
    assert (call[:3], result[:3]) == (("c", "Bash", {"command": "make"}), ("c", False, "Exit code 2\nno"))
    assert prompt == Disowned(RULE, 3)


@pytest.mark.parametrize("query", ["SELECT * FROM credential", "DELETE FROM part", "ATTACH '' AS other"])
def test_nothing_but_reading_the_session_tables_is_possible(sessions, query):
    with pytest.raises(OSError, match=r"prohibited|not authorized"), database.opened(sessions.file) as db:
        db.execute(query)


@pytest.mark.parametrize("indent", [None, 2])
def test_an_exported_session_is_read_like_one_in_the_database(world, indent):
    prompt = {"info": {"role": "user", "time": {"created": 1}}, "parts": [text(RULE)]}
    whole = json.dumps(
        {"info": {"id": "ses_a", "directory": str(world.project)}, "messages": [prompt]}, indent=indent
    )
    (proposal,) = world.json("propose", world.write(world.folder / "a.json", whole))["proposals"]
    assert proposal["summary"] == RULE
    assert "cut short" in world.error("propose", world.write(world.folder / "b.json", whole[:-9]))["message"]
