"""Asking Cursor's command line, with the person's login, in an empty folder where every tool is denied.

It has no option for a system prompt or a schema, so both go into the prompt.
"""

import json

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts import model_call
from ecc_git.hosts.model_call import CLIENTS_CHOICE, Request, read_answer

OPENING = "[ecc-git model call]"  # starts the prompt, so that a transcript of the call is never learned from
_DENIED = ["Shell(*)", "Read(**)", "Read(/**)", "Write(**)", "Write(/**)", "WebFetch(*)", "Mcp(*:*)"]


def answer(request: Request) -> JsonObject:
    settings = request.folder / "work" / ".cursor" / "cli.json"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(json.dumps({"permissions": {"allow": [], "deny": _DENIED}}), encoding="utf-8")
    arguments = ["-p", "--mode", "ask", "--trust", "--output-format", "json"]
    if request.model_name not in ("", CLIENTS_CHOICE):  # its names change often, so we choose none
        arguments += ["--model", request.model_name]
    form = f"Use no tools. Answer with only one JSON object of this schema: {json.dumps(request.schema)}"
    prompt = "\n\n".join([OPENING, request.instructions.rstrip(), form, request.text])
    # Cursor keeps the folder's trust mark and the transcript there, so both go when the call ends.
    output = model_call.run(request, arguments, prompt, {"CURSOR_DATA_DIR": str(request.folder / "data")})
    report = read_answer(output)
    if report.get("is_error"):
        raise model_call.failure("cursor-agent", 1, output)
    return read_answer(str(report.get("result")))
