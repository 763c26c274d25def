"""Where Codex keeps hooks, MCP servers, commands and plugins."""

from collections.abc import Iterator
from pathlib import Path

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import StrPath
from ecc_git.hosts.codex import toml_text
from ecc_git.hosts.setup.editor import Editor, settings_text, table
from ecc_git.hosts.setup.place import Check, Place
from ecc_git.hosts.setup.programs import NAME
from ecc_git.records import document


class CodexPlace(Place):
    servers_key = toml_text.SERVERS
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
        return toml_text.parse(text) if path.suffix == ".toml" else super()._parse(path, text)

    def _set_server(self, editor: Editor, server: JsonObject | None) -> None:
        with settings_text(self.servers_file) as text:
            edited = toml_text.with_server(text, NAME, server)
        editor.save(self.servers_file, edited, is_empty=not edited.strip())
