"""The validators of a ledger, which is a LOG and a QA. They need no store."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ecc_git.core import git, utf8
from ecc_git.records.problems import Fault, Problem
from ecc_git.study.checks import cells, diagrams, layout, progress, records, wording
from ecc_git.study.markup import Sheet, read
from ecc_git.study.vocabulary import LOG, QA


def check(log_text: str, qa_text: str, *, strict: bool = True) -> list[Problem]:
    """Validate a ledger. Without `strict`, accept older schemas and check only layout and statuses."""
    log, qa = read(log_text, LOG), read(qa_text, QA)
    has_qa = bool(qa_text) or strict or log.schema != "3.1"  # 3.1 kept its questions in the LOG
    sheets = [log, qa] if has_qa else [log]
    problems = [p for s in sheets for p in located(s, layout.faults(s, strict))]
    if not all(sheet.document for sheet in sheets):
        return problems
    if not strict:
        return problems + [p for s in sheets for p in located(s, records.state_faults(s))]
    if log.is_older or qa.is_older:
        return problems
    problems += located(log, records.log_faults(log))
    problems += located(qa, records.qa_faults(qa))
    problems += located(qa, records.disagreements(log, qa))
    for sheet in sheets:
        problems += located(sheet, cells.faults(sheet, log))
        problems += located(sheet, cells.dangling(sheet, log, qa))
        problems += located(sheet, wording.chat_faults(sheet))
    return sorted(set(problems))


def hand_edits(log_text: str, qa_text: str) -> list[Problem]:
    """List what is well formed but untrue. It stops no save, since the repair is a save too."""
    log, qa = read(log_text, LOG), read(qa_text, QA)
    fix = "add the node with `ecc-git study node`, or reword the entry by its --id"
    drawn = [p for s in (log, qa) if log.is_current for p in located(s, diagrams.faults(s, log, fix))]
    return progress.problems(log, qa) + drawn


def problems_of(root: Path, log_path: str, qa_path: str, staged: Mapping[str, bytes | None]) -> list[Problem]:
    """Validate a LOG and a QA that were edited by hand. A file that is not staged is read from HEAD."""
    log, qa = (
        utf8.decode(staged[path] or b"") if path in staged else git.ask(root, "show", f"HEAD:{path}") or ""
        for path in (log_path, qa_path)
    )
    if not log and not qa:
        return []
    if not log:
        return [Problem(log_path, 1, "the study has lost its LOG; restore it, or remove the whole folder")]
    if not qa and read(log, LOG).schema == "3.1":  # that schema had no QA file
        return []
    found = check(log, qa, strict=read(log, LOG).is_current and read(qa, QA).is_current)
    folder = log_path.rpartition("/")[0]
    return [problem._replace(path=f"{folder}/{Path(problem.path).name}") for problem in found]


def located(sheet: Sheet, faults: Iterable[Fault]) -> list[Problem]:
    """Turn faults into problems by adding the name of the sheet's file."""
    return [Problem(sheet.file, fault.line, str(fault)) for fault in faults]
