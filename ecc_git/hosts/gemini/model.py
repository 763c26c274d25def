"""Asking Gemini CLI, with the person's login and none of their customisations.

No option stops Gemini from sending the person's GEMINI.md, or from keeping a transcript that we would later
learn from. So the call gets a home folder of its own, which is deleted afterwards.
"""

import json
import os
import shutil
from pathlib import Path

from ecc_git.core.errors import EccError
from ecc_git.core.files import PRIVATE, write_new
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts import model_call
from ecc_git.hosts.model_call import CLIENTS_CHOICE, ModelUnavailable, Request, read_answer
from ecc_git.hosts.setup.place import Place
from ecc_git.hosts.setup.plan import table

_MID_SIZE_ALIAS = "flash"
# Below the home folder.
_LOGIN_FILES = (
    *(".env", ".gemini/.env", ".gemini/installation_id"),
    *(".gemini/oauth_creds.json", ".gemini/google_accounts.json", ".gemini/gemini-credentials.json"),
)
_OVERRIDES: JsonObject = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": []},
    "skills": {"enabled": False},
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
}
_VARIABLES = {
    "GEMINI_CLI_TRUST_WORKSPACE": "true",  # the folder is ours and empty
    "GEMINI_SANDBOX": "false",
    "GEMINI_CLI_IDE_WORKSPACE_PATH": "",  # would let an `@path` in the text send a file unredacted
    "NO_BROWSER": "true",
}


def answer(request: Request, own: Place) -> JsonObject:
    home, instructions = request.folder / "gemini", request.folder / "instructions.md"
    _make_private_home(home, own)
    form = f"Answer with one JSON object, and nothing else, of this schema:\n{json.dumps(request.schema)}"
    instructions.write_text(f"{request.instructions}\n\n{form}\n", encoding="utf-8")
    arguments = ["--output-format", "json", "--extensions", "none", "--allowed-mcp-server-names", "none"]
    if request.model_name != CLIENTS_CHOICE:
        arguments.append(f"--model={request.model_name or _MID_SIZE_ALIAS}")
    variables = _VARIABLES | {"GEMINI_CLI_HOME": str(home), "GEMINI_SYSTEM_MD": str(instructions)}
    # The heading keeps a text that starts with a slash from being run as a command.
    output = model_call.run(request, arguments, f"Input:\n{request.text}", variables)
    report = read_answer(output)
    if report.get("error"):
        raise model_call.failure("gemini", 1, json.dumps(report["error"]))
    return read_answer(str(report.get("response")))


def _make_private_home(home: Path, own: Place) -> None:
    """Make a home folder with only the login and the choice of a model."""
    try:
        settings = own.read(own.hooks_file)
    except (EccError, OSError):
        # Going on without the file could send the text through an account that the person does not use.
        message = f"Gemini CLI's settings in {own.hooks_file} cannot be read."
        raise ModelUnavailable("model-failed", message, "Run `gemini` by hand to see why.") from None
    connection = {key: table(settings, key) for key in ("model", "modelConfigs") if table(settings, key)}
    connection["security"] = {"auth": table(settings, "security", "auth")}
    (home / ".gemini").mkdir(parents=True)
    write_new(
        home / ".gemini/settings.json", json.dumps(connection | _OVERRIDES).encode(), PRIVATE, sync=False
    )
    for name in _LOGIN_FILES:
        if (original := own.folder.parent / name).is_file():
            try:
                os.symlink(original, home / name)  # a refreshed token then reaches the person's file
            except OSError:
                shutil.copy(original, home / name)
