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
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import jsonschema_rs

from ecc_git import clock
from ecc_git.errors import EccError
from ecc_git.files import read_state, write_state
from ecc_git.locations import codex_home, local
from ecc_git.locks import Lock
from ecc_git.records.schemas import violations
from ecc_git.resources import SCHEMAS, template
from ecc_git.text.secrets import redact

TEXT_LIMIT = 60_000  # characters in one call
MESSAGE_LIMIT = 4_000
OUTPUT_LIMIT = 1 << 20

_CALLS = "model-calls.json"
_NO_LOGIN = re.compile(r"not logged in|/login|invalid api key|unauthorized|authentication_error", re.I)
_FENCED = re.compile(r"\s*```(?:json)?\n(.*)```\s*", re.DOTALL)
_CHECK_COMMAND = "Check `model.backend` and `model.command` with `ecc-git config`."

Json = dict[str, Any]
Settings = Mapping[str, Any]


class ModelUnavailable(EccError):
    """No usable answer. The caller goes on without the model, and says so."""


def ask(store_root: Path, settings: Settings, instructions: str, text: str, schema: Json) -> Json:
    """One call. `text` is redacted and cut to TEXT_LIMIT, and the answer fits `schema`."""
    answer = _call(store_root, settings, instructions, text, schema)
    if not jsonschema_rs.Draft7Validator(schema).is_valid(answer):
        raise _invalid("does not fit the schema")
    return answer


def find_signals(store_root: Path, settings: Settings, messages: list[str]) -> list[Json]:
    """Signals as `propose --from-json` takes them. Messages that do not fit in one call take several."""
    schema = json.loads((SCHEMAS / "model-signals.schema.json").read_bytes())
    signals = []
    for batch in _batches(messages):
        # The schema sent is the strict one that providers ask for. A command may leave optional keys out.
        found = _call(store_root, settings, template("model-prompt.md"), batch, schema).get("signals")
        if not isinstance(found, list) or any(any(violations("signal", item)) for item in found):
            raise _invalid("is not a list of valid signals")
        signals += [{key: value for key, value in item.items() if value is not None} for item in found]
    return signals


def calls_today(store_root: Path) -> int:
    count = read_state(local(store_root, _CALLS)).get(clock.local_date(clock.now()))
    return count if isinstance(count, int) else 0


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


def _call(store_root: Path, settings: Settings, instructions: str, text: str, schema: Json) -> Json:
    backend, command = settings["model.backend"], _program(settings)
    text = redact(text)[:TEXT_LIMIT]
    prompt = f"{instructions.rstrip()}\n\n{text}\n"
    _count_call(store_root, settings["model.daily_calls"])
    with tempfile.TemporaryDirectory(prefix="ecc-git-model-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        schema_file = folder / "schema.json"
        schema_file.write_text(json.dumps(schema), encoding="utf-8")
        if backend == "claude":
            command += ["-p", "--safe-mode", "--tools", "", "--no-session-persistence"]
            command += ["--system-prompt", instructions, "--output-format", "json"]
            command += ["--json-schema", json.dumps(schema)]
            prompt = text
        elif backend == "codex":
            command += ["exec", "--ephemeral", "--disable", "hooks", "--skip-git-repo-check"]
            # With these tools it could read and send what was never redacted.
            command += ["-c", "features.shell_tool=false", "-c", "features.view_image=false"]
            command += ["-c", "web_search=disabled", "-c", "features.plugins=false"]
            command += ["-c", "features.apps=false", "-c", _codex_servers_off()]
            command += ["--sandbox", "read-only", "--output-schema", str(schema_file), "-"]
        output = _run(command, prompt, folder, settings["model.timeout_seconds"])
    answer = _parsed(output)
    if backend != "claude":
        return answer
    if answer.get("is_error"):
        raise _failure("claude", 1, output)
    if not isinstance(structured := answer.get("structured_output"), dict):
        raise _invalid("has no structured output")
    return structured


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
        raise ModelUnavailable("model-not-found", message, _CHECK_COMMAND) from None
    if not words:
        raise ModelUnavailable("model-not-found", "`model.command` is empty.", _CHECK_COMMAND)
    if not (path := shutil.which(os.path.expanduser(words[0]))):
        message = f"The model program `{redact(words[0])}` was not found."
        raise ModelUnavailable("model-not-found", message, "Put its full path in `model.command`.")
    return [os.path.abspath(path), *words[1:]]


def _count_call(store_root: Path, cap: int) -> None:
    """Counted beforehand, since a call that fails or hangs may cost as much as one that answers."""
    with Lock(local(store_root, "model-calls.lock")):
        count = calls_today(store_root)
        if count >= cap:
            message = f"The daily cap of {cap} model calls is reached."
            raise ModelUnavailable("model-cap", message, "Wait for tomorrow, or raise `model.daily_calls`.")
        write_state(local(store_root, _CALLS), {clock.local_date(clock.now()): count + 1})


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
            raise ModelUnavailable("model-failed", message, _CHECK_COMMAND) from None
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
        raise _invalid("passes the limit of 1 MiB")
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


def _parsed(output: str) -> Json:
    fenced = _FENCED.fullmatch(output)
    try:
        answer = json.loads(fenced[1] if fenced else output)
        json.dumps(answer, ensure_ascii=False).encode()  # half a surrogate pair cannot be checked or stored
    except (ValueError, RecursionError):
        raise _invalid("is not JSON") from None
    if not isinstance(answer, dict):
        raise _invalid("is not a JSON object")
    return answer


def _failure(name: str, status: int, output: str) -> ModelUnavailable:
    """The output may echo the prompt, so it is never repeated, and only its last lines are read."""
    if _NO_LOGIN.search("\n".join(output.splitlines()[-3:])):
        return ModelUnavailable("model-login", f"`{name}` is not logged in.", f"Run `{name}` and log in.")
    message = f"The model program `{name}` failed with exit code {status}."
    return ModelUnavailable("model-failed", message, f"Run `{name}` by hand to see why.")


def _invalid(why: str) -> ModelUnavailable:
    return ModelUnavailable("model-output", f"The model's output is invalid: it {why}.", _CHECK_COMMAND)
