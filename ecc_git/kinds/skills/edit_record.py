"""The edit kind: a learned change to a skill or to a project's instruction file."""

from collections.abc import Iterator
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.kinds.skills.discovery import Target
from ecc_git.kinds.skills.edit import Edit
from ecc_git.records.document import Document, render
from ecc_git.records.guard import GUARDED, guard_data, guard_faults
from ecc_git.records.kind import LESSON, SHARD, Entry, Kind
from ecc_git.records.merge import earliest
from ecc_git.records.problems import Fault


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


def _check(document: Document, record_id: str) -> Iterator[Fault]:
    yield from guard_faults(document)
    if not _target(document).is_allowed:
        fix = "name a SKILL.md, a role, CLAUDE.md or AGENTS.md below the root"
        yield Fault(document.line_of("path"), "`path` is no file that can be edited", fix)


def _describe(document: Document) -> Entry:
    target = _target(document)
    data = {key: document.string(key) for key in ("section", "replaces", "created")}
    return Entry(
        text=document.string("rule"),
        name=target.name,
        topic=target.skill,
        time=clock.parse(data["created"]),
        origin=document.string("origin") or "user",
        subjects=[GUARDED] if "guard" in document.fields else (),
        data={**data, **guard_data(document), "target": list(target), "patch": document.fields.get("patch")},
    )


EDIT = Kind(
    "edit",
    rf"edits/{SHARD}(?P<id>[^/]+)\.md",
    LESSON,
    _describe,
    _check,
    {"created": earliest},
    folder="edits",
)
