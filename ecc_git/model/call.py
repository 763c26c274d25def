"""The optional model back end: the user's own `claude -p`, `codex exec`, or any command."""

import os
import shlex
import shutil
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jsonschema_rs

from ecc_git.hosts import model_call as process
from ecc_git.hosts.claude import model as claude
from ecc_git.hosts.codex import model as codex
from ecc_git.model.answers import Json, read_answer
from ecc_git.model.errors import CHECK_COMMAND, invalid_output
from ecc_git.model.errors import ModelUnavailable as ModelUnavailable
from ecc_git.model.request import Request
from ecc_git.model.usage import count_call
from ecc_git.text.secrets import redact

TEXT_LIMIT = 200_000  # characters in one call
_SHORTEST_CALL = 3  # seconds

Settings = Mapping[str, Any]


def is_on(settings: Settings) -> bool:
    return bool(settings["model.backend"] != "off")


def request_text(instructions: str, text: str) -> str:
    """Return exactly what a `command` back end gets on stdin."""
    return _joined(instructions, _sendable(text))


def ask(
    store_root: Path,
    settings: Settings,
    instructions: str,
    text: str,
    schema: Json,
    *,
    deadline: float | None = None,
    check: bool = True,
) -> Json:
    """Make one call, with `text` redacted and cut to TEXT_LIMIT.

    The call ends by `deadline`, on the monotonic clock. The answer is a JSON object, which must fit
    `schema` unless `check` is false.
    """
    program, text, seconds = _program(settings), _sendable(text), _seconds_allowed(settings, deadline)
    count_call(store_root, len(_joined(instructions, text)), settings["model.daily_calls"])
    with tempfile.TemporaryDirectory(prefix="ecc-git-model-", ignore_cleanup_errors=True) as folder:
        request = Request(program, settings["model.name"], instructions, text, schema, seconds, Path(folder))
        answer = _BACKENDS[settings["model.backend"]](request)
    if check and not jsonschema_rs.Draft7Validator(schema).is_valid(answer):
        raise invalid_output("does not fit the schema")
    return answer


def _command_answer(request: Request) -> Json:
    prompt = _joined(request.instructions, request.text)
    return read_answer(process.run(request, [], prompt, {"ECC_GIT_MODEL": request.model_name}))


_BACKENDS = {"claude": claude.answer, "codex": codex.answer, "command": _command_answer}


def _joined(instructions: str, text: str) -> str:
    return f"{instructions.rstrip()}\n\n{text}\n"


def _sendable(text: str) -> str:
    return redact(text)[:TEXT_LIMIT].encode(errors="replace").decode()


def _seconds_allowed(settings: Settings, deadline: float | None) -> int:
    timeout: int = settings["model.timeout_seconds"]
    if deadline is None:
        return timeout
    remaining = int(deadline - time.monotonic())
    if remaining < _SHORTEST_CALL:
        hint = "Try again, or raise `observer.time_limit_seconds`."
        raise ModelUnavailable("model-late", "No time was left to call the model.", hint)
    return min(timeout, remaining)


def _program(settings: Settings) -> list[str]:
    backend, line = settings["model.backend"], settings.get("model.command") or ""
    if backend not in _BACKENDS:
        hint = "Set `model.backend` to claude, codex or command with `ecc-git config`."
        raise ModelUnavailable("model-off", "No model back end is turned on.", hint)
    try:
        words = shlex.split(line) if backend == "command" else [line or backend]
    except ValueError as error:
        message = f"`model.command` is not a command line: {error}."
        raise ModelUnavailable("model-not-found", message, CHECK_COMMAND) from None
    if not words:
        raise ModelUnavailable("model-not-found", "`model.command` is empty.", CHECK_COMMAND)
    if not (path := shutil.which(os.path.expanduser(words[0]))):
        message = f"The model program `{redact(words[0])}` was not found."
        raise ModelUnavailable("model-not-found", message, "Put its full path in `model.command`.")
    return [os.path.abspath(path), *words[1:]]
