"""What the hook and the background pass last did, for `status` and `doctor`."""

from __future__ import annotations

import time

from ecc_git.core import clock, files
from ecc_git.core.lazy import json
from ecc_git.core.locations import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ecc_git.core.locations import StrPath

EVENT = "event"  # name, host
GATE = "gate"  # name, fix: why the hook last recorded nothing
ERROR = "error"  # message, trace: what last went wrong in the hook
PASS = "pass"  # ok, message, sessions, proposals, applied, notices
MODEL = "model"  # message: why messages still wait for the model, if they do
SYNC = "sync"  # message: what the last automatic sync has to say, if anything


def note(store: StrPath, topic: str, **facts: object) -> None:
    """By the real clock, which a bad ECC_GIT_NOW cannot break."""
    data = json.dumps({"time": time.time(), **facts}).encode()
    files.replace(local(store, "health", f"{topic}.json"), data, files.PRIVATE, sync=False)


def last(store: StrPath, topic: str) -> dict[str, Any]:
    """Empty if there has been none."""
    return files.read_state(local(store, "health", f"{topic}.json"))


def is_recent(note: dict[str, Any]) -> bool:
    return bool(note and time.time() - note["time"] < clock.DAY)


def notices(store: StrPath) -> list[str]:
    error, last_pass = last(store, ERROR), last(store, PASS)
    found = list(last_pass.get("notices", ()))
    if is_recent(error):
        found.append(f"The hook failed in the last day: {error['message']} See `ecc-git doctor`.")
    if last_pass and not last_pass["ok"]:
        found.append(f"The last background pass failed: {last_pass['message']} Try `ecc-git observer run`.")
    if message := last(store, SYNC).get("message"):
        found.append(f"Automatic sync: {message}")
    return found
