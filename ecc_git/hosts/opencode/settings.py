"""Where OpenCode keeps plugins, MCP servers and commands."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ecc_git.core import resources
from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath
from ecc_git.hosts.opencode import transcript
from ecc_git.hosts.opencode.jsonc import JsoncText
from ecc_git.hosts.setup.place import Check, Place
from ecc_git.hosts.setup.plan import Editor, Hook, settings_text, table
from ecc_git.hosts.setup.programs import NAME, Programs
from ecc_git.records import document

SETTINGS_NAMES = ("opencode.json", "opencode.jsonc")  # the later overrides
_PLUGIN_MARK = "// Written by `ecc-git install opencode`"
_COMMAND_LINE = re.compile(r'^const COMMAND = (".*")', re.MULTILINE)


def _plugin_text(command: str) -> str:
    line = f"const COMMAND = {json.dumps(command)}"
    return _COMMAND_LINE.sub(lambda _: line, resources.template("opencode/ecc-git.js"))


class OpenCodePlace(Place):
    servers_key = "mcp"

    def __init__(self, host: str, folder: StrPath, project: Path | None) -> None:
        super().__init__(host, folder, project)
        self.hooks_file = self.folder / "plugins" / f"{NAME}.js"
        self.settings_files = [self.folder / name for name in SETTINGS_NAMES]

    @property
    def servers_file(self) -> Path:  # type: ignore[override]
        """Return the file that has our server, or else the one that the person uses."""
        existing = [path for path in reversed(self.settings_files) if path.exists()]
        with_ours = [path for path in existing if NAME in table(self.read(path), self.servers_key)]
        return (with_ours or existing or self.settings_files)[0]

    def command_file(self, name: str, text: str) -> tuple[str, str]:
        command = document.parse(text)
        fields = {"description": command.string("description") or name}
        return f"commands/{name}.md", document.render(fields, command.body)

    def plugin_switches(self, settings: JsonObject) -> dict[str, bool]:
        return {}  # OpenCode cannot load the plugin that we publish for other hosts

    def next_steps(self) -> Iterator[str]:
        yield "Restart OpenCode, which loads plugins only when it starts."

    def checks(self, settings: dict[Path, JsonObject]) -> Iterator[Check]:
        for place in (OpenCodePlace(self.host, f, None) for f in dict.fromkeys(p.parent for p in settings)):
            if (hooks := place.hooks()) and place._plugin() != _plugin_text(hooks[0].command):
                message = f"{place.hooks_file} was edited, or is from another version of ecc-git."
                option = "" if place.folder == self.folder else " --project"
                yield Check("opencode plugin", "warning", message, f"Run `ecc-git install opencode{option}`.")
        for path in settings:
            if table(settings[path], self.servers_key, NAME).get("enabled") is False:
                message = f"{path} turns our MCP server off."
                yield Check("opencode switch", "warning", message, f"Remove `mcp.{NAME}.enabled` there.")
        try:
            transcript.sessions()
        except OSError as error:
            message = f"The past sessions in {error.filename} cannot be read: {error.strerror}."
            yield Check(
                "opencode sessions", "warning", message, "Check that OpenCode starts; update ecc-git."
            )

    def hooks(self) -> list[Hook]:
        """Return one hook for each event, all of which the plugin passes to the same command."""
        with settings_text(self.hooks_file) as text:
            found = _COMMAND_LINE.search(text) if text.startswith(_PLUGIN_MARK) else None
            command = found and json.loads(found[1])
        return [Hook(self.hooks_file, event, command, ()) for event in self.handlers()] if command else []

    def plan_hooks(self, editor: Editor, programs: Programs | None) -> None:
        with settings_text(self.hooks_file) as text:
            is_ours = text.startswith(_PLUGIN_MARK)
            if programs and self.hooks_file.exists() and not is_ours:
                raise ValueError("it is your own plugin, and needs another name to make room for ours")
        if programs:
            editor.plan.set(self.hooks_file, _plugin_text(programs.hook_for(self.host)).encode())
        elif is_ours:
            editor.plan.set(self.hooks_file, None)
            editor.plan.spare_folders += filter(editor.receipt.has_made, self.hooks_file.parents)

    def server(self) -> object:
        """Return our entry in Claude Code's form, in which `install` and `doctor` compare it."""
        entry = super().server()
        match entry:
            case {"command": [program, *arguments], **rest}:
                env = table(rest.pop("environment", None))
                return rest | {"command": program, "args": arguments} | ({"env": env} if env else {})
        return entry

    def _plugin(self) -> str:
        with settings_text(self.hooks_file) as text:
            return text

    def _parse(self, path: Path, text: str) -> JsonObject:
        return table(JsoncText(text).data)

    def _set_server(self, editor: Editor, server: JsonObject | None) -> None:
        path, keys = self.servers_file, (self.servers_key, NAME)
        with settings_text(path) as text:
            settings = JsoncText(text)
            if path.exists() and settings.source != text:
                editor.receipt.blank[editor.receipt.name(path)] = text
            if server:
                editor.put(settings, keys, _entry(server))
            else:
                editor.remove(settings, keys)
        # OpenCode adds `$schema` to any file that it reads, so that alone does not keep a file that we made.
        added = {"$schema"} if editor.receipt.has_made(path) else set()
        blank = editor.receipt.blank.get(editor.receipt.name(path))
        is_bare = settings.data.keys() <= added and settings.source == settings.text
        is_as_found = blank is not None and settings.source == JsoncText(str(blank)).source
        editor.save(path, settings.source, is_empty=is_bare or is_as_found)


def _entry(server: JsonObject) -> JsonObject:
    """Return a server's entry in OpenCode's form."""
    kept = {key: value for key, value in server.items() if key not in ("args", "env")}
    environment = {"environment": server["env"]} if "env" in server else {}
    return {"type": "local"} | kept | {"command": [server["command"], *server["args"]]} | environment
