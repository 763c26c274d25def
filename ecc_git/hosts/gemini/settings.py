"""Where Gemini CLI keeps hooks, MCP servers and commands."""

from collections.abc import Iterator
from pathlib import Path

import tomlkit

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath
from ecc_git.hosts.gemini import wording
from ecc_git.hosts.gemini.commented_json import CommentedJson, one_change
from ecc_git.hosts.setup.place import Check, Place
from ecc_git.hosts.setup.plan import Editor, table
from ecc_git.hosts.setup.programs import NAME, Programs, runs_hook
from ecc_git.records import document


class _NamingTheHost(Programs):
    @property
    def hook(self) -> str:
        return Programs(self.store).hook_for("gemini")


class GeminiPlace(Place):
    unknown_events = ("PostToolUseFailure",)

    def __init__(self, host: str, folder: StrPath, project: Path | None) -> None:
        super().__init__(host, folder, project)
        self.hooks_file = self.servers_file = self.folder / "settings.json"
        self.settings_files = [self.hooks_file]

    def handlers(self) -> dict[str, JsonObject]:
        # Gemini counts a timeout in milliseconds.
        return {
            wording.EVENTS[event]: {"name": NAME} | handler | {"timeout": 1000 * handler["timeout"]}
            for event, handler in super().handlers().items()
        }

    def plan_hooks(self, editor: Editor, programs: Programs | None) -> None:
        """Plan the hooks and the MCP server as one change, since they share a file."""
        with one_change(editor, self.hooks_file) as shared:
            super().plan_hooks(shared, _NamingTheHost(programs.store) if programs else None)
            super().plan_server(shared, programs)

    def plan_server(self, editor: Editor, programs: Programs | None) -> None:
        """Do nothing, since `plan_hooks` has planned the server."""

    def command_file(self, name: str, text: str) -> tuple[str, str]:
        command = document.parse(text)
        prompt = f"{wording.COMMAND_MARK}/{name} $ARGUMENTS\n\n{command.body.lstrip()}"
        fields = {
            "description": command.string("description") or name,
            "prompt": tomlkit.string(prompt.replace("$ARGUMENTS", "{{args}}"), multiline=True),
        }
        return f"commands/{name}.toml", tomlkit.dumps(fields)

    def plugin_switches(self, settings: JsonObject) -> dict[str, bool]:
        return {}

    def next_steps(self) -> Iterator[str]:
        yield "Gemini CLI runs the hooks and the MCP server only in a folder that you have trusted."

    def checks(self, settings: dict[Path, JsonObject]) -> Iterator[Check]:
        switches = {path: table(one, "hooksConfig") for path, one in settings.items()}
        last = next((path for path in reversed(switches) if "enabled" in switches[path]), None)
        if last and not switches[last]["enabled"]:
            fix = "Remove `hooksConfig.enabled` there."
            yield Check("gemini switch", "broken", f"{last} turns all hooks off.", fix)
        for path, switch in switches.items():
            disabled = switch.get("disabled")
            if isinstance(disabled, list) and any(one == NAME or runs_hook(str(one)) for one in disabled):
                fix = "Remove it from `hooksConfig.disabled` there."
                yield Check("gemini switch", "broken", f"{path} turns our hook off.", fix)

    def _parse(self, path: Path, text: str) -> JsonObject:
        return table(CommentedJson(text).data)
