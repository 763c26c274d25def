"""The hook's entry point. Whatever happens, the hook soon exits 0, and prints valid JSON or nothing."""

import _thread
import os
import sys
import time

from ecc_git.core import utf8
from ecc_git.core.lazy import JsonObject, json
from ecc_git.core.locations import store_root
from ecc_git.sessions.health import note_hook_error

PAYLOAD_LIMIT = 32 << 20
_DEADLINE_SECONDS = 6


def main() -> None:
    try:
        if os.isatty(0):
            os.write(2, b"Your coding agent runs this, with an event on stdin. See `ecc-git install`.\n")
            os._exit(0)
        _thread.start_new_thread(_give_up_in_time, ())
        from ecc_git.hook.events import answer

        if reply := answer(store_root(), _read_payload(), *sys.argv[1:3]):
            with open(1, "wb", closefd=False) as stdout:
                stdout.write(json.dumps(reply).encode() + b"\n")
    except BaseException as error:
        note_hook_error(error)
    os._exit(0)


def _read_payload() -> JsonObject:
    """Read stdin up to the end of the JSON object, since a host may leave stdin open."""
    data = bytearray()
    while chunk := os.read(0, 1 << 20):
        data += chunk
        if len(data) > PAYLOAD_LIMIT:
            while os.read(0, 1 << 20):  # the host must not meet a closed pipe
                pass
            raise ValueError(f"The host's payload passes the limit of {PAYLOAD_LIMIT >> 20} MiB")
        if chunk.rstrip().endswith(b"}") and len(chunk) % 4096:  # a full buffer has more behind it
            try:
                return _parse(data)
            except ValueError:
                continue
    return _parse(data) if data.strip() else {}


def _parse(data: bytearray) -> JsonObject:
    try:
        return dict(**json.loads(utf8.decode(bytes(data))))
    except (ValueError, TypeError, RecursionError):
        raise ValueError("The host's payload is not a JSON object") from None


def _give_up_in_time() -> None:
    time.sleep(_DEADLINE_SECONDS)
    note_hook_error(TimeoutError(f"The hook was stopped after {_DEADLINE_SECONDS} s"))
    os._exit(0)
