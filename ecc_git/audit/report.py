"""The audit of a project's instruction files, and what it reports."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from ecc_git.audit import fixes, ignored, pairs
from ecc_git.audit.findings import Finding as Finding
from ecc_git.audit.findings import FindingKind, Found, Rewrite
from ecc_git.audit.judge import Judgement, judge
from ecc_git.audit.stale import Stale, stale_references
from ecc_git.audit.survey import Survey
from ecc_git.audit.unloaded import unloaded
from ecc_git.model.call import ModelUnavailable
from ecc_git.proposals.known import stored_neighbours
from ecc_git.records.lines import split_lines
from ecc_git.store.index import lessons
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line
from ecc_git.text.sentences import split_sentences

_FEW_INSTINCTS = 500
_BULLET_WITH_ONE_SPAN = re.compile(r"\s*[-*+] [^`|]*`[^`&;|]+`[^`;]*")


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
    notices: tuple[str, ...] = ()


def audit(workspace: Workspace, *, use_model: bool = False, propose: bool = False) -> Report:
    """Audit the instruction files of the workspace's project. With the defaults, nothing is written."""
    survey = Survey(workspace.project.worktree, personal_too=True)
    unheeded = ignored.ignored_rules(workspace, survey)
    shortlist = pairs.shortlist(survey, _instincts_to_compare(workspace, survey))
    judgement, notices = Judgement({}, {}), []
    if use_model:
        try:
            judgement = judge(workspace.store, shortlist, unheeded)
        except ModelUnavailable as error:
            notices.append(f"{error.message} Only the plain cases are reported. {error.hint}")
    found = [ignored.finding_of(item, judgement.wordings.get(item.rule, "")) for item in unheeded]
    found += _in_files(survey, shortlist, judgement)
    findings = fixes.propose_fixes(workspace, found) if propose else [item.finding for item in found]
    return _report(survey, findings, unheeded)._replace(notices=tuple(notices))


def _instincts_to_compare(workspace: Workspace, survey: Survey) -> list[lessons.Lesson]:
    """Return the instincts, or in a large store those nearest to a rule. Edits are in the files."""
    if sum(workspace.index.counts("instinct").values()) <= _FEW_INSTINCTS:
        return lessons.visible(workspace.index, workspace.reach, ("instinct",))
    near = (row for rule in survey.rules for row in stored_neighbours(workspace, rule.text)[:5])
    return [lessons.Lesson(*row) for row in dict.fromkeys(near)]


def check(worktree: str) -> Report:
    """Audit only the project's own files, so that the result is the same on every machine."""
    survey = Survey(worktree, personal_too=False)
    found = _in_files(survey, pairs.shortlist(survey, ()), Judgement({}, {}))
    return _report(survey, [item.finding for item in found], ())


def _in_files(survey: Survey, shortlist: Sequence[pairs.Pair], judgement: Judgement) -> list[Found]:
    verdicts = {pair: judgement.verdicts.get(pair) or pairs.plain_verdict(pair) for pair in shortlist}
    found = [*_stale(survey), *pairs.findings_of(verdicts), *map(Found, unloaded(survey))]
    kinds = get_args(FindingKind)
    return sorted(found, key=lambda item: (kinds.index(item.finding.kind), item.finding[:2]))


def _stale(survey: Survey) -> Iterator[Found]:
    """Yield the stale references. Those of one line share a fix, since each fix rewrites the whole line."""
    own = [file for file in survey.files if not file.name.startswith(("~", "/"))]
    by_line: dict[tuple[str, int], list[Stale]] = defaultdict(list)
    for stale in stale_references(survey.worktree, own) if own else ():
        by_line[stale.file.path, stale.line].append(stale)
    for group in by_line.values():
        file, line = group[0].file, group[0].line
        old = new = split_lines(file.text)[line - 1].rstrip("\r\n")
        for stale in group:
            new = fixes.renamed(new, stale.written, stale.replacement or stale.written)
        for stale in group:
            fix = Rewrite(file, line, line, new) if stale.replacement and new != old else None
            if not stale.is_renamed and _says_nothing_else(survey, stale, old):
                fix = Rewrite(file, line, line, "")
            yield Found(Finding(file.name, line, "stale", stale.message, (one_line(old, 160),)), fix)


def _says_nothing_else(survey: Survey, stale: Stale, text: str) -> bool:
    """Tell whether a line is a whole bullet of one sentence, whose only path or command is the stale one."""
    if not _BULLET_WITH_ONE_SPAN.fullmatch(text) or stale.written not in text.split("`")[1]:
        return False
    own = (rule for rule in survey.rules if rule.file.path == stale.file.path and rule.line == stale.line)
    return any(rule.last_line == rule.line and len(split_sentences(rule.text)) == 1 for rule in own)


def _report(survey: Survey, findings: Sequence[Finding], unheeded: Sequence[ignored.Ignored]) -> Report:
    repeated = {item.rule: item.repeated for item in unheeded}
    return Report(
        tuple(
            AuditedFile(file.name, tuple(survey.hosts[file.path]), survey.tokens(file), file.is_always_loaded)
            for file in survey.files
        ),
        tuple(AuditedRule(r.file.name, r.line, r.text, repeated.get(r, 0)) for r in survey.rules),
        tuple(findings),
        tuple(dict.fromkeys(finding.proposal for finding in findings if finding.proposal)),
    )
