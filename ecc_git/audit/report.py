"""The audit of a project's instruction files, and what it reports."""

from typing import Literal, NamedTuple

from ecc_git.store.workspace import Workspace

FindingKind = Literal["ignored", "stale", "duplicate", "contradiction", "unloaded"]


class Finding(NamedTuple):
    path: str  # relative to the project, or starting with ~/
    line: int
    kind: FindingKind
    message: str
    evidence: tuple[str, ...] = ()  # quotes, commands or the other rule, one line each
    proposal: str | None = None  # the id of the proposal that fixes it


class AuditedFile(NamedTuple):
    path: str
    hosts: tuple[str, ...]
    tokens: int
    is_always_loaded: bool = True  # if not, its tokens are spent only in some sessions


class AuditedRule(NamedTuple):
    path: str
    line: int
    text: str
    repeated: int = 0  # the sessions in which the person still had to say it


class Report(NamedTuple):
    files: tuple[AuditedFile, ...] = ()
    rules: tuple[AuditedRule, ...] = ()
    findings: tuple[Finding, ...] = ()
    proposals: tuple[str, ...] = ()  # the ids of the fixes that wait for review


def audit(workspace: Workspace, *, use_model: bool = False, propose: bool = False) -> Report:
    """Audit the instruction files of the workspace's project. With the defaults, nothing is written."""
    return Report()
