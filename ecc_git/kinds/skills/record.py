"""The kinds that a host loads itself (skills, slash commands and agents), and learned edits to its files."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.core.errors import EccError
from ecc_git.kinds.skills.discovery import Target
from ecc_git.kinds.skills.edit import Edit
from ecc_git.records import schemas, yaml12
from ecc_git.records.document import Document, render
from ecc_git.records.guard import GUARDED, guard_data, guard_faults
from ecc_git.records.kind import LESSON, SHARD, Entry, Kind
from ecc_git.records.merge import earliest
from ecc_git.records.problems import Fault
from ecc_git.records.why import why_lines
from ecc_git.text.names import is_legal_id
from ecc_git.text.phrases import one_line


def metadata(document: Document) -> dict[str, str]:
    """Return the `metadata` block, the one place where Agent Skills allows keys of our own."""
    found = document.fields.get("metadata")
    return {key: str(value) for key, value in found.items()} if isinstance(found, dict) else {}


def check_new_name(name: str) -> None:
    if not is_legal_id(name) or any(schemas.violations("skill", {"name": name, "description": "any"})):
        hint = "Use up to 64 lower-case letters, digits and single inner hyphens."
        raise EccError("bad-name", f"{name!r} cannot name a skill or a role.", hint)


def without_fence(yaml: str) -> str:
    """Escape three hyphens, at which the Agent Skills validator ends frontmatter even inside quotes."""
    return yaml.replace("---", "-\\u002d-")


def quoted(text: str) -> str:
    return without_fence(yaml12.dump(text))


def deprecation_of(document: Document) -> str:
    reason = metadata(document).get("deprecated", "")
    return "" if reason.lower() == "false" else reason


def _describe(document: Document) -> Entry:
    own = metadata(document)
    instincts = own.get("instincts", "").split()
    return Entry(
        text=one_line(document.string("description")),
        name=document.string("name"),
        more=document.body,
        origin=own.get("origin", "user"),
        subjects=instincts,
        data={"covers": instincts, "deprecated": deprecation_of(document)},
    )


def _check_name(document: Document, folder: str) -> Iterator[Fault]:
    if document.string("name") != folder:
        yield Fault(document.line_of("name"), "`name` differs from the folder's name", "make them the same")


_HostLoaded = partial(Kind, prefix=LESSON, describe=_describe, shareable=True, host_loaded=True)
SKILL = _HostLoaded("skill", r"skills/(?P<id>[^/]+)/SKILL\.md", check=_check_name)
COMMAND = _HostLoaded("command", r"commands/(?P<id>[^/]+)\.md", folder="commands")
AGENT = _HostLoaded("agent", r"agents/(?P<id>[^/]+)\.md", folder="agents")


def render_edit(edit: Edit, origin: str, why: str, guard: dict[str, Any] | None) -> str:
    fields = {
        "id": edit.id,
        "rule": edit.rule,
        **{key: value or None for key, value in edit.target._asdict().items()},
        "section": edit.section or None,
        "replaces": edit.replaces or None,
        "patch": {key: value for key, value in edit.patch._asdict().items() if value} if edit.patch else None,
        "guard": guard,
        "origin": origin,
        "created": clock.stamp(),
    }
    how = "Written into" if edit.patch else "Added by the hook whenever a session uses"
    return render(fields, resources.fill("edit.md", how=how, target=edit.target.name, why=why))


def _target(document: Document) -> Target:
    return Target(*map(document.string, Target._fields))


def _check_edit(document: Document, record_id: str) -> Iterator[Fault]:
    yield from guard_faults(document)
    if not _target(document).is_allowed:
        fix = "name a SKILL.md, a role, CLAUDE.md or AGENTS.md below the root"
        yield Fault(document.line_of("path"), "`path` is no file that can be edited", fix)


def _describe_edit(document: Document) -> Entry:
    target = _target(document)
    data = {key: document.string(key) for key in ("section", "replaces", "created")}
    return Entry(
        text=document.string("rule"),
        name=target.name,
        topic=target.skill,
        time=clock.parse(data["created"]),
        origin=document.string("origin") or "user",
        subjects=[GUARDED] if "guard" in document.fields else (),
        data={
            **data,
            "said": why_lines(document.body),
            **guard_data(document),
            "target": list(target),
            "patch": document.fields.get("patch"),
        },
    )


EDIT = Kind(
    "edit",
    rf"edits/{SHARD}(?P<id>[^/]+)\.md",
    LESSON,
    _describe_edit,
    _check_edit,
    {"created": earliest},
    folder="edits",
)
