"""One thing that the audit found wrong, and the fix that it offers."""

from typing import Literal, NamedTuple

from ecc_git.instructions.files import InstructionFile

FindingKind = Literal["ignored", "stale", "duplicate", "contradiction", "unloaded"]


class Finding(NamedTuple):
    path: str  # relative to the project, or starting with ~/
    line: int
    kind: FindingKind
    message: str
    evidence: tuple[str, ...] = ()  # quotes, commands or the other rule, one line each
    proposal: str | None = None  # the id of the proposal that fixes it
    fix: str | None = None  # what that proposal would do


class Rewrite(NamedTuple):
    """New text for some lines of a file. Lines count from 1."""

    file: InstructionFile
    line: int
    last_line: int
    text: str  # without a line ending; if it is empty, the lines are removed


class NewGuard(NamedTuple):
    """A guard that stops the tool calls which a rule bans."""

    rule: str


class Found(NamedTuple):
    finding: Finding
    fix: Rewrite | NewGuard | None = None
