"""Copying our plugin's commands and skills into a host's folder."""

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
    """Plan to write the files, or without `programs` to remove them. The person's edits are left alone."""
    written, receipt.texts = receipt.texts, {}
    for name, texts in (_wanted(place, programs) if programs else {}).items():
        if theirs := _own_file(place, name, texts, written):
            plan.note(f"Kept your own {theirs}, so our {name} is not installed there.")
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
            plan.note(f"Kept {place.folder / path}, which you have edited.")
        plan.spare_folders += filter(receipt.has_made, (place.folder / path).parents)


def _own_file(place: Place, name: str, texts: dict[str, Text], written: dict[str, str]) -> Path | None:
    """Return the person's own file of this name, if any. Commands and skills share one name space."""
    for path in dict.fromkeys([*texts, f"commands/{name}.md", f"skills/{name}/SKILL.md"]):
        target = place.folder / path
        if os.path.lexists(target):
            data = target.read_bytes() if target.is_file() else b""
            if written.get(path) != _digest(data) and not (path in texts and texts[path].data == data):
                return target
    return None


def _wanted(place: Place, programs: Programs) -> dict[str, dict[str, Text]]:
    """Return the files of each command and skill, by its name."""
    wanted = {}
    for source in sorted(PLUGIN.glob("commands/*.md")):
        path, text = place.command_file(source.stem, _localise(source, programs))
        wanted[source.stem] = {path: Text(text.encode())}
    for skill in sorted(PLUGIN.glob("skills/*/SKILL.md")):
        sources = [path for path in sorted(skill.parent.rglob("*")) if path.is_file()]
        wanted[skill.parent.name] = {p.relative_to(PLUGIN).as_posix(): _copy(p, programs) for p in sources}
    return wanted


def _copy(source: Path, programs: Programs) -> Text:
    if source.suffix == ".md":
        return Text(_localise(source, programs).encode())
    return Text(source.read_bytes(), 0o777 if os.access(source, os.X_OK) else 0o666)


def _localise(source: Path, programs: Programs) -> str:
    """Return a plugin file's text, with the MCP tool names and the command line of this installation."""
    parsed = document.parse(source.read_text(encoding="utf-8").replace(f"mcp__plugin_{NAME}_", "mcp__"))
    body = _CODE.sub(lambda code: _CALL.sub(lambda call: call[1] + programs.cli, code[0]), parsed.body)
    return parsed.with_body(body).text


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
