"""Asking OpenCode, with the person's login and none of their customisations.

No option stops OpenCode from sending the AGENTS.md of its folder, so the call gets a folder of its own.
The login is in the data folder, which stays where it is.
"""

import json
import os
import re
from pathlib import Path

from ecc_git.core.files import PRIVATE, read_text, write_new
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts import model_call
from ecc_git.hosts.model_call import CLIENTS_CHOICE, ModelUnavailable, Request, read_answer
from ecc_git.hosts.opencode.jsonc import JsoncText
from ecc_git.hosts.opencode.settings import SETTINGS_NAMES
from ecc_git.sessions.rows import as_object, as_text, parse_object

_CONNECTION_SETTINGS = ("disabled_providers", "enabled_providers", "enterprise", "model", "provider")
_RELATIVE_FILE = re.compile(r"\{file:(?![/~]|\w:)")
_AGENT = "ecc-git"
_VARIABLES = {
    "OPENCODE_DB": ":memory:",  # so that no transcript of the call is kept
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_CLAUDE_CODE": "1",
    "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
    "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
    "OPENCODE_AUTO_SHARE": "0",
    "OPENCODE_CONFIG": "",
    "OPENCODE_CONFIG_CONTENT": "",
    "OPENCODE_PERMISSION": '{"*": "deny"}',
}


def answer(request: Request, own_home: str) -> JsonObject:
    home = request.folder / "config" / "opencode"
    home.mkdir(mode=0o700, parents=True)
    schema = json.dumps(request.schema)
    prompt = f"{request.instructions}\n\nAnswer with one JSON object that fits this schema:\n{schema}"
    agent = {"mode": "primary", "prompt": "{file:./instructions.md}", "permission": {"*": "deny"}}
    settings = _read_connection(own_home) | {"agent": {_AGENT: agent}, "share": "disabled", "snapshot": False}
    write_new(home / "instructions.md", prompt.encode(), PRIVATE, sync=False)
    write_new(
        home / SETTINGS_NAMES[0], json.dumps(settings, ensure_ascii=False).encode(), PRIVATE, sync=False
    )
    # With a title, OpenCode makes no second request to write one.
    arguments = ["run", "--pure", "--agent", _AGENT, "--title", _AGENT, "--format", "json"]
    if request.model_name not in ("", CLIENTS_CHOICE):
        arguments.append(f"--model={request.model_name}")
    variables = _VARIABLES | {"XDG_CONFIG_HOME": str(home.parent), "OPENCODE_CONFIG_DIR": str(home)}
    output = model_call.run(request, arguments, request.text, variables)
    lines = [parse_object(line) for line in output.split("\n")]
    texts = [as_text(as_object(line.get("part")).get("text")) for line in lines if line.get("type") == "text"]
    if not texts and any(line.get("type") == "error" for line in lines):
        raise model_call.failure("opencode", 1, output)
    return read_answer("\n".join(texts))


def _read_connection(own_home: str) -> JsonObject:
    """Return the person's settings that say how to reach a model, merged in OpenCode's order."""
    paths = [Path(own_home, name) for name in ("config.json", *SETTINGS_NAMES)]
    if file := os.environ.get("OPENCODE_CONFIG"):
        paths.append(Path(file))
    if folder := os.environ.get("OPENCODE_CONFIG_DIR"):
        paths += [Path(folder, name) for name in SETTINGS_NAMES]
    connection: JsonObject = {}
    source = ""
    try:
        for path in filter(Path.exists, paths):
            source = str(path)
            connection = _merged(connection, _connection_in(read_text(path), path.absolute().parent))
        source = "OPENCODE_CONFIG_CONTENT"
        return _merged(connection, _connection_in(os.environ.get(source, ""), Path(own_home)))
    except (OSError, ValueError, RecursionError):
        # Going on without them could send the text to a provider that the person does not use.
        message = f"OpenCode's settings in {source} cannot be read."
        raise ModelUnavailable("model-failed", message, "Run `opencode` by hand to see why.") from None


def _connection_in(text: str, folder: Path) -> JsonObject:
    """Return the connection in one file's text. A `{file:...}` in it still names the same file."""
    start = json.dumps(f"{{file:{folder.as_posix()}/")[1:-1]
    settings = JsoncText(_RELATIVE_FILE.sub(lambda _: start, text)).data
    return {key: settings[key] for key in _CONNECTION_SETTINGS if key in settings}


def _merged(old: JsonObject, new: JsonObject) -> JsonObject:
    nested = (key for key in new if isinstance(new[key], dict) and isinstance(old.get(key), dict))
    return old | new | {key: _merged(old[key], new[key]) for key in nested}
