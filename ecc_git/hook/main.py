"""The entry point. Whatever happens, it exits 0 soon, and prints valid JSON or nothing."""

from __future__ import annotations

import _thread
import os
import time

from ecc_git.core.lazy import json
from ecc_git.core.locations import local, store_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

PAYLOAD_LIMIT = 32 << 20
_DEADLINE_SECONDS = 6


def main() -> NoReturn:
    try:
        if os.isatty(0):
            os.write(2, b"Claude Code and Codex run this, with an event on stdin. See `ecc-git install`.\n")
            os._exit(0)
        _thread.start_new_thread(_give_up_in_time, ())
        from ecc_git.hook.events import answer

        reply = answer(store_root(), _read_payload())
        if reply:
            with open(1, "wb", closefd=False) as stdout:
                stdout.write(json.dumps(reply).encode() + b"\n")
    except BaseException as error:
        report(error)
    os._exit(0)


def report(error: BaseException) -> None:
    """For `status` and `doctor`. Where even that cannot be written, `doctor` finds the store at fault."""
    try:
        import traceback

        from ecc_git.sessions import health
        from ecc_git.text.secrets import redact

        if os.path.isdir(local(store_root())):
            message = redact(f"{str(error).rstrip('.') or type(error).__name__}."[:500])
            trace = redact("".join(traceback.format_exception(error))[-5000:])
            health.note(store_root(), health.ERROR, message=message, trace=trace)
    except Exception:
        pass


def _read_payload() -> dict[str, Any]:
    """Up to the end of the object, since a host may leave stdin open."""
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


def _parse(data: bytearray) -> dict[str, Any]:
    try:
        return dict(**json.loads(data.decode("utf-8", "replace").removeprefix("\ufeff")))
    except (ValueError, TypeError, RecursionError):
        raise ValueError("The host's payload is not a JSON object") from None


def _give_up_in_time() -> None:
    time.sleep(_DEADLINE_SECONDS)
    report(TimeoutError(f"It was stopped after {_DEADLINE_SECONDS} s"))
    os._exit(0)
