"""Asking Codex, with the person's login and none of their customisations.

No option stops Codex from sending the AGENTS.md of its folder, so the call gets a folder of its own.
"""

import json
import os
import re
import sys
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

import tomlkit

from ecc_git.core.files import PRIVATE, read_text, write_new
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts import model_call
from ecc_git.hosts.model_call import CHOOSE_MODEL, CLIENTS_CHOICE, ModelUnavailable, Request, read_answer

_CONNECTION_SETTINGS = (
    "chatgpt_base_url",
    "cli_auth_credentials_store",
    "forced_chatgpt_workspace_id",
    "forced_login_method",
    "model",
    "model_catalog_json",
    "model_context_window",
    "model_provider",
    "model_providers",
    "openai_base_url",
    "oss_provider",
)
_CONNECTION_FEATURES = ("enable_request_compression", "respect_system_proxy", "secret_auth_storage")
_LOGIN_FILES = ("auth.json", ".env", "installation_id")
_INSTRUCTION_FILES = ("AGENTS.md", "AGENTS.override.md")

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


def _read_connection(own_home: str) -> JsonObject:
    """Return the settings of the person's config.toml that say how to reach a model."""
    path = Path(own_home, "config.toml")
    try:
        config = tomllib.loads(read_text(path))
        config |= config.get("profiles", {}).get(config.get("profile"), {})
        features = {key: on for key, on in config.get("features", {}).items() if key in _CONNECTION_FEATURES}
        connection = {name: config[name] for name in _CONNECTION_SETTINGS if name in config}
        if catalog := connection.get("model_catalog_json"):
            connection["model_catalog_json"] = str(path.parent / os.path.expanduser(catalog))
        providers, chosen = connection.pop("model_providers", {}), connection.get("model_provider")
        if chosen in providers:
            connection["model_providers"] = {chosen: dict(providers[chosen])}
    except (OSError, ValueError, TypeError, AttributeError):
        # Going on without the file could send the text to a provider that the person does not use.
        message = f"Codex's settings in {path} cannot be read."
        raise ModelUnavailable("model-failed", message, "Run `codex` by hand to see why.") from None
    return connection | {"features": features}


def _uses_openai(connection: JsonObject) -> bool:
    return bool(connection.get("model_provider", "openai") == "openai")


def _make_private_home(home: Path, own_home: str, connection: JsonObject) -> bool:
    """Make a Codex folder with only the connection and the login. Return false if the login cannot move."""
    if _login_is_in_keyring(own_home, connection):
        return False
    home.mkdir(mode=0o700)
    write_new(home / "config.toml", tomlkit.dumps(connection).encode(), PRIVATE, sync=False)
    # Codex rewrites auth.json in place, so through a link a refreshed token reaches the person's file.
    link = os.link if sys.platform == "win32" else os.symlink
    try:
        for name in _LOGIN_FILES:
            if (original := Path(own_home, name)).exists():
                link(original, home / name)
    except OSError:
        return False
    return True


def _refuse_instruction_files(own_home: str) -> None:
    """Refuse a call in the person's own Codex folder if Codex would send instructions from there."""
    for name in _INSTRUCTION_FILES:
        if (path := Path(own_home, name)).is_file() and path.stat().st_size:
            raise ModelUnavailable(
                "model-private",
                f"Codex would send {path} unredacted, since its login works only with that folder.",
                'Set `cli_auth_credentials_store = "file"` in its config.toml and run `codex login`,'
                " or choose another `model.backend`.",
            )


def _login_is_in_keyring(own_home: str, connection: JsonObject) -> bool:
    """Tell whether the login is in the system's keyring, where Codex files it under its folder's path."""
    providers = connection.get("model_providers", {}).values()
    if not _uses_openai(connection) and not any(each.get("requires_openai_auth") for each in providers):
        return False
    store = connection.get("cli_auth_credentials_store")
    return store == "keyring" or (store == "auto" and not Path(own_home, "auth.json").exists())


def answer(request: Request, own_home: str) -> JsonObject:
    started, connection, home = time.monotonic(), _read_connection(own_home), request.folder / "codex"
    arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    if _make_private_home(home, own_home, connection):
        variables = {"CODEX_HOME": str(home), "CODEX_SQLITE_HOME": str(home)}
    else:
        _refuse_instruction_files(own_home)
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
    if not _uses_openai(connection):
        return None  # another provider has its own names, and only the configured one is known to work
    # Codex has no aliases, and a fixed name would be retired, so the name comes from its catalog.
    catalog = read_answer(model_call.run(request, ["debug", "models"], "", variables, _CATALOG_LIMIT))
    if mid_size := [(rank, name) for rank, name in _listed(catalog) if name.endswith(_MID_SIZE_SUFFIX)]:
        return min(mid_size)[1]
    raise ModelUnavailable("model-name", "Codex lists no mid-size model that ecc-git knows.", CHOOSE_MODEL)


def _listed(catalog: JsonObject) -> Iterator[tuple[int, str]]:
    for model in catalog.get("models") or ():
        match model:
            case {"slug": str(name), "priority": int(rank), "visibility": "list"}:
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
