"""What the hook does for each event. A step that fails is reported, and the others still run."""

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hook import recorder
from ecc_git.hook.call import Call
from ecc_git.sessions import health

_SPEAKING = ("SessionStart", "UserPromptSubmit", "Stop")


def answer(store: str, payload: JsonObject, host: str = "", event: str = "") -> JsonObject:
    """Handle one event, and return the JSON for the host. The hook's command may name both."""
    if not payload or os.environ.get(recorder.INTERNAL):
        return {}
    call = Call(store, {"hook_event_name": event} | payload if event else payload, host)
    if not host and call.host.is_second_call(payload):
        return {}
    steps = [_ask_the_person] if call.event == "PreToolUse" else []
    if os.path.isfile(os.path.join(store, "ecc-git.toml")) and os.path.isdir(os.path.join(store, ".git")):
        steps += [recorder.record, _propose_facts, _speak, recorder.start_pass_when_due, _save_state]
        steps += [_apply_table] if call.event == "PreToolUse" or call.takes_tool_context else []
        if call.tool == "Bash" and call.host.takes_result_context(call.event, call.payload):
            steps.append(_answer_error)
    for step in steps:
        try:
            step(call)
        except Exception as error:
            health.note_hook_error(error)
    return call.host.format_answer(call.event, call)


def _ask_the_person(call: Call) -> None:
    from ecc_git.hook.guards import ask_the_person

    ask_the_person(call)


def _apply_table(call: Call) -> None:
    """Enforce the guards, then give the lessons for the call's files. Most calls have neither."""
    from ecc_git.hook import guards, table

    entries = table.candidates(call)
    guards.enforce(call, [entry for entry in entries if "mode" in entry])
    lessons = [entry for entry in entries if "mode" not in entry]
    if lessons and call.takes_tool_context and call.decision != "deny":
        from ecc_git.hook.file_lessons import give

        give(call, lessons)


def _answer_error(call: Call) -> None:
    from ecc_git.hook import table

    if lessons := table.for_output(call):
        from ecc_git.hook.error_lessons import give

        give(call, lessons)


def _propose_facts(call: Call) -> None:
    if call.may_state_a_fact:
        from ecc_git.hook.facts import propose_at_once

        propose_at_once(call)


def _speak(call: Call) -> None:
    if call.event in _SPEAKING or (call.event == "PostToolUse" and call.skill):
        from ecc_git.hook.injection import speak  # loads SQLite, which most tool events are spared

        speak(call)


def _save_state(call: Call) -> None:
    if call.loaded_state:
        call.loaded_state.save()
