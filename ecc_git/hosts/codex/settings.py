"""Where Codex keeps hooks, MCP servers, commands and plugins."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath
from ecc_git.hosts.setup.editor import Editor, settings_text, table
from ecc_git.hosts.setup.place import Check, Place
from ecc_git.hosts.setup.programs import NAME
from ecc_git.records import document

SERVERS = "mcp_servers"


def parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def with_server(text: str, name: str, server: dict[str, Any] | None) -> str:
    """Return the text with a server set, or removed if None. Raise ValueError if more would change."""
    wanted = parse(text)
    servers = wanted.setdefault(SERVERS, {})
    old = servers.pop(name, None)
    if old == server:
        return text
    if server is not None:
        servers[name] = server
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    body = text.removeprefix(mark)
    for edited in _splices(body, name, old, server):
        if _means(edited, wanted):
            return mark + edited
    edited = _through_tomlkit(body, name, server)
    if not _means(edited, wanted):
        raise ValueError(f"its {SERVERS} table is in a form that cannot be edited safely")
    return mark + edited


def _splices(text: str, name: str, old: dict[str, Any] | None, new: dict[str, Any] | None) -> list[str]:
    """Return edits of the plain text, to be tried first: tomlkit drops the comments below a removed table."""
    newline = "\r\n" if "\r\n" in text else "\n"
    before, after = (
        tomlkit.dumps({SERVERS: {name: server}}).replace("\n", newline) if server else ""
        for server in (old, new)
    )
    if not before:
        return [text + (newline if text else "") + after]
    if after:
        return [text.replace(before, after, 1)]
    return [text.replace(newline + before, "", 1), text.replace(before, "", 1)]


def _through_tomlkit(text: str, name: str, server: dict[str, Any] | None) -> str:
    document: Any = tomlkit.parse(text)
    servers = document.setdefault(SERVERS, {})
    if server is None:
        del servers[name]
    elif name in servers:
        for key in set(servers[name]) - set(server):
            del servers[name][key]
        servers[name].update({key: v for key, v in server.items() if servers[name].get(key) != v})
    else:
        servers[name] = tomlkit.inline_table()
        servers[name].update(server)
    return tomlkit.dumps(document)


def _means(text: str, wanted: dict[str, Any]) -> bool:
    try:
        return {SERVERS: {}} | parse(text) == wanted
    except ValueError:
        return False


class CodexPlace(Place):
    servers_key = SERVERS
    unknown_events = ("PostToolUseFailure",)

    def __init__(self, host: str, folder: StrPath, project: Path | None) -> None:
        super().__init__(host, folder, project)
        self.hooks_file = self.folder / "hooks.json"
        self.servers_file = self.folder / "config.toml"
        self.settings_files = [self.servers_file, self.hooks_file]

    def command_file(self, name: str, text: str) -> tuple[str, str]:
        # Codex has no commands, so each becomes a skill, into which it fills no arguments.
        command = document.parse(text)
        body = command.body.replace("$ARGUMENTS", "<arguments>")
        if body != command.body:
            body += "\n`<arguments>` stands for what the person wrote after this skill's name, if anything.\n"
        fields = {"name": name, "description": command.string("description") or name}
        return f"skills/{name}/SKILL.md", document.render(fields, body)

    def plugin_switches(self, settings: JsonObject) -> dict[str, bool]:
        return {name: table(entry).get("enabled", True) for name, entry in table(settings, "plugins").items()}

    def next_steps(self) -> Iterator[str]:
        if self.project:
            yield "Codex reads them only in a project that you have marked as trusted."
        yield "Start Codex and approve the hooks in /hooks. Until you do, it silently skips them."

    def checks(self, settings: dict[Path, JsonObject]) -> Iterator[Check]:
        path = next(
            (path for path in reversed(settings) if "hooks" in table(settings[path], "features")), None
        )
        if path and not settings[path]["features"]["hooks"]:
            yield Check(
                "codex switch", "broken", f"{path} turns all hooks off.", "Remove `features.hooks` there."
            )
        if not table(settings[self.servers_file], "hooks", "state"):
            message = "Codex has no approval of any hook on record, and skips unapproved hooks silently."
            yield Check("codex approval", "warning", message, "Start Codex and approve them in /hooks.")

    def _parse(self, path: Path, text: str) -> JsonObject:
        return parse(text) if path.suffix == ".toml" else super()._parse(path, text)

    def _set_server(self, editor: Editor, server: JsonObject | None) -> None:
        with settings_text(self.servers_file) as text:
            edited = with_server(text, NAME, server)
        editor.save(self.servers_file, edited, is_empty=not edited.strip())
