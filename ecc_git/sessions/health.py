"""What the hook and the background pass last did, for `status` and `doctor`."""

import os
import time

from ecc_git.core import clock, files
from ecc_git.core.lazy import JsonObject, json
from ecc_git.core.locations import StrPath, local, store_root

EVENT = "event"  # name, host
GATE = "gate"  # name, fix: why the hook last recorded nothing
ERROR = "error"  # message, trace: what last went wrong in the hook
PASS = "pass"  # ok, message, sessions, proposals, applied, notices
MODEL = "model"  # message: why messages still wait for the model, if they do
SYNC = "sync"  # message: what the last automatic sync has to say, if anything


def note(store: StrPath, topic: str, **facts: object) -> None:
    """Replace the note on a topic. Its time comes from the real clock, which ECC_GIT_NOW cannot break."""
    data = json.dumps({"time": time.time(), **facts}).encode()
    files.replace(local(store, "health", f"{topic}.json"), data, files.PRIVATE, sync=False)


def last(store: StrPath, topic: str) -> JsonObject:
    """Return the latest note on a topic, or an empty object if there is none."""
    return files.read_state(local(store, "health", f"{topic}.json"))


def is_recent(note: JsonObject) -> bool:
    return bool(note and time.time() - note["time"] < clock.DAY)


def notices(store: StrPath) -> list[str]:
    """Return the warnings that `status` shows about the hook, the background pass and automatic sync."""
    error, last_pass = last(store, ERROR), last(store, PASS)
    found = list(last_pass.get("notices", ()))
    if is_recent(error):
        found.append(f"The hook failed in the last day: {error['message']} See `ecc-git doctor`.")
    if last_pass and not last_pass["ok"]:
        found.append(f"The last background pass failed: {last_pass['message']} Try `ecc-git observer run`.")
    if message := last(store, SYNC).get("message"):
        found.append(f"Automatic sync: {message}")
    return found


def note_hook_error(error: BaseException) -> None:
    """Record a failure of the hook, and never raise. If the note cannot be written, `doctor` finds why."""
    try:
        import traceback

        from ecc_git.text.secrets import redact

        if os.path.isdir(local(store_root())):
            message = redact(f"{str(error).rstrip('.') or type(error).__name__}."[:500])
            trace = redact("".join(traceback.format_exception(error))[-5000:])
            note(store_root(), ERROR, message=message, trace=trace)
    except Exception:
        pass
