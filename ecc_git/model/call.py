"""The optional model back end: the person's own coding agent, run headless, or any command."""

import os
import shlex
import shutil
import tempfile
import time
from pathlib import Path

import jsonschema_rs

from ecc_git.core import utf8
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts import model_call
from ecc_git.hosts.model_call import CHECK_COMMAND, Request, invalid_output, read_answer
from ecc_git.hosts.model_call import ModelUnavailable as ModelUnavailable
from ecc_git.hosts.table import HOSTS, MODEL_BACKENDS
from ecc_git.model.usage import count_call
from ecc_git.text.secrets import redact

TEXT_LIMIT = 200_000  # characters in one call
_SHORTEST_CALL = 3  # seconds


def is_on(settings: JsonObject) -> bool:
    return settings["model.backend"] in MODEL_BACKENDS


def request_text(instructions: str, text: str) -> str:
    """Return exactly what a `command` back end gets on stdin."""
    return _joined(instructions, _sendable(text))


def ask(
    store_root: Path,
    settings: JsonObject,
    instructions: str,
    text: str,
    schema: JsonObject,
    *,
    deadline: float | None = None,
    check: bool = True,
) -> JsonObject:
    """Make one call, with `text` redacted and cut to TEXT_LIMIT.

    The call ends by `deadline`, on the monotonic clock. The answer is a JSON object, which must fit
    `schema` unless `check` is false.
    """
    program, text, seconds = _program(settings), _sendable(text), _seconds_allowed(settings, deadline)
    prompt = _joined(instructions, text)
    if not count_call(store_root, len(prompt), cap := settings["model.daily_calls"]):
        message = f"The daily cap of {cap} model calls is reached."
        raise ModelUnavailable("model-cap", message, "Wait for tomorrow, or raise `model.daily_calls`.")
    with tempfile.TemporaryDirectory(prefix="ecc-git-model-", ignore_cleanup_errors=True) as folder:
        request = Request(program, settings["model.name"], instructions, text, schema, seconds, Path(folder))
        if settings["model.backend"] in HOSTS:
            host = HOSTS[settings["model.backend"]]
            answer = host.ask_model(request)
        else:
            answer = read_answer(model_call.run(request, [], prompt, {"ECC_GIT_MODEL": request.model_name}))
    if check and not jsonschema_rs.Draft7Validator(schema).is_valid(answer):
        raise invalid_output("does not fit the schema")
    return answer


def _joined(instructions: str, text: str) -> str:
    return f"{instructions.rstrip()}\n\n{text}\n"


def _sendable(text: str) -> str:
    return utf8.well_formed(redact(text)[:TEXT_LIMIT])


def _seconds_allowed(settings: JsonObject, deadline: float | None) -> int:
    timeout: int = settings["model.timeout_seconds"]
    if deadline is None:
        return timeout
    remaining = int(deadline - time.monotonic())
    if remaining < _SHORTEST_CALL:
        hint = "Try again, or raise `observer.time_limit_seconds`."
        raise ModelUnavailable("model-late", "No time was left to call the model.", hint)
    return min(timeout, remaining)


def _program(settings: JsonObject) -> list[str]:
    backend, line = settings["model.backend"], settings.get("model.command") or ""
    if backend not in MODEL_BACKENDS:
        hint = f"Set `model.backend` to {', '.join(HOSTS)} or command with `ecc-git config`."
        raise ModelUnavailable("model-off", "No model back end is turned on.", hint)
    try:
        words = shlex.split(line) if backend == "command" else [line or HOSTS[backend].program]
    except ValueError as error:
        message = f"`model.command` is not a command line: {error}."
        raise ModelUnavailable("model-not-found", message, CHECK_COMMAND) from None
    if not words:
        raise ModelUnavailable("model-not-found", "`model.command` is empty.", CHECK_COMMAND)
    if not (path := shutil.which(os.path.expanduser(words[0]))):
        message = f"The model program `{redact(words[0])}` was not found."
        raise ModelUnavailable("model-not-found", message, "Put its full path in `model.command`.")
    return [os.path.abspath(path), *words[1:]]
