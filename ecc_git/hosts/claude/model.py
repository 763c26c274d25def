"""Asking Claude Code, with the person's login and none of their customisations."""

import json

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts import model_call
from ecc_git.hosts.model_call import CLIENTS_CHOICE, Request, read_answer

_MID_SIZE_ALIAS = "sonnet"
_VARIABLES = {
    "CLAUDE_CODE_EFFORT_LEVEL": "low",  # the variable outranks --effort
    # Even in safe mode, an `@path` in the text would send that file unredacted.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
    # Each of these would raise the price.
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",
    "CLAUDE_CODE_DISABLE_FAST_MODE": "1",
    "CLAUDE_CODE_DISABLE_ULTRATHINK": "1",
}


def answer(request: Request) -> JsonObject:
    arguments = ["-p", "--safe-mode", "--tools", "", "--disable-slash-commands", "--no-session-persistence"]
    # The `env` of the person's settings would otherwise replace the variables that the process is given.
    arguments += ["--settings", json.dumps({"env": _VARIABLES, "language": ""})]
    arguments += ["--system-prompt", request.instructions]
    arguments += ["--output-format", "json", "--json-schema", json.dumps(request.schema)]
    if request.model_name != CLIENTS_CHOICE:
        arguments.append(f"--model={request.model_name or _MID_SIZE_ALIAS}")
    output = model_call.run(request, arguments, request.text, _VARIABLES)
    report = read_answer(output)
    if report.get("is_error"):
        raise model_call.failure("claude", 1, output)
    if isinstance(structured := report.get("structured_output"), dict):
        return structured
    return read_answer(str(report.get("result")))
