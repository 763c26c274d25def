"""Recording an event unless a switch turns that off, and starting the background pass when it is due."""

import os

from ecc_git.core import files
from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath, ecc_roots, local
from ecc_git.core.settings import read_settings, unreadable
from ecc_git.hook.call import Call
from ecc_git.sessions import health
from ecc_git.sessions.observations import cut, delete_old
from ecc_git.sessions.pausing import SKIP_VARIABLE, ending, is_skipped_folder
from ecc_git.sessions.project import Project, branch_of

INTERNAL = "ECC_GIT_INTERNAL"  # set for our own calls of a model

_TOOL_EVENTS = {
    "PreToolUse": "tool_start",
    "PostToolUse": "tool_result",
    "PostToolUseFailure": "tool_failure",
}
_SESSION_EVENTS = {"SessionStart": "session_start", "SessionEnd": "session_end", "Stop": "stop"}
_SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")
# A prompt with one of these gets a background pass when its turn ends, without waiting for more events.
_KEEP_CUES = (
    *("remember", "in mind", "forget", "a note", "note for", "future reference", "note to self"),
    *("for the record", "memorize", "memorise", "to memory", "your memory"),
    *("记住", "记下", "记一下", "记得", "别忘了", "下次", "偏好", "記住", "記下", "記一下", "記得", "別忘了"),
)
# These uses of a cue give an order or recall something. They are spared the patterns that find a fact.
_NO_FACT = (
    *(
        "remember to ",
        "forget to ",
        "n't remember",
        "not remember",
        "dont remember",
        "i remember",
        "i forget",
    ),
    *("do you remember", "remember when", "remember what", "remember how", "remember why", "remembered"),
    *("forget about", "forget it", "forgetting", "不记得", "我记得", "还记得"),
)
_MARK = 16  # bytes that an observation adds to the tally


def closed_gate(store: StrPath, project: Project, payload: JsonObject) -> tuple[str, str] | None:
    """Return the name of the switch that turns recording off here and how to undo it, or None."""
    if command := ending(store, project):
        return "`ecc-git pause`", f"Run {command}."
    if error := unreadable(store):
        return "a settings file that cannot be read", f"{error.message} {error.hint}"
    ecc_config = os.path.dirname(os.environ.get("CLV2_CONFIG", ""))
    for folder in filter(None, [os.fspath(store), local(store), ecc_roots()[0], ecc_config]):
        if os.path.exists(marker := os.path.join(folder, "disabled")):
            return f"the marker {marker}", "Delete that file."
    if os.environ.get("ECC_SKIP_OBSERVE", "").lower() in ("1", "true", "yes"):
        return _variable("ECC_SKIP_OBSERVE")
    if os.environ.get("ECC_HOOK_PROFILE") == "minimal":
        return _variable("ECC_HOOK_PROFILE")
    if is_skipped_folder(str(payload.get("cwd") or project.worktree)):
        return _variable(SKIP_VARIABLE)
    return None


def _variable(name: str) -> tuple[str, str]:
    return name, f"Change {name} in the environment that starts the host."


def record(call: Call) -> None:
    os.makedirs(local(call.store), mode=0o700, exist_ok=True)
    health.note(call.store, health.EVENT, name=call.event[:50], host=call.host.name)
    if call.payload.get("agent_id"):  # a subagent
        return
    if gate := closed_gate(call.store, call.project, call.payload):
        health.note(call.store, health.GATE, name=gate[0], fix=gate[1])
        call.state.gaps = True
        if call.event == "SessionStart":  # no new line and no pass will come to do it
            delete_old(call.store, call.now)
        return
    may_repeat = call.event == "SessionEnd" and call.host.repeats_session_end
    if may_repeat and call.latest_events()[-1:] == ["session_end"]:
        return
    call.recording = True
    if call.event in _TOOL_EVENTS:
        _record_tool(call)
    elif call.event == "UserPromptSubmit":
        _record_prompt(call)
    elif call.event in _SESSION_EVENTS:
        event = _SESSION_EVENTS[call.event]
        branch = {"branch": branch_of(call.project.worktree)} if call.event == "SessionStart" else {}
        call.log(event, transcript=call.transcript, host=call.host.name, **branch, **_scheduled(call))


def _scheduled(call: Call) -> dict[str, list[str]]:
    """Return the prompts that the agent has scheduled, which will arrive as if the person typed them."""
    jobs = [call.arguments] if call.tool in _SCHEDULING_TOOLS else call.payload.get("session_crons")
    if not jobs or not isinstance(jobs, list):
        return {}
    from ecc_git.sessions.typed import typed_text, without_command

    prompts = (job.get("prompt") for job in jobs if isinstance(job, dict))
    texts = [cut(without_command(typed_text(text))) for text in prompts if isinstance(text, str)]
    return {"scheduled": texts}


def _record_tool(call: Call) -> None:
    fields = {key: cut(call.argument(key)) for key in ("command", "file_path") if call.argument(key)}
    if call.skill:
        fields["skill"] = call.skill
    if call.event != "PreToolUse":
        fields["output"] = cut(call.result)
    elif rest := {key: value for key, value in call.arguments.items() if key not in fields}:
        fields["input"] = cut(rest)
    call_id = call.string("tool_use_id")[:200]
    call.log(_TOOL_EVENTS[call.event], id=call_id, tool=call.tool, **fields, **_scheduled(call))


def _record_prompt(call: Call) -> None:
    from ecc_git.sessions.typed import typed_text

    text, skill = typed_text(call.string("prompt")), call.skill
    if skill and text.startswith("/"):
        text = text[len(skill) + 1 :].strip()
    if text or skill:
        lowered = call.string("prompt").lower()
        if any(cue in lowered for cue in _KEEP_CUES):
            call.state.keep, call.may_state_a_fact = True, _may_state_a_fact(lowered)
        call.log(
            "prompt",
            id=call.string("prompt_id")[:200],
            text=cut(text),
            skill=skill,
            scripted=call.is_scripted,
            transcript=call.transcript,
        )


def _may_state_a_fact(lowered: str) -> bool:
    for phrase in _NO_FACT:
        lowered = lowered.replace(phrase, " ")
    return any(cue in lowered for cue in _KEEP_CUES)


def start_pass_when_due(call: Call) -> None:
    if not call.recording:
        return
    settings = read_settings(call.store)
    if not settings["observer.enabled"]:
        return
    tally = local(call.store, "observer", "tally")
    count, since = _count(tally, call.now, call.event in _TOOL_EVENTS or call.event == "UserPromptSubmit")
    enough = count >= settings["observer.min_observations_to_analyze"]
    is_urgent = call.event == "SessionEnd"
    if call.event == "Stop" and call.state.keep:
        is_urgent, call.state.keep = True, False
    if is_urgent or (enough and call.now - since >= 60 * settings["observer.run_interval_minutes"]):
        try:
            os.unlink(tally)
        except FileNotFoundError:
            if not is_urgent:
                return  # another hook has just started it
        from ecc_git.core.processes import detach, own_command

        detach(own_command("observer", "run", "--background", "--store", call.store))


def _count(tally: str, now: float, counts: bool) -> tuple[int, float]:
    """Return the number of events since the last pass, and the time of the first.

    Each event appends one fixed-width time to the tally, so that concurrent hooks are all counted.
    """
    if counts:
        files.append(tally, b"%15d\n" % now)
    try:
        with open(tally, "rb") as file:
            first = file.read(_MARK).strip()
            return os.fstat(file.fileno()).st_size // _MARK, float(first) if first.isdigit() else 0
    except FileNotFoundError:
        return 0, now
