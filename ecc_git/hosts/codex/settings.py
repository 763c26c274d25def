"""Where Codex keeps hooks, MCP servers, commands and plugins."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath
from ecc_git.hosts.setup.place import Check, Place, command_as_skill
from ecc_git.hosts.setup.plan import Editor, settings_text, table
from ecc_git.hosts.setup.programs import NAME

SERVERS = "mcp_servers"


def parse(text: str) -> JsonObject:
    return tomllib.loads(text.removeprefix("\ufeff"))


def with_server(text: str, name: str, server: JsonObject | None) -> str:
    """Return the text with a server set, or removed if None. Raise ValueError if more would change."""
    wanted = parse(text)
    servers = wanted.setdefault(SERVERS, {})
    old = servers.pop(name, None)
    if old == server:
        return text
    if server is not None:
        servers[name] = server
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    for edited in _candidates(text.removeprefix(mark), name, old, server):
        with suppress(ValueError):
            if {SERVERS: {}} | parse(edited) == wanted:
                return mark + edited
    raise ValueError(f"its {SERVERS} table is in a form that cannot be edited safely")


def _candidates(text: str, name: str, old: JsonObject | None, new: JsonObject | None) -> Iterator[str]:
    """Yield edits to try. Plain splices come first, as tomlkit drops the comments below a removed table."""
    newline = "\r\n" if "\r\n" in text else "\n"
    before, after = (
        tomlkit.dumps({SERVERS: {name: server}}).replace("\n", newline) if server else ""
        for server in (old, new)
    )
    if not before:
        yield text + (newline if text else "") + after
    else:
        if not after:
            yield text.replace(newline + before, "", 1)
        yield text.replace(before, after, 1)
    yield _through_tomlkit(text, name, new)


def _through_tomlkit(text: str, name: str, server: JsonObject | None) -> str:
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


class CodexPlace(Place):
    servers_key = SERVERS
    unknown_events = ("PostToolUseFailure",)

    def __init__(self, host: str, folder: StrPath, project: Path | None) -> None:
        super().__init__(host, folder, project)
        self.hooks_file = self.folder / "hooks.json"
        self.servers_file = self.folder / "config.toml"
        self.settings_files = [self.servers_file, self.hooks_file]

    def command_file(self, name: str, text: str) -> tuple[str, str]:
        return command_as_skill(name, text)

    def plugin_switches(self, settings: JsonObject) -> dict[str, bool]:
        return {name: table(entry).get("enabled", True) for name, entry in table(settings, "plugins").items()}

    def next_steps(self) -> Iterator[str]:
        if self.project:
            yield "Codex reads them only in a project that you have marked as trusted."
        yield "Start Codex and approve the hooks in /hooks. Until you do, it silently skips them."

    def checks(self, settings: dict[Path, JsonObject]) -> Iterator[Check]:
        switches = [path for path in settings if "hooks" in table(settings[path], "features")]
        if switches and not settings[switches[-1]]["features"]["hooks"]:
            message = f"{switches[-1]} turns all hooks off."
            yield Check("codex switch", "broken", message, "Remove `features.hooks` there.")
        if not table(settings[self.servers_file], "hooks", "state"):
            message = "Codex has no approval of any hook on record, and skips unapproved hooks silently."
            yield Check("codex approval", "warning", message, "Start Codex and approve them in /hooks.")

    def _parse(self, path: Path, text: str) -> JsonObject:
        return parse(text) if path.suffix == ".toml" else super()._parse(path, text)

    def _set_server(self, editor: Editor, server: JsonObject | None) -> None:
        with settings_text(self.servers_file) as text:
            edited = with_server(text, NAME, server)
        editor.save(self.servers_file, edited, is_empty=not edited.strip())
