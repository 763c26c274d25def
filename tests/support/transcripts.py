"""Builders of host transcripts.

A string in `messages` is a typed prompt and a dict is a ready-made row. Entries are a minute
apart, and a row keeps any field that it sets itself.
"""

import json
from datetime import datetime, timedelta
from pathlib import Path

from ecc_git.hosts.transcripts import read_events
from ecc_git.sessions.events import Message

START = "2026-01-05T10:00:00Z"
REJECTED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected"
    " (eg. if it was a file edit, the new_string was NOT written to the file)."
)


def claude_transcript(path, messages, *, cwd, session="s1", start=START):
    """Write a Claude Code transcript; entry N (from 1) is line N."""
    rows = [
        {
            "uuid": f"{session}-{index}",
            "sessionId": session,
            "cwd": str(cwd),
            "timestamp": _minutes_after(start, index),
            "isSidechain": False,
            **(claude_prompt(entry) if isinstance(entry, str) else entry),
        }
        for index, entry in enumerate(messages)
    ]
    return write_rows(path, rows)


def codex_rollout(path, messages, *, cwd, session="s1", start=START):
    """Write a Codex rollout. A prompt takes two rows, as it does in Codex.

    A `session_meta` row given first is merged into the header.
    """
    header = {"id": session, "cwd": str(cwd), "timestamp": start, "source": "cli"}
    entries = list(messages)
    if entries and isinstance(entries[0], dict) and entries[0].get("type") == "session_meta":
        header |= entries.pop(0)["payload"]
    rows = [{"timestamp": start, **codex_row("session_meta", **header)}]
    for index, entry in enumerate(entries):
        made = [codex_message("user", entry), codex_prompt(entry)] if isinstance(entry, str) else [entry]
        rows += [{"timestamp": _minutes_after(start, index), **row} for row in made]
    return write_rows(path, rows)


def read_messages(path):
    return (event for event in read_events(path) if isinstance(event, Message))


def write_rows(path, rows):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def claude_user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def claude_prompt(text):
    return claude_user(text, origin={"kind": "human"}, promptSource="typed")


def claude_scripted(text):
    return claude_user(text, promptSource="sdk", entrypoint="sdk-cli")


def claude_mid_turn(text, **fields):
    attachment = {"type": "queued_command", "prompt": text, "origin": {"kind": "human"}, **fields}
    return {"type": "attachment", "attachment": attachment}


def claude_reply(text, **message):
    content = [{"type": "text", "text": text}]
    return {"type": "assistant", "message": {"role": "assistant", "content": content, **message}}


def claude_tool_call(call_id, tool, **arguments):
    content = [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}]
    return {"type": "assistant", "message": {"role": "assistant", "content": content}}


def claude_tool_result(call_id, output, *, ok=True, **fields):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": not ok}
    return claude_user([block], **fields)


def claude_rejection(feedback, call_id="call"):
    output = f"{REJECTED} To tell you how to proceed, the user said:\n{feedback}"
    return claude_tool_result(
        call_id, output, ok=False, toolDenialKind="user-rejected", userFeedback=feedback
    )


def codex_row(row_type, /, **payload):
    return {"type": row_type, "payload": payload}


def codex_item(item_type, **item):
    return codex_row("event_msg", type="item_completed", item={"type": item_type, **item})


def codex_prompt(text):
    return codex_item("UserMessage", content=[{"type": "text", "text": text}])


def codex_message(role, text):
    block = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
    return codex_row("response_item", type="message", role=role, content=[block])


def codex_call(call_id, name, **arguments):
    return codex_row(
        "response_item", type="function_call", call_id=call_id, name=name, arguments=json.dumps(arguments)
    )


def codex_output(call_id, output):
    return codex_row("response_item", type="function_call_output", call_id=call_id, output=output)


def _minutes_after(start, minutes):
    return (datetime.fromisoformat(start) + timedelta(minutes=minutes)).isoformat().replace("+00:00", "Z")
