"""Asking Codex, with the person's login and none of their customisations."""

import json
import re
import time
from collections.abc import Iterator

import tomlkit

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts import model_call
from ecc_git.hosts.codex import login
from ecc_git.hosts.model_call import CHOOSE_MODEL, CLIENTS_CHOICE, ModelUnavailable, Request, read_answer

_MID_SIZE_SUFFIX = "-sol"
_SKILL_MENTION = re.compile(r"\$([\w:-]+)", re.ASCII)
_SKILL_LINK = re.compile(r"\[\$[\w:-]+\]\s*\(\s*(?:skill://)?([^()\x00-\x1f]+SKILL\.md)\s*\)")
_CATALOG_LIMIT = 16 << 20  # the catalog holds the whole system prompt of every model

# These features run the person's programs, or could read and send what was never redacted.
_FEATURES_OFF = (
    "apps",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "multi_agent_v2",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "view_image",
)
_OVERRIDES: JsonObject = {
    "model_reasoning_effort": "low",
    "approval_policy": "never",
    "notify": [],
    "web_search": "disabled",
    "agents.enabled": False,
    "analytics.enabled": False,
    "project_doc_max_bytes": 0,
    "include_collaboration_mode_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "skills.bundled.enabled": False,
    "skills.include_instructions": False,
    **{f"features.{name}": False for name in _FEATURES_OFF},
}


def answer(request: Request, own_home: str) -> JsonObject:
    started, connection, home = time.monotonic(), login.read_connection(own_home), request.folder / "codex"
    arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    if login.make_private_home(home, own_home, connection):
        variables = {"CODEX_HOME": str(home), "CODEX_SQLITE_HOME": str(home)}
    else:
        login.refuse_instruction_files(own_home)
        variables = {}
        arguments += ["--ignore-user-config", *_override_options(connection)]
    if name := _model_name(request, connection, variables):
        arguments.append(f"--model={name}")
    schema, instructions = request.folder / "schema.json", request.folder / "instructions.md"
    schema.write_text(json.dumps(request.schema), encoding="utf-8")
    instructions.write_text(request.instructions, encoding="utf-8")
    arguments += _override_options(_OVERRIDES | {"model_instructions_file": str(instructions)})
    arguments += _override_options({"skills.config": _mentioned_skills_off(request.text)})
    arguments += ["--output-schema", str(schema), "-"]
    request = request._replace(seconds=request.seconds - (time.monotonic() - started))
    return read_answer(model_call.run(request, arguments, request.text, variables))


def _model_name(request: Request, connection: JsonObject, variables: dict[str, str]) -> str | None:
    """Return the model to ask for, or None for the model that the person's Codex uses."""
    if request.model_name:
        return None if request.model_name == CLIENTS_CHOICE else request.model_name
    if not login.uses_openai(connection):
        return None  # another provider has its own names, and only the configured one is known to work
    # Codex has no aliases, and a fixed name would be retired, so the name comes from its catalog.
    catalog = read_answer(model_call.run(request, ["debug", "models"], "", variables, _CATALOG_LIMIT))
    if ranked := sorted(_mid_size_models(catalog)):
        return ranked[0][1]
    raise ModelUnavailable("model-name", "Codex lists no mid-size model that ecc-git knows.", CHOOSE_MODEL)


def _mid_size_models(catalog: JsonObject) -> Iterator[tuple[int, str]]:
    for model in catalog.get("models") or ():
        match model:
            case {"slug": str(name), "priority": int(rank), "visibility": "list"} if name.endswith(
                _MID_SIZE_SUFFIX
            ):
                yield rank, name


def _mentioned_skills_off(text: str) -> list[JsonObject]:
    """Turn off each skill that the text names or links to, since Codex would send that skill unredacted."""
    names = [{"name": name} for name in sorted(set(_SKILL_MENTION.findall(text)))]
    paths = [{"path": path} for path in sorted(set(_SKILL_LINK.findall(text)))]
    return [skill | {"enabled": False} for skill in names + paths]


def _override_options(settings: JsonObject) -> list[str]:
    return [word for name, value in settings.items() for word in ("-c", f"{name}={_inline_toml(value)}")]


def _inline_toml(value: object) -> str:
    array = tomlkit.array()  # inside an array, tomlkit writes a table on one line
    array.append(value)
    return array.as_string()[1:-1]
