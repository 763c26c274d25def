"""One host's settings, for the user or for one project. Each host has a subclass in its `settings` module."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ecc_git.core import resources
from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath
from ecc_git.hosts.setup.json_text import JsonText
from ecc_git.hosts.setup.plan import Editor, Hook, hooks_in, settings_text, table
from ecc_git.hosts.setup.programs import NAME, Programs, is_our_server, read_hook, runs_hook
from ecc_git.records import document


class Check(NamedTuple):
    """One line of `doctor`."""

    name: str
    status: Literal["ok", "warning", "broken"]
    message: str
    fix: str = ""


class Place(ABC):
    """The defaults suit a host that keeps hooks and MCP servers in JSON, in Claude Code's layout."""

    hooks_file: Path  # to which `install` adds the hooks
    servers_file: Path  # to which `install` adds the MCP server
    settings_files: list[Path]  # from which the host reads hooks and plugins; a later file overrides
    servers_key = "mcpServers"
    unknown_events: tuple[str, ...] = ()  # the events of our plugin that the host does not have
    allows_comments = False  # in its JSON files
    hooks_header: tuple[tuple[str, object], ...] = ()  # the keys and values that `hooks_file` needs as well

    def __init__(self, host: str, folder: StrPath, project: Path | None) -> None:
        self.host = host
        self.folder = Path(folder)
        self.project = project
        self.receipt = self.folder / "ecc-git-install.json"

    @abstractmethod
    def command_file(self, name: str, text: str) -> tuple[str, str]:
        """Return the path, relative to `folder`, and the text of one of our plugin's slash commands."""

    @abstractmethod
    def plugin_switches(self, settings: JsonObject) -> dict[str, bool]:
        """Return the plugins that one settings file turns on or off, by `name@marketplace`."""

    @abstractmethod
    def next_steps(self) -> Iterator[str]:
        """Yield what the person must still do after `install`."""

    @abstractmethod
    def checks(self, settings: dict[Path, JsonObject]) -> Iterator[Check]:
        """Yield the host's own reasons for not running hooks, given every settings file that is in effect."""

    def command(self, verb: str) -> str:
        """Return the `install` or `uninstall` command for this place, quoted for a message."""
        return f"`ecc-git {verb} {self.host}{' --project' if self.project else ''}`"

    def read(self, path: Path) -> JsonObject:
        """Return the settings in a file, or {} if it is missing. Refuse a file of the wrong shape."""
        with settings_text(path) as text:
            settings = self._parse(path, text)
            for key in ("hooks", self.servers_key):
                if not isinstance(settings.get(key, {}), dict):
                    raise ValueError(f"`{key}` does not hold names and their values")
            return settings

    def hooks(self) -> list[Hook]:
        return [hook for path in self.settings_files for hook in hooks_in(path, self.read(path))]

    def our_hooks(self) -> list[Hook]:
        return [hook for hook in self.hooks() if runs_hook(hook.command)]

    def server(self) -> object:
        """Return the MCP server entry that has our name, or None."""
        return table(self.read(self.servers_file), self.servers_key).get(NAME)

    def handlers(self) -> dict[str, JsonObject]:
        """Return the hook entry for each event, as our plugin declares it."""
        events = json.loads(resources.template("plugin/hooks/hooks.json"))["hooks"]
        return {e: groups[0]["hooks"][0] for e, groups in events.items() if e not in self.unknown_events}

    def hook_command(self, programs: Programs, event: str) -> str:
        return programs.hook

    def plan_hooks(self, editor: Editor, programs: Programs | None) -> None:
        """Plan to register the hook, or without `programs` to remove it. Entries written by hand stay."""
        self.read(self.hooks_file)  # refuses a file of the wrong shape
        handlers = self.handlers().items()
        wanted = {e: h | {"command": self.hook_command(programs, e)} for e, h in handlers} if programs else {}
        for hook in self.our_hooks() if programs else ():
            by_hand = hook.file != self.hooks_file or not read_hook(hook.command)
            if by_hand and hook.event in wanted:
                del wanted[hook.event]
                editor.plan.note(f"{hook.file} already runs the hook at {hook.event}; that entry stays.")
        editor.set_hooks(self.hooks_file, wanted, dict(self.hooks_header))

    def plan_server(self, editor: Editor, programs: Programs | None) -> None:
        """Plan to register the MCP server, or without `programs` to remove it."""
        old = self.server()
        if old is not None and not is_our_server(old):
            editor.plan.note(f"Kept your own MCP server named {NAME} in {self.servers_file}.")
        elif (new := programs.server(table(old)) if programs else None) != old:
            self._set_server(editor, new)

    def _parse(self, path: Path, text: str) -> JsonObject:
        return table(JsonText(text, self.allows_comments).data)

    def _set_server(self, editor: Editor, server: JsonObject | None) -> None:
        with editor.editing(self.servers_file) as settings:
            if server:
                editor.put(settings, (self.servers_key, NAME), server)
            else:
                editor.remove(settings, (self.servers_key, NAME))


def command_as_skill(name: str, text: str) -> tuple[str, str]:
    """Turn a command into a skill, for a host that has no commands and fills no arguments into a skill."""
    command = document.parse(text)
    body = command.body.replace("$ARGUMENTS", "<arguments>")
    if body != command.body:
        body += "\n`<arguments>` stands for what the person wrote after this skill's name, if anything.\n"
    fields = {"name": name, "description": command.string("description") or name}
    return f"skills/{name}/SKILL.md", document.render(fields, body)


def enabled_plugins(places: list[Place]) -> list[str]:
    """Return the enabled plugins, as `name@marketplace`. A later place overrides an earlier one."""
    switches: dict[str, bool] = {}
    for place in places:
        for path in place.settings_files:
            switches |= place.plugin_switches(place.read(path))
    return [name for name, on in switches.items() if on]


def our_plugin(places: list[Place]) -> str | None:
    return next((name for name in enabled_plugins(places) if name.partition("@")[0] == NAME), None)
