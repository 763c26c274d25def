"""Where Cursor keeps hooks, MCP servers and commands."""

from collections.abc import Iterator
from pathlib import Path

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath
from ecc_git.hosts.cursor.hooks import EVENTS
from ecc_git.hosts.setup.json_text import JsonText
from ecc_git.hosts.setup.place import Check, Place
from ecc_git.hosts.setup.plan import Editor, Hook, Receipt, table
from ecc_git.hosts.setup.programs import Programs, read_hook, runs_hook
from ecc_git.records import document

_TIMEOUT_SECONDS = 10
# Marks in the receipt: `install` added the version, and the file already had hooks without one.
_VERSION_ADDED, _HAD_HOOKS = "hooks.json#version", "hooks.json#versionless-hooks"


class CursorPlace(Place):
    def __init__(self, host: str, folder: StrPath, project: Path | None) -> None:
        super().__init__(host, folder, project)
        self.hooks_file = self.folder / "hooks.json"
        self.servers_file = self.folder / "mcp.json"
        self.settings_files = [self.hooks_file]

    def command_file(self, name: str, text: str) -> tuple[str, str]:
        # A command is plain Markdown, into which Cursor fills no arguments.
        body = document.parse(text).body.lstrip("\n")
        if "$ARGUMENTS" in body:
            body += "\n`$ARGUMENTS` stands for what the person wrote after the command's name, if anything.\n"
        return f"commands/{name}.md", body

    def plugin_switches(self, settings: JsonObject) -> dict[str, bool]:
        return {}

    def next_steps(self) -> Iterator[str]:
        if self.project:
            yield "Cursor runs a project's hooks only in a workspace that you trust."
        yield "If Cursor asks, approve the MCP server ecc-git."

    def checks(self, settings: dict[Path, JsonObject]) -> Iterator[Check]:
        for path, content in settings.items():
            ours = [hook for hook in self._hooks_in(path, content) if runs_hook(hook.command)]
            if ours and "version" not in content:
                message = f"{path} has no `version`, without which Cursor may skip it."
                yield Check("cursor version", "broken", message, 'Add `"version": 1` there.')
            if any(table(content["hooks"][hook.event][hook.keys[-1]]).get("failClosed") for hook in ours):
                message = f"With `failClosed` in {path}, Cursor blocks each call on which our hook is silent."
                yield Check("cursor failClosed", "broken", message, "Remove it from the entries of ecc-git.")

    def hooks(self) -> list[Hook]:
        return self._hooks_in(self.hooks_file, self.read(self.hooks_file))

    def handlers(self) -> dict[str, JsonObject]:
        return {event: {"timeout": _TIMEOUT_SECONDS} for event in EVENTS}

    def plan_hooks(self, editor: Editor, programs: Programs | None) -> None:
        hooks = self.our_hooks()
        ours = [hook for hook in hooks if read_hook(hook.command)]
        wanted = self.handlers() if programs else {}
        for hook in (hook for hook in hooks if hook not in ours):
            if wanted.pop(hook.event, None):
                editor.plan.note(f"{hook.file} already runs the hook at {hook.event}; that entry stays.")
        first = {hook.event: hook for hook in reversed(ours) if hook.event in wanted}
        with editor.editing(self.hooks_file) as text:
            if programs:
                _add_version(text, editor.receipt)
                for event, handler in wanted.items():
                    # There is no `|| true`. Cursor goes on when a program is missing, and some versions
                    # append the payload to the command as a here-document, which `true` would then get.
                    command = f"{programs.hook} {self.host} {event}"
                    if event in first:
                        text.put(*first[event].keys, "command", value=command)
                    elif isinstance(entries := table(text.data, "hooks").get(event, []), list):
                        editor.put(text, ("hooks", event, len(entries)), {"command": command} | handler)
                    else:
                        raise ValueError(f"`hooks.{event}` is not a list")
            for hook in reversed(ours):
                if hook != first.get(hook.event):
                    editor.remove(text, hook.keys)
            if not programs:
                _remove_version(text, editor.receipt)

    def _hooks_in(self, path: Path, settings: JsonObject) -> list[Hook]:
        """Return the hooks in a file. Ours lose their arguments, which leaves the form of other hosts."""
        return [
            Hook(path, event, command.removesuffix(f" {self.host} {event}"), ("hooks", event, number))
            for event, entries in table(settings, "hooks").items()
            for number, entry in enumerate(entries if isinstance(entries, list) else [])
            if isinstance(command := table(entry).get("command"), str)
        ]


def _add_version(text: JsonText, receipt: Receipt) -> None:
    if "version" not in text.data:
        receipt.made |= {_VERSION_ADDED: True, _HAD_HOOKS: bool(text.get("hooks"))}
        text.put("version", value=1)


def _remove_version(text: JsonText, receipt: Receipt) -> None:
    """Remove the version that `install` added, unless hooks that the person has added since need it."""
    if receipt.made.get(_VERSION_ADDED) and (receipt.made.get(_HAD_HOOKS) or not text.get("hooks")):
        text.remove("version")
