"""Giving a lesson with `paths` when the agent first reads or edits one of its files."""

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import local
from ecc_git.hook.call import Call
from ecc_git.sessions.state import SessionState
from ecc_git.text.globs import covers

_HEADING = "Approved lessons for the files of this tool call (ecc-git). Follow them in such files:"
_ROOM = 5000  # bytes, which leaves room for warnings under the hosts' cap. The rest come with a later call.


def give(call: Call, lessons: list[JsonObject]) -> None:
    # A subagent has a context of its own, so what it is given still has to reach the main agent.
    reader = f"{agent[:200]}:" if (agent := call.string("agent_id")) else ""
    unseen = [lesson for lesson in lessons if reader + lesson["id"] not in call.state.shown]
    paths = _project_files(call)
    if due := [lesson for lesson in unseen if any(covers(lesson["paths"], path) for path in paths)]:
        from ecc_git.context.loaded import Loaded
        from ecc_git.instructions.files import loaded_text

        loaded = Loaded(loaded_text(call.project.worktree, call.host.name, paths))
        known = [one["id"] for one in due if loaded.states(one["text"], one["trigger"], one["paths"])]
        give_once(call, due, reader, _HEADING, known)


def _project_files(call: Call) -> list[str]:
    """Return the call's files that lie in the project. Outside any, the working folder stands in."""
    root = "" if call.project.worktree else os.path.realpath(call.string("cwd")).replace(os.sep, "/") + "/"
    paths = (path.removeprefix(root) for path in call.touched.paths + call.touched.read)
    return [path for path in paths if not os.path.isabs(path)]


def give_once(call: Call, due: list[JsonObject], reader: str, heading: str, known: list[str]) -> None:
    """Give the lessons that this reader has not had. The `known` ones only count as given."""
    from ecc_git.context.wording import instinct_line, size
    from ecc_git.core.locks import Lock
    from ecc_git.kinds.instincts.confidence import effective

    lines: dict[str, str] = {}
    room = _ROOM
    with Lock(local(call.store, "file-lessons.lock"), wait=2):  # a host runs several tool calls at once
        state = SessionState(call.store, call.session)
        for lesson in sorted(due, key=lambda one: (bool(one["source"]), -one["confidence"], one["id"])):
            name, text, trigger = lesson["id"], lesson["text"], lesson["trigger"]
            if reader + name in state.shown:
                continue
            if name not in known:
                confidence = effective(lesson["confidence"], lesson["decays_from"], call.now)
                line = instinct_line(name, text, trigger, lesson["source"], confidence, lesson["paths"])
                if lines and size(line) > room:
                    continue
                lines[name], room = line, room - size(line)
            state.shown.append(reader + name)
        state.save()
    if lines:
        call.context.append("\n".join([heading, *lines.values()]))
        call.log("shown", ids=list(lines), matched=list(lines))
