"""Adding and removing one MCP server in Codex's config.toml."""

import tomllib
from typing import Any

import tomlkit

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
