"""The plugin's commands and skills, as files of one host."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files, resources
from ecc_git.hosts.setup.place import Place
from ecc_git.hosts.setup.plan import Plan, Receipt
from ecc_git.hosts.setup.programs import NAME, Programs
from ecc_git.records import document

PLUGIN = resources.TEMPLATES / "plugin"
# The program at the start of a code span, or before a subcommand at the start of a line in a code block.
_CODE = re.compile(r"^ *```.*?^ *```|`[^`\n]+`", re.MULTILINE | re.DOTALL)
_CALL = re.compile(rf"(^ *|`|\| |&& ){NAME}(?= [a-z-])", re.MULTILINE)


class Text(NamedTuple):
    data: bytes
    mode: int = 0o666


def install(plan: Plan, place: Place, receipt: Receipt, programs: Programs | None) -> None:
    """Without `programs`, remove them. A file that the person wrote or has edited is left alone."""
    written, receipt.texts = receipt.texts, {}
    for name, texts in (_wanted(place.host, programs) if programs else {}).items():
        if theirs := _own_file(place, name, texts, written):
            plan.notes.append(f"Kept your own {theirs}, so our {name} is not installed there.")
            receipt.texts |= {path: written[path] for path in texts if path in written}
            continue
        for path, text in texts.items():
            plan.set(place.folder / path, text.data, text.mode)
            receipt.texts[path] = _digest(text.data)
    for path in sorted(written.keys() - receipt.texts.keys()):
        # A project's receipt may have come with a clone, so it cannot name files elsewhere.
        if not path.startswith(("commands/", "skills/")) or ".." in Path(path).parts:
            continue
        data = files.read_bytes(place.folder / path)
        if data is not None and _digest(data) == written[path]:
            plan.set(place.folder / path, None)
        elif data is not None:
            plan.notes.append(f"Kept {place.folder / path}, which you have edited.")
        plan.spare_folders += filter(receipt.has_made, (place.folder / path).parents)


def _own_file(place: Place, name: str, texts: dict[str, Text], written: dict[str, str]) -> Path | None:
    """A command and a skill share one name space, so either would hide the other."""
    for path in dict.fromkeys([*texts, f"commands/{name}.md", f"skills/{name}/SKILL.md"]):
        target = place.folder / path
        if os.path.lexists(target):
            data = target.read_bytes() if target.is_file() else b""
            if written.get(path) != _digest(data) and not (path in texts and texts[path].data == data):
                return target
    return None


def _wanted(host: str, programs: Programs) -> dict[str, dict[str, Text]]:
    """By the name of the command or skill, its files."""
    wanted = {}
    for source in sorted(PLUGIN.glob("commands/*.md")):
        name, text = source.stem, _localise(source.read_text(encoding="utf-8"), programs)
        if host == "codex":
            wanted[name] = {f"skills/{name}/SKILL.md": Text(_as_skill(name, text).encode())}
        else:
            wanted[name] = {f"commands/{name}.md": Text(text.encode())}
    for skill in sorted(PLUGIN.glob("skills/*/SKILL.md")):
        sources = [path for path in sorted(skill.parent.rglob("*")) if path.is_file()]
        wanted[skill.parent.name] = {p.relative_to(PLUGIN).as_posix(): _copy(p, programs) for p in sources}
    return wanted


def _copy(source: Path, programs: Programs) -> Text:
    if source.suffix == ".md":
        return Text(_localise(source.read_text(encoding="utf-8"), programs).encode())
    return Text(source.read_bytes(), 0o777 if os.access(source, os.X_OK) else 0o666)


def _localise(text: str, programs: Programs) -> str:
    parsed = document.parse(text.replace(f"mcp__plugin_{NAME}_", "mcp__"))
    body = _CODE.sub(lambda code: _CALL.sub(lambda call: call[1] + programs.cli, code[0]), parsed.body)
    return parsed.with_body(body).text


def _as_skill(name: str, command: str) -> str:
    """Codex has no commands, and fills in no arguments."""
    parsed = document.parse(command)
    body = parsed.body.replace("$ARGUMENTS", "<arguments>")
    if body != parsed.body:
        body += "\n`<arguments>` stands for what the person wrote after this skill's name, if anything.\n"
    return document.render({"name": name, "description": parsed.string("description") or name}, body)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
