"""What the hook does for each event. A step that fails is reported, and the others still run."""

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hook import guards, recorder
from ecc_git.hook.call import Call
from ecc_git.sessions import health

_SPEAKING = ("SessionStart", "UserPromptSubmit", "Stop")


def answer(store: str, payload: JsonObject) -> JsonObject:
    """Handle one event, and return the JSON for the host."""
    if not payload or os.environ.get(recorder.INTERNAL):
        return {}
    call = Call(store, payload)
    steps = [guards.ask_the_person] if call.event == "PreToolUse" else []
    if os.path.isfile(os.path.join(store, "ecc-git.toml")) and os.path.isdir(os.path.join(store, ".git")):
        steps += [recorder.record, _speak, recorder.start_pass_when_due, _save_state]
        steps += [guards.enforce] if call.event == "PreToolUse" else []
    for step in steps:
        try:
            step(call)
        except Exception as error:
            health.note_hook_error(error)
    return call.host.format_answer(call.event, call)


def _speak(call: Call) -> None:
    if call.event in _SPEAKING or (call.event == "PostToolUse" and call.skill):
        from ecc_git.hook.injection import speak  # loads SQLite, which most tool events are spared

        speak(call)


def _save_state(call: Call) -> None:
    if call.loaded_state:
        call.loaded_state.save()
