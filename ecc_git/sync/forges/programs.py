"""Running `gh` and `glab`, which hold the user's login to their forge."""

import json
import os
import subprocess
from pathlib import Path

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.text.phrases import one_line
from ecc_git.text.secrets import redact

_SECONDS = 60
_UNATTENDED = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "GLAB_CHECK_UPDATE": "false"}


def run(folder: Path, program: str, *arguments: str, stdin: str = "") -> str:
    """Run a forge's program without prompts, and return what it prints."""
    try:
        done = subprocess.run(
            [program, *arguments],
            input=stdin.encode(),
            capture_output=True,
            cwd=folder,
            env={**os.environ, **_UNATTENDED},
            timeout=_SECONDS,
        )
    except OSError:
        hint = f"Install it, run `{program} auth login`, and try again."
        raise EccError("no-request", f"The {program} program was not found.", hint) from None
    except subprocess.TimeoutExpired:
        raise EccError("no-request", f"{program} gave no answer in {_SECONDS} s.", "Try again.") from None
    if done.returncode:
        output = one_line(redact(utf8.decode(done.stderr)), 400)
        hint = f"Check `{program} auth status`, and try again."
        raise EccError("no-request", f"{program} failed: {output}", hint)
    return utf8.decode(done.stdout)


def api(folder: Path, program: str, host: str, method: str, endpoint: str) -> object:
    """Call the forge's REST API through its program. Return None if the answer is not JSON."""
    try:
        return json.loads(run(folder, program, "api", "--hostname", host, "--method", method, endpoint))
    except ValueError:
        return None


def text_of(answer: object, *keys: str) -> str:
    """Return the text under nested keys of an API's answer, or an empty string."""
    for key in keys:
        answer = answer.get(key) if isinstance(answer, dict) else None
    return answer if isinstance(answer, str) else ""
