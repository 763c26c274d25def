"""Turning the audit's fixes into ordinary proposals."""

import re
from collections.abc import Sequence

from ecc_git.audit.findings import Finding, Found, NewGuard, Rewrite
from ecc_git.instructions.generated import is_generated
from ecc_git.kinds.skills.discovery import Target
from ecc_git.kinds.skills.edit import Patch, edits_of, item_text
from ecc_git.kinds.skills.editor import is_locked
from ecc_git.kinds.skills.placement import can_swap
from ecc_git.proposals import guards, offers
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import FileEdit, Proposal
from ecc_git.records.guard import read_guard
from ecc_git.records.lines import split_lines
from ecc_git.store.index import lessons
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

_AUDIT = "audit"


def propose_fixes(workspace: Workspace, found: Sequence[Found]) -> list[Finding]:
    """Offer each fix that can be made, withdraw those of earlier audits, and return all the findings."""
    drafts = [_draft(workspace, item) for item in found]
    if not any(drafts) and not workspace.store.exists:
        return [item.finding for item in found]
    findings = []
    with intake(workspace.store, assess_all=False) as batch:
        for (finding, _), draft in zip(found, drafts, strict=True):
            is_offered = draft and batch.offer(draft)
            findings.append(
                finding._replace(proposal=draft.id, fix=_told(draft, finding))
                if draft and is_offered
                else finding
            )
        current = {finding.proposal for finding in findings}
        for old in list(batch.proposals.values()):
            is_ours = old.hint("made_by") == _AUDIT and old.project["worktree"] == workspace.project.worktree
            if is_ours and old.id not in current and not old.edited:
                del batch.proposals[old.id]
    return findings


def renamed(line: str, old: str, new: str) -> str:
    """Replace a name in a line, but not where it is only a part of a longer name."""
    return re.sub(rf"(?<![\w-])(?<!\w[/.:]){re.escape(old)}(?![\w-]|[/.:]\w*[A-Za-z])", lambda _: new, line)


def _told(proposal: Proposal, finding: Finding) -> str:
    if proposal.guard:
        return f"Add a guard: {guards.described(proposal.guard)}"
    return f"Write: {proposal.rule}" if proposal.hint("replaces") else f"Remove this {_removed(finding)}."


def _removed(finding: Finding) -> str:
    return "copy" if finding.kind == "duplicate" else "line"


def _draft(workspace: Workspace, item: Found) -> Proposal | None:
    reason = f"{item.finding.path}:{item.finding.line}: {item.finding.message}"
    match item.fix:
        case NewGuard(rule):
            return _guard(workspace, rule, reason)
        case Rewrite():
            reason += "" if item.fix.text else f" Applying this removes the {_removed(item.finding)}."
            return _edit(workspace, item.fix, reason)
    return None


def _proposal(workspace: Workspace, rule: str, reason: str, *key: str) -> Proposal:
    mark = digest(_AUDIT, workspace.project.id, *key)
    proposal = offers.of_lesson(workspace, rule, mark=mark, reason=reason)
    proposal.signals[0].hints["made_by"] = _AUDIT
    return proposal


def _guard(workspace: Workspace, rule: str, reason: str) -> Proposal | None:
    guard = guards.draft(rule, "deny")
    stored: list[object] = [lesson.guard for lesson in lessons.visible(workspace.index, workspace.reach)]
    if read_guard(guard) in stored:
        return None
    proposal = _proposal(workspace, rule, reason, "guard", rule)
    proposal.guard = guard
    return proposal


def _edit(workspace: Workspace, fix: Rewrite, reason: str) -> Proposal | None:
    """Draft an edit, unless the text is not ours to change or the edit could not be undone exactly."""
    file, target = fix.file, Target("project", fix.file.name)
    if file.is_personal or not target.is_allowed or is_generated(file.text):
        return None
    lines = split_lines(file.text)
    old = "".join(lines[fix.line - 1 : fix.last_line]).rstrip("\r\n")
    patch = Patch(fix.text, removed=old) if fix.text else _removal(lines, fix)
    if not patch or not can_swap(file.text, patch) or is_locked(workspace, target, file.text):
        return None
    if not fix.text and any(edit.patch and edit.patch.line == old for edit in edits_of(workspace)):
        return None  # a learned line is removed by reverting its lesson
    rule, replaces = one_line(item_text(fix.text or old)), one_line(item_text(old)) if fix.text else ""
    proposal = _proposal(workspace, rule, reason, file.name, patch.removed, patch.line)
    proposal.signals[0].hints["replaces"] = replaces
    verbatim = patch.removed, patch.line
    proposal.change = FileEdit(target, file.path, file.name, "", False, replaces, verbatim=verbatim)
    return proposal


def _removal(lines: list[str], fix: Rewrite) -> Patch | None:
    """Remove a bullet or a paragraph. The patch keeps the line before it, where a revert puts it back."""
    before = next((n for n in range(fix.line - 2, -1, -1) if lines[n].strip()), None)
    after = next((line for line in lines[fix.last_line :] if line.strip()), "")
    first = lines[fix.line - 1]
    has_parts = len(after) - len(after.lstrip()) > len(first) - len(first.lstrip()) or after.startswith("```")
    is_step, old = first.lstrip()[:1].isdigit(), "".join(lines[before : fix.last_line]).rstrip("\r\n")
    if before is None or has_parts or is_step or old.rstrip("* ").endswith(":"):
        return None
    return Patch(lines[before].rstrip("\r\n"), removed=old)
