"""Giving a call of Codex the person's login and provider, and nothing else from their Codex folder.

No option stops Codex from sending the AGENTS.md of its folder, so the call gets a folder of its own.
"""

import os
import sys
import tomllib
from pathlib import Path

import tomlkit

from ecc_git.core.files import PRIVATE, read_text, write_new
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.model_call import ModelUnavailable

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


def read_connection(own_home: str) -> JsonObject:
    """Return the settings of the person's config.toml that say how to reach a model."""
    path = Path(own_home, "config.toml")
    try:
        config = tomllib.loads(read_text(path))
        config |= config.get("profiles", {}).get(config.get("profile"), {})
        features = {
            name: on for name, on in config.get("features", {}).items() if name in _CONNECTION_FEATURES
        }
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


def uses_openai(connection: JsonObject) -> bool:
    return bool(connection.get("model_provider", "openai") == "openai")


def make_private_home(home: Path, own_home: str, connection: JsonObject) -> bool:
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


def refuse_instruction_files(own_home: str) -> None:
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
    if not uses_openai(connection) and not any(each.get("requires_openai_auth") for each in providers):
        return False
    store = connection.get("cli_auth_credentials_store")
    return store == "keyring" or (store == "auto" and not Path(own_home, "auth.json").exists())
