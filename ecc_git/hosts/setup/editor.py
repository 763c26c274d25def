"""Our hooks and our MCP server in a host's settings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ecc_git.core import files, resources
from ecc_git.hosts import registered
from ecc_git.hosts.codex import toml_text
from ecc_git.hosts.registered import Hook
from ecc_git.hosts.setup.json_text import JsonText, Key
from ecc_git.hosts.setup.place import Place
from ecc_git.hosts.setup.plan import Plan, Receipt
from ecc_git.hosts.setup.programs import NAME, Programs, is_our_server, read_hook, runs_hook

_UNKNOWN_EVENTS = {"claude": (), "codex": ("PostToolUseFailure",)}


def handlers(host: str) -> dict[str, dict[str, Any]]:
    """By event, as the plugin declares them."""
    events = json.loads(resources.template("plugin/hooks/hooks.json"))["hooks"]
    return {e: groups[0]["hooks"][0] for e, groups in events.items() if e not in _UNKNOWN_EVENTS[host]}


class Wiring:
    """Without `programs`, each method takes out what it would otherwise put in."""

    def __init__(self, plan: Plan, place: Place, receipt: Receipt, programs: Programs | None) -> None:
        self.plan = plan
        self.place = place
        self.receipt = receipt
        self.programs = programs

    def hooks(self) -> None:
        wanted = self._wanted_handlers()
        with self._editing(self.place.hooks) as document:
            ours = [hook for hook in registered.hooks(document.data) if read_hook(hook.command)]
            first = {hook.event: hook for hook in reversed(ours) if hook.event in wanted}
            for event, handler in wanted.items():
                if event in first:
                    document.put(*_path(first[event]), "command", value=handler["command"])
                else:
                    self._add_hook(document, event, handler)
            for hook in reversed(ours):
                if hook != first.get(hook.event):
                    self._remove_hook(document, hook)

    def server(self) -> None:
        path, old = self.place.servers, registered.server(self.place)
        if old is not None and not is_our_server(old):
            self.plan.notes.append(f"Kept your own MCP server named {NAME} in {path}.")
            return
        new = self.programs.server(old or {}) if self.programs else None
        if new == old:
            return
        if path.suffix == ".toml":
            with registered.refusing(path):
                text = toml_text.with_server((files.read_bytes(path) or b"").decode(), NAME, new)
            self._save(path, text, hollow=not text.strip())
            return
        with self._editing(path) as document:
            if new:
                self._put(document, ("mcpServers", NAME), new)
            else:
                self._remove(document, ("mcpServers", NAME))

    def _wanted_handlers(self) -> dict[str, dict[str, Any]]:
        if not self.programs:
            return {}
        wanted = {e: h | {"command": self.programs.hook} for e, h in handlers(self.place.host).items()}
        for path in self.place.hook_files:
            for hook in registered.hooks(registered.settings(path)):
                by_hand = path != self.place.hooks or not read_hook(hook.command)
                if by_hand and runs_hook(hook.command) and hook.event in wanted:
                    del wanted[hook.event]
                    self.plan.notes.append(f"{path} already runs the hook at {hook.event}; that entry stays.")
        return wanted

    def _add_hook(self, document: JsonText, event: str, handler: dict[str, Any]) -> None:
        groups = document.get("hooks").get(event, []) if document.get("hooks") else []
        if not isinstance(groups, list):
            raise ValueError(f"`hooks.{event}` is not a list")
        self._put(document, ("hooks", event, len(groups)), {"hooks": [handler]})

    def _remove_hook(self, document: JsonText, hook: Hook) -> None:
        path = _path(hook)
        alone = len(document.get(*path[:-1])) == 1
        self._remove(document, path[:-2] if alone else path)

    def _put(self, document: JsonText, path: tuple[Key, ...], value: object) -> None:
        for depth in range(1, len(path)):
            if document.get(*path[:depth]) in ({}, []):
                self.receipt.empty[_dotted(path[:depth])] = True
        document.put(*path, value=value)

    def _remove(self, document: JsonText, path: tuple[Key, ...]) -> None:
        """With the containers that were made for it."""
        document.remove(*path)
        parent = path[:-1]
        if parent and not document.get(*parent) and _dotted(parent) not in self.receipt.empty:
            self._remove(document, parent)

    @contextmanager
    def _editing(self, path: Path) -> Iterator[JsonText]:
        registered.settings(path)  # refuses a file of the wrong shape
        with registered.refusing(path):
            raw = files.read_bytes(path)
            text = (raw or b"").decode()
            document = JsonText(text)
            before = document.text
            yield document
        if document.text != before:
            if raw is not None and before != text:
                self.receipt.blank[self.receipt.name(path)] = text
            self._save(path, document.text, hollow=not document.data)

    def _save(self, path: Path, text: str, hollow: bool) -> None:
        if hollow and self.receipt.has_made(path) and not path.is_symlink():
            self.plan.set(path, None)
            return
        if hollow:
            text = str(self.receipt.blank.get(self.receipt.name(path), text))
        self.plan.set(path, text.encode(), files.PRIVATE)  # the host may later put keys in a new file


def _path(hook: Hook) -> tuple[Key, ...]:
    return ("hooks", hook.event, hook.group, "hooks", hook.position)


def _dotted(path: tuple[Key, ...]) -> str:
    return ".".join(map(str, path))
