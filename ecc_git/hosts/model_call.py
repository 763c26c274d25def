"""What every model back end shares: running its program within limits, and reading its JSON answer."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.core.lazy import JsonObject

OUTPUT_LIMIT = 1 << 20
CLIENTS_CHOICE = "default"  # the `model.name` that leaves the choice of a model to the client
CHECK_COMMAND = "Check `model.backend` and `model.command` with `ecc-git config`."
CHOOSE_MODEL = (
    "Name a model that you can use with `ecc-git config set model.name NAME`."
    " The name `default` leaves the choice to the client."
)

_AFTER_FENCE = re.compile(r"^```\w*\s*(?=[{\[])", re.MULTILINE)
_BEFORE_JSON = re.compile(r'(?=(\[\s*)?\{\s*["}])')
_NO_LOGIN = re.compile(r"not logged in|/login|invalid api key|unauthorized|authentication_error", re.I)
_NO_MODEL = re.compile(
    r"selected model|(unknown|invalid|unsupported) model|(model|deployment)_?not_?found"
    r"|\bmodel\b.{0,80}(does not exist|not found|not supported|not available)",
    re.I,
)


class Request(NamedTuple):
    program: list[str]
    model_name: str
    instructions: str
    text: str  # already redacted
    schema: JsonObject
    seconds: float
    folder: Path  # private, and deleted after the call


class ModelUnavailable(EccError):
    """The model gave no usable answer. The caller goes on without the model, and says so."""


def invalid_output(why: str) -> ModelUnavailable:
    return ModelUnavailable("model-output", f"The model's output is invalid: it {why}.", CHECK_COMMAND)


def read_answer(output: str) -> JsonObject:
    """Read the object in the output, which may stand in a code fence or between sentences."""
    # Only one start is tried: further in, an item of a broken answer would pass for the whole answer.
    start = _AFTER_FENCE.search(output) or _BEFORE_JSON.search(output)
    try:
        answer, _ = json.JSONDecoder().raw_decode(output, start.end() if start else 0)
        # Half a surrogate pair can be neither checked nor stored, so it becomes a question mark.
        answer = json.loads(utf8.encode(json.dumps(answer, ensure_ascii=False)))
    except (ValueError, RecursionError):
        raise invalid_output("is not JSON") from None
    if not isinstance(answer, dict):
        raise invalid_output("is not a JSON object")
    return answer


def run(
    request: Request,
    arguments: Sequence[str],
    stdin_text: str,
    variables: Mapping[str, str],
    limit: int = OUTPUT_LIMIT,
) -> str:
    """Run the request's program with these arguments and variables, and return its output."""
    name, command = os.path.basename(request.program[0]), [*request.program, *arguments]
    # Files stand in for pipes, which a child of the program could hold open for ever.
    given, out, err, empty = (request.folder / part for part in ("stdin", "stdout", "stderr", "work"))
    given.write_bytes(utf8.encode(stdin_text))
    empty.mkdir(exist_ok=True)
    env = {**os.environ, **variables, "ECC_GIT_INTERNAL": "1", "ECC_SKIP_OBSERVE": "1", "PWD": str(empty)}
    with given.open("rb") as stdin, out.open("wb") as stdout, err.open("wb") as stderr:
        try:
            process = subprocess.Popen(
                command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=empty, env=env, start_new_session=True
            )
        except OSError as error:
            message = f"The model program `{name}` could not start: {error.strerror}."
            raise ModelUnavailable("model-failed", message, CHECK_COMMAND) from None
    try:
        status = process.wait(request.seconds)
    except subprocess.TimeoutExpired:
        message = f"The model timed out after {request.seconds:.0f} s."
        raise ModelUnavailable("model-timeout", message, "Raise `model.timeout_seconds`.") from None
    finally:  # end the program's children too
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    if status:
        raise failure(name, status, _tail(out, limit), _tail(err, limit))
    if out.stat().st_size > limit:
        raise invalid_output(f"passes the limit of {limit >> 20} MiB")
    return _tail(out, limit)


def failure(name: str, status: int, *outputs: str) -> ModelUnavailable:
    """Name the cause of a failure. An output may echo the prompt, so it is never shown."""
    # The last lines hold the error; earlier ones may hold the same words from the prompt.
    ending = "\n".join(line for output in outputs for line in output.splitlines()[-3:])
    if _NO_MODEL.search(ending):
        message = f"The chosen model is not available to the account or provider that `{name}` uses."
        return ModelUnavailable("model-name", message, CHOOSE_MODEL)
    if _NO_LOGIN.search(ending):
        return ModelUnavailable("model-login", f"`{name}` is not logged in.", f"Run `{name}` and log in.")
    message = f"The model program `{name}` failed with exit code {status}."
    hint = f"Run `{name}` by hand to see why. If it works there, check `model.name`."
    return ModelUnavailable("model-failed", message, hint)


def _tail(path: Path, limit: int) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - limit))
        return utf8.decode(file.read(limit))
