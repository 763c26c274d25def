"""Asking Copilot, with the person's login and none of their customisations.

No option stops Copilot from keeping a transcript, so the call gets a Copilot folder that is deleted with it.
"""

import json
from pathlib import Path

from ecc_git.core.files import PRIVATE, write_new
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts import model_call
from ecc_git.hosts.model_call import CLIENTS_CHOICE, ModelUnavailable, Request, read_answer

_PROGRAM_LISTS = ("mcp-config.json", "lsp-config.json")
_OPTIONS = (
    "--silent",
    "--trust-folder",  # or the setting that turns hooks off is ignored
    "--available-tools=none",  # an empty list would keep every tool
    "--no-custom-instructions",
    "--disable-builtin-mcps",
)


def answer(request: Request, own_home: str) -> JsonObject:
    home, project = request.folder / "copilot", request.folder / "work" / ".github" / "copilot"
    _copy_settings(Path(own_home), home)
    project.mkdir(parents=True)
    (project / "settings.json").write_text('{"disableAllHooks": true}', encoding="utf-8")
    model = [] if request.model_name in ("", CLIENTS_CHOICE) else [f"--model={request.model_name}"]
    form = (
        f"Answer with one JSON object that fits this schema, and nothing else:\n{json.dumps(request.schema)}"
    )
    prompt = f"{request.instructions.rstrip()}\n\n{form}\n\n{request.text}\n"
    return read_answer(model_call.run(request, [*_OPTIONS, *model], prompt, {"COPILOT_HOME": str(home)}))


def _copy_settings(own_home: Path, home: Path) -> None:
    """Copy the files that name the account, the provider and the model."""
    home.mkdir(mode=0o700)
    for path in own_home.glob("*.json"):
        try:
            if path.name not in _PROGRAM_LISTS and path.is_file():
                write_new(home / path.name, path.read_bytes(), PRIVATE, sync=False)
        except OSError:
            # Going on without the file could send the text to a provider that the person does not use.
            message = f"Copilot's settings in {path} cannot be read."
            raise ModelUnavailable("model-failed", message, "Make that file readable.") from None
