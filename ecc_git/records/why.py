"""The section of a record that says why it was learned, and quotes the person."""

from ecc_git.records import markdown
from ecc_git.records.kind import WHY


def why_lines(text: str) -> list[str]:
    """Return the section's lines without their list markers, or nothing if there is no such section."""
    section = markdown.find_section(text, WHY)
    lines = markdown.content(text, section).splitlines() if section else []
    return [line.removeprefix("- ") for line in lines if line]
