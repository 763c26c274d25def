"""Learned edits that the host does not load by itself. Standard library only, for the hook."""

from ecc_git.kinds.skills.instructions import comparable
from ecc_git.store.index.lessons import Lesson
from ecc_git.store.index.reader import Index, Row
from ecc_git.text.phrases import one_line


def missing_edits(index: Index, scopes: list[str], loaded: str) -> list[Lesson]:
    """Return the edits of an instruction file that this branch, or this host's file, does not have."""
    lines = (
        (row, (row.data["patch"] or {}).get("line", row.text)) for row in index.with_topic("edit", scopes, "")
    )
    return [
        Lesson(*row) for row, line in lines if comparable(line.lstrip("-*+0123456789.) \t")) not in loaded
    ]


def overlay_text(index: Index, scopes: list[str], skill: str) -> tuple[str, list[Row]]:
    """Return the additions to a skill whose own file is left unchanged, and their records."""
    name = skill.rpartition(":")[2]
    rows = [row for row in index.with_topic("edit", scopes, name) if not row.data["patch"]] if name else []
    lines = [f"- {one_line(row.text)} [{row.id}]" for row in rows]
    heading = f"Approved additions to the skill {name}, which take precedence over its text (ecc-git):"
    return "\n".join([heading, *lines]) if lines else "", rows
