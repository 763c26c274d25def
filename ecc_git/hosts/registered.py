"""Reading what a host has been told: hooks, servers and plugins."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.hosts.codex import toml_text
from ecc_git.hosts.setup.json_text import JsonText
from ecc_git.hosts.setup.place import Place
from ecc_git.hosts.setup.programs import NAME

SERVERS = {"claude": "mcpServers", "codex": toml_text.SERVERS}


class Hook(NamedTuple):
    event: str
    group: int
    position: int
    command: str


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        message = f"Cannot use {path}: {error}."
        raise EccError(
            "bad-host-settings", message, "Fix that file, then retry. Nothing was changed."
        ) from None


def settings(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    with refusing(path):
        text = (files.read_bytes(path) or b"").decode()
        found: dict[str, Any] = toml_text.parse(text) if path.suffix == ".toml" else JsonText(text).data
        for key in ("hooks", *SERVERS.values()):
            if not isinstance(found.get(key, {}), dict):
                raise ValueError(f"`{key}` does not hold names and their values")
        return found


def table(data: object, *keys: str) -> dict[str, Any]:
    """Empty where the settings hold anything else."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def hooks(data: object) -> list[Hook]:
    return [
        Hook(event, number, position, handler["command"])
        for event, groups in table(data, "hooks").items()
        for number, group in enumerate(_items(groups))
        for position, handler in enumerate(_items(table(group).get("hooks")))
        if isinstance(table(handler).get("command"), str)
    ]


def server(place: Place) -> Any:
    return table(settings(place.servers), SERVERS[place.host]).get(NAME)


def plugins(places: list[Place]) -> list[str]:
    """The enabled ones, as `name@marketplace`. A later place overrides an earlier one."""
    enabled: dict[str, Any] = {}
    for path in (path for place in places for path in place.hook_files):
        data = settings(path)
        enabled |= table(data, "enabledPlugins")
        enabled |= {name: table(entry).get("enabled", True) for name, entry in table(data, "plugins").items()}
    return [name for name, on in enabled.items() if on]


def our_plugin(places: list[Place]) -> str | None:
    return next((name for name in plugins(places) if name.partition("@")[0] == NAME), None)


def plugin_hook_files(user: Place, plugin: str) -> list[Path]:
    name, _, marketplace = plugin.partition("@")
    installed = table(files.read_state(user.folder / "plugins" / "installed_plugins.json"), "plugins")
    entries = _items(installed.get(plugin)) or [installed.get(plugin)]
    roots = [Path(str(entry["installPath"])) for entry in entries if "installPath" in table(entry)]
    cache = user.folder / "plugins" / "cache" / marketplace / name
    return [root / "hooks" / "hooks.json" for root in roots or map(cache.joinpath, files.names_in(cache))]


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
