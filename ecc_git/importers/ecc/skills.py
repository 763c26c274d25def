"""Convert ECC's skills, commands and agents, adding the frontmatter that a host needs to load them."""

from pathlib import Path

from ecc_git.importers.instincts.content import as_text
from ecc_git.importers.instincts.headers import read_header
from ecc_git.importers.sources import Source
from ecc_git.records import markdown
from ecc_git.records.document import render, split
from ecc_git.records.problems import Fault
from ecc_git.text.names import slug
from ecc_git.text.phrases import one_line

_LONGEST_NAME, _LONGEST_DESCRIPTION = 56, 1024
# An imported file may not grant itself permissions or set the store's own metadata, so these are renamed.
_SET_ASIDE = ("hooks", "allowed-tools", "permissionMode")
_OUR_METADATA = ("instincts", "deprecated", "origin")


def name_of(path: Path) -> str:
    return slug(path.parent.name if path.name == "SKILL.md" else path.stem, _LONGEST_NAME, ascii_only=True)


def path_in_scope(kind: str, name: str) -> str:
    return f"skills/{name}/SKILL.md" if kind == "skill" else f"{kind}s/{name}.md"


def convert(source: Source, kind: str, name: str, notes: list[str]) -> str:
    """Return the text to store for one of ECC's files, or raise Fault."""
    header, body = split(source.text)
    fields = {} if header is None else read_header(header, 2).fields
    body = body.lstrip("\n")
    if not body.strip():
        raise Fault(1, "the file has no body", "write some, or remove it")
    given = fields.pop("metadata", None)
    metadata = {
        f"imported_{key}" if key in _OUR_METADATA else key: as_text(value, ", ")
        for key, value in (given if isinstance(given, dict) else {}).items()
    }
    for key in (key for key in _SET_ASIDE if key in fields):
        metadata[f"imported_{key}"] = as_text(fields.pop(key), ", ")
        notes.append(f"`{key}` has no effect here, and is kept in `metadata`")
    description = as_text(fields.get("description"), " ") or _description(body) or name
    first = {
        "name": None if kind == "command" else name,
        "description": one_line(description, _LONGEST_DESCRIPTION),
    }
    return render(first | fields | first | {"metadata": metadata | {"origin": "imported"}}, body)


def _description(body: str) -> str:
    section = markdown.find_section(body, "When to Use", "When to Apply", "Trigger")
    title = next((found.title for found in markdown.sections(body)), "")
    return ": ".join(filter(None, [title, markdown.content(body, section) if section else ""]))
