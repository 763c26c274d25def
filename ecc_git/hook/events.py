"""What the hook does for each event. A step that fails is reported, and the others still run."""

from __future__ import annotations

import os

from ecc_git.hook import approval, gates, guards, recorder
from ecc_git.hook.call import Call
from ecc_git.hook.main import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SPEAKING = ("SessionStart", "UserPromptSubmit", "Stop")


def answer(store: str, payload: dict[str, Any]) -> dict[str, Any]:
    if not payload or os.environ.get(gates.INTERNAL):
        return {}
    call = Call(store, payload)
    steps = [approval.ask_the_person] if call.event == "PreToolUse" else []
    if os.path.isfile(os.path.join(store, "ecc-git.toml")) and os.path.isdir(os.path.join(store, ".git")):
        steps += [
            recorder.record,
            *([_speak] if _has_words(call) else []),
            recorder.start_pass_when_due,
        ]
        steps += [guards.enforce] if call.event == "PreToolUse" else []
    for step in steps:
        try:
            step(call)
        except Exception as error:
            report(error)
    return call.reply()


def _has_words(call: Call) -> bool:
    return call.event in _SPEAKING or (call.event == "PostToolUse" and bool(call.skill))


def _speak(call: Call) -> None:
    from ecc_git.hook.injection import speak  # loads SQLite, which a tool event is spared

    speak(call)
