"""The optional model back end: the user's own `claude -p`, `codex exec`, or any command."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import jsonschema_rs

from ecc_git.locations import codex_home
from ecc_git.model.answers import Json, read_answer
from ecc_git.model.errors import CHECK_COMMAND, invalid_output
from ecc_git.model.errors import ModelUnavailable as ModelUnavailable
from ecc_git.model.usage import count_call
from ecc_git.records.schemas import violations
from ecc_git.resources import SCHEMAS, template
from ecc_git.text.secrets import redact

TEXT_LIMIT = 200_000  # characters in one call
MESSAGE_LIMIT = 4_000
OUTPUT_LIMIT = 1 << 20

_SHORTEST_CALL = 3  # seconds
_NO_LOGIN = re.compile(r"not logged in|/login|invalid api key|unauthorized|authentication_error", re.I)

Settings = Mapping[str, Any]


def is_on(settings: Settings) -> bool:
    return bool(settings["model.backend"] != "off")


def request_text(instructions: str, text: str) -> str:
    """Return exactly what a `command` back end gets on stdin."""
    return f"{instructions.rstrip()}\n\n{_sendable(text)}\n"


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
    answer = _call(store_root, settings, instructions, text, schema, _seconds_allowed(settings, deadline))
    if check and not jsonschema_rs.Draft7Validator(schema).is_valid(answer):
        raise invalid_output("does not fit the schema")
    return answer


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


def find_signals(store_root: Path, settings: Settings, messages: list[str]) -> list[Json]:
    """Signals as `propose --from-json` takes them. Messages that do not fit in one call take several."""
    schema = json.loads((SCHEMAS / "model-signals.schema.json").read_bytes())
    signals = []
    for batch in _batches(messages):
        # The schema sent is the strict one that providers ask for. A command may leave optional keys out.
        found = ask(store_root, settings, template("model-prompt.md"), batch, schema, check=False).get(
            "signals"
        )
        if not isinstance(found, list) or any(any(violations("signal", item)) for item in found):
            raise invalid_output("is not a list of valid signals")
        signals += [{key: value for key, value in item.items() if value is not None} for item in found]
    return signals


def _batches(messages: list[str]) -> Iterator[str]:
    batch: list[str] = []
    size = 0
    for message in filter(str.strip, messages):
        line = json.dumps(redact(message)[:MESSAGE_LIMIT], ensure_ascii=False)
        if size + len(line) > TEXT_LIMIT * 0.9:  # room for commas and a second redaction
            yield "[" + ",\n".join(batch) + "]"
            batch, size = [], 0
        batch.append(line)
        size += len(line) + 2
    if batch:
        yield "[" + ",\n".join(batch) + "]"


def _call(
    store_root: Path, settings: Settings, instructions: str, text: str, schema: Json, seconds: int
) -> Json:
    backend, command = settings["model.backend"], _program(settings)
    prompt = request_text(instructions, text)
    count_call(store_root, len(prompt), settings["model.daily_calls"])
    with tempfile.TemporaryDirectory(prefix="ecc-git-model-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        schema_file = folder / "schema.json"
        schema_file.write_text(json.dumps(schema), encoding="utf-8")
        if backend == "claude":
            command += ["-p", "--safe-mode", "--tools", "", "--no-session-persistence"]
            command += ["--system-prompt", instructions, "--output-format", "json"]
            command += ["--json-schema", json.dumps(schema)]
            prompt = _sendable(text)
        elif backend == "codex":
            command += ["exec", "--ephemeral", "--disable", "hooks", "--skip-git-repo-check"]
            # With these tools it could read and send what was never redacted.
            command += ["-c", "features.shell_tool=false", "-c", "features.view_image=false"]
            command += ["-c", "web_search=disabled", "-c", "features.plugins=false"]
            command += ["-c", "features.apps=false", "-c", _codex_servers_off()]
            command += ["--sandbox", "read-only", "--output-schema", str(schema_file), "-"]
        output = _run(command, prompt, folder, seconds)
    answer = read_answer(output)
    if backend != "claude":
        return answer
    if answer.get("is_error"):
        raise _failure("claude", 1, output)
    if isinstance(structured := answer.get("structured_output"), dict):
        return structured
    return read_answer(str(answer.get("result")))


def _codex_servers_off() -> str:
    """An override is merged into the settings, so each MCP server must be named."""
    try:
        names = tomllib.loads(Path(codex_home(), "config.toml").read_text("utf-8-sig")).get("mcp_servers", {})
    except (OSError, ValueError):
        names = {}
    entries = (f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in names)
    return f"mcp_servers={{{','.join(entries)}}}"


def _program(settings: Settings) -> list[str]:
    backend, line = settings["model.backend"], settings.get("model.command") or ""
    if backend not in ("claude", "codex", "command"):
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


def _run(command: list[str], prompt: str, folder: Path, seconds: float) -> str:
    """Files stand in for pipes, which a child of the program could hold open for ever."""
    name = os.path.basename(command[0])
    given, out, err, empty = (folder / part for part in ("stdin", "stdout", "stderr", "work"))
    given.write_bytes(prompt.encode(errors="replace"))
    empty.mkdir()
    env = os.environ | {"ECC_GIT_INTERNAL": "1", "ECC_SKIP_OBSERVE": "1", "PWD": str(empty)}
    with given.open("rb") as stdin, out.open("wb") as stdout, err.open("wb") as stderr:
        try:
            process = subprocess.Popen(
                command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=empty, env=env, start_new_session=True
            )
        except OSError as error:
            message = f"The model program `{name}` could not start: {error.strerror}."
            raise ModelUnavailable("model-failed", message, CHECK_COMMAND) from None
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        message = f"The model timed out after {seconds:g} s."
        raise ModelUnavailable("model-timeout", message, "Raise `model.timeout_seconds`.") from None
    finally:
        _end(process)
    if status:
        raise _failure(name, status, _tail(out) + _tail(err))
    if out.stat().st_size > OUTPUT_LIMIT:
        raise invalid_output("passes the limit of 1 MiB")
    return _tail(out)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End the program and whatever it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - OUTPUT_LIMIT))
        return file.read(OUTPUT_LIMIT).decode(errors="replace")


def _failure(name: str, status: int, output: str) -> ModelUnavailable:
    """The output may echo the prompt, so it is never repeated, and only its last lines are read."""
    if _NO_LOGIN.search("\n".join(output.splitlines()[-3:])):
        return ModelUnavailable("model-login", f"`{name}` is not logged in.", f"Run `{name}` and log in.")
    message = f"The model program `{name}` failed with exit code {status}."
    return ModelUnavailable("model-failed", message, f"Run `{name}` by hand to see why.")
