"""Where Copilot keeps hooks, MCP servers and skills."""

from collections.abc import Iterator
from pathlib import Path

from ecc_git.core.errors import EccError
from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath
from ecc_git.hosts.copilot import HOOKS_FILE
from ecc_git.hosts.setup.place import Check, Place, command_as_skill
from ecc_git.hosts.setup.plan import Hook, hooks_in, table
from ecc_git.hosts.setup.programs import Programs
from ecc_git.sessions.rows import as_objects, as_text

_RENAMED_EVENTS = {"userPromptSubmitted": "UserPromptSubmit", "agentStop": "Stop"}


class CopilotPlace(Place):
    """Our hooks use Claude Code's event names and layout, since only those payloads mark a subagent."""

    allows_comments = True
    hooks_header = (("version", 1),)

    def __init__(self, host: str, folder: StrPath, project: Path | None) -> None:
        super().__init__(host, folder, project)
        self.hooks_file = self.folder / HOOKS_FILE
        # A project's .mcp.json is left to Claude Code, so that uninstalling one host spares the other.
        self.servers_file = self.folder / ("mcp.json" if project else "mcp-config.json")
        names = ("copilot/settings.json", "copilot/settings.local.json") if project else ("settings.json",)
        hook_files = sorted({self.hooks_file, *self.hooks_file.parent.glob("*.json")})
        self.settings_files = [*hook_files, *map(self.folder.joinpath, names)]

    def hook_command(self, programs: Programs, event: str) -> str:
        return programs.hook_for(self.host, event)

    def read(self, path: Path) -> JsonObject:
        try:
            return super().read(path)
        except EccError:
            if path.parent == self.hooks_file.parent and path != self.hooks_file:
                return {}  # a fault in another tool's file of hooks is no reason to refuse ours
            raise

    def hooks(self) -> list[Hook]:
        read = {path: self.read(path) for path in self.settings_files}
        return [hook for path in read for hook in (*hooks_in(path, read[path]), *_flat(path, read[path]))]

    def command_file(self, name: str, text: str) -> tuple[str, str]:
        return command_as_skill(name, text)

    def plugin_switches(self, settings: JsonObject) -> dict[str, bool]:
        return {}  # our plugin is not packaged for Copilot

    def next_steps(self) -> Iterator[str]:
        if self.project:
            yield "Copilot reads them only in a folder that you trust; with -p, pass --trust-folder."

    def checks(self, settings: dict[Path, JsonObject]) -> Iterator[Check]:
        switches = [path for path in settings if "disableAllHooks" in settings[path]]
        # In a file of hooks, the switch holds for that file alone.
        general = [path for path in switches if path.parent.name != "hooks"]
        for path in general[-1:] + [path for path in switches if path.name == self.hooks_file.name]:
            if settings[path]["disableAllHooks"]:
                fix = "Remove `disableAllHooks` there."
                yield Check("copilot switch", "broken", f"{path} turns our hooks off.", fix)


def _flat(path: Path, settings: JsonObject) -> Iterator[Hook]:
    """Yield the hooks in Copilot's own layout, under Claude Code's names for their events."""
    for event, entries in table(settings, "hooks").items():
        name = _RENAMED_EVENTS.get(event, event[:1].upper() + event[1:])
        for number, entry in enumerate(as_objects(entries)):
            if command := as_text(entry.get("bash") or entry.get("command")):
                yield Hook(path, name, command, ("hooks", event, number))
