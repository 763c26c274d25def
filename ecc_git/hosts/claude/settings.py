"""Where Claude Code keeps hooks, MCP servers, commands and plugins."""

import os
from collections.abc import Iterator
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.lazy import JsonObject, json
from ecc_git.core.locations import StrPath
from ecc_git.hosts.setup.place import Check, Place
from ecc_git.hosts.setup.plan import table
from ecc_git.hosts.setup.programs import Programs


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


class ClaudePlace(Place):
    def __init__(self, host: str, folder: StrPath, project: Path | None) -> None:
        super().__init__(host, folder, project)
        self.settings_files = [self.folder / "settings.json"]
        if project:
            # The commands hold this machine's paths, so they stay out of the team's settings.json.
            self.settings_files.append(self.folder / "settings.local.json")
            self.servers_file = project / ".mcp.json"
        else:
            parent = self.folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
            self.servers_file = parent / ".claude.json"
        self.hooks_file = self.settings_files[-1]

    def hook_command(self, programs: Programs, event: str) -> str:
        # Other hosts run a project's hooks too, and deny every tool if the program is gone.
        return programs.harmless_hook if self.project else programs.hook

    def command_file(self, name: str, text: str) -> tuple[str, str]:
        return f"commands/{name}.md", text

    def plugin_switches(self, settings: JsonObject) -> dict[str, bool]:
        return table(settings, "enabledPlugins")

    def next_steps(self) -> Iterator[str]:
        if self.project:
            yield "Start Claude Code in the project's root, and approve the ecc-git MCP server when it asks."

    def checks(self, settings: dict[Path, JsonObject]) -> Iterator[Check]:
        path = next((path for path in reversed(settings) if "disableAllHooks" in settings[path]), None)
        if path and settings[path]["disableAllHooks"]:
            fix = "Remove `disableAllHooks` there."
            yield Check("claude switch", "broken", f"{path} turns all hooks off.", fix)
