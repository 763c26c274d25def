"""The pre-commit check for a ledger that was edited by hand."""

from collections.abc import Mapping
from pathlib import Path

from ecc_git.core import git, utf8
from ecc_git.records.problems import Problem
from ecc_git.study import checks
from ecc_git.study.markup import read
from ecc_git.study.vocabulary import LOG, QA


def problems_of(root: Path, log_path: str, qa_path: str, staged: Mapping[str, bytes | None]) -> list[Problem]:
    """Validate the staged LOG and QA. A file that is not staged is read from HEAD."""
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
    found = checks.check(log, qa, strict=read(log, LOG).is_current and read(qa, QA).is_current)
    folder = log_path.rpartition("/")[0]
    return [problem._replace(path=f"{folder}/{Path(problem.path).name}") for problem in found]
