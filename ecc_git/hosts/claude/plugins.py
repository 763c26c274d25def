"""Claude Code's register of installed plugins."""

from collections.abc import Iterator
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.lazy import JsonObject, json


def registered(home: str) -> Iterator[tuple[str, Path]]:
    """Yield each plugin's name with the folder from which Claude Code loads it."""
    markets = files.read_state(Path(home, "plugins", "known_marketplaces.json"))
    plugins = files.read_state(Path(home, "plugins", "installed_plugins.json")).get("plugins")
    for key, installs in plugins.items() if isinstance(plugins, dict) else ():
        name, _, market = key.partition("@")
        try:
            install = installs[-1] if isinstance(installs, list) else installs
            yield name, _in_place(markets.get(market, {}), name) or Path(install["installPath"])
        except (LookupError, TypeError, AttributeError, ValueError):
            continue  # the host's file has a shape that we do not know


def _in_place(market: JsonObject, name: str) -> Path | None:
    """Return the plugin's folder if its marketplace is a local folder, whose cached copy is not used."""
    if market.get("source", {}).get("source") != "directory":
        return None
    folder = Path(market["source"]["path"])
    listed = json.loads(files.read_bytes(folder / ".claude-plugin" / "marketplace.json") or b"{}")
    sources = (plugin["source"] for plugin in listed.get("plugins", ()) if plugin["name"] == name)
    return next((folder / source for source in sources if isinstance(source, str)), None)
