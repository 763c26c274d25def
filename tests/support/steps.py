"""A session's tool calls, written briefly. A string stands for a command that passed."""

from ecc_git.sessions.events import Message, Reply, SkillUse, ToolCall, ToolResult

ROOT = "/home/dev/shop"


def fails(command, output="Exit code 1"):
    return ("Bash", {"command": command}, False, output)


def prints(command, output):
    return ("Bash", {"command": command}, True, output)


def rejected(command):
    return ("Bash", {"command": command}, None, "")


def edit(path, tool="Edit"):
    return (tool, {"file_path": f"{ROOT}/{path}"}, True, "")


def write(path):
    return edit(path, "Write")


def says(text):
    return Message(text, None, "s", ROOT, 0)


def remarks(text):
    return Reply(text, None, 0)


def events_of(*steps):
    events = []
    for number, step in enumerate(steps):
        if isinstance(step, Message | Reply | SkillUse):
            events.append(step)
            continue
        tool, given, ok, output = prints(step, "") if isinstance(step, str) else step
        events.append(ToolCall(str(number), tool, given, None, number))
        if ok is not None:
            events.append(ToolResult(str(number), ok, output, None, number))
    return events


def transcript(world, session, *steps, call_ids="call"):
    """Write a transcript of Claude Code in which the person asks for some work, and return its path."""
    rows = []
    for event in events_of(*steps):
        name = f"{call_ids}{getattr(event, 'id', '')}"
        if isinstance(event, Reply):
            role, block = "assistant", {"type": "text", "text": event.text}
        elif isinstance(event, ToolCall):
            role, block = "assistant", {"type": "tool_use", "id": name, "name": event.tool}
            block["input"] = event.input
        else:
            role, block = "user", {"type": "tool_result", "tool_use_id": name, "content": event.output}
            block["is_error"] = not event.ok
        rows.append({"type": role, "message": {"role": role, "content": [block]}})
    return world.session(f"Look at {session}", *rows, session=session)
