"""Checks that the files and lines which a ledger cites exist in the studied code."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from ecc_git.records.problems import Problem
from ecc_git.study.checks.filenames import Project
from ecc_git.study.citations import Pinned
from ecc_git.study.markup import Row, Sheet, read, word
from ecc_git.study.revisions import is_fixed
from ecc_git.study.vocabulary import LOG, QA, TRACED

NO_SUCH_FILE = "there is no such file in the project"
_IN_THE_PROJECT = ("source", "code", "config", "test", "源码", "代码", "配置")
NOT_CLAIMS = ("question", "missing", "verification")  # the learner's mistakes, and things to try

_CLAIMING_COLUMNS = {"cards": ("conclusion",), "corrections": ("canonical", "evidence")}
# The column of each table that may name a whole file, and the operation that changes it.
_CITING_COLUMNS = {
    "evidence": ("evidence", "location"),
    "corrections": ("correct", "evidence"),
    "conflicts": ("mapping", "source_b"),
}


def problems(log_text: str, qa_text: str, root: Path) -> list[Problem]:
    """Check evidence at its own revision, and cards and answers at any revision that the ledger names."""
    log, qa = read(log_text, LOG), read(qa_text, QA)
    at = cache(lambda revision: Pinned(root, revision))
    pinned, found = log.front["commit"], []
    revisions = {pinned: None}
    for row in log.rows("evidence"):
        revision = row["version"] if is_fixed(row["version"]) else pinned
        revisions[revision] = None
        if row.status == "stale":
            continue
        found += [Problem(LOG, row.line, fault) for fault in at(revision).problems(row["location"])]
    for sheet in (log, qa):
        for line, text in _claims(sheet):
            if (faults := at(pinned).problems(text)) and all(at(r).problems(text) for r in revisions):
                found += [Problem(sheet.file, line, fault) for fault in faults]
    return found + list(_missing_files(log, qa, root, at))


def is_in_the_project(evidence: Row) -> bool:
    return word(evidence["type"]) in _IN_THE_PROJECT


def _missing_files(log: Sheet, qa: Sheet, root: Path, at: Callable[[str], Pinned]) -> Iterator[Problem]:
    """Report the files that are cited without a line, each with the command that rewords its entry."""
    project = Project(root, log)
    entries = [(LOG, "card", block) for block in log.blocks("K")] + [
        (QA, "question", b) for b in qa.blocks("Q")
    ]
    stale = {row["id"] for row in (*log.having("cards", "stale"), *qa.having("questions", "stale"))}
    texts = [
        (file, block.line_of(key), f"{command} --id {block.id}", key, text)
        for file, command, block in entries
        for key, text in block.fields.items()
        if key not in NOT_CLAIMS and block.id not in stale
    ]
    for table, (command, key) in _CITING_COLUMNS.items():
        for row in log.not_having(table, "stale"):
            if table != "evidence" or (is_in_the_project(row) and _is_absent(row, at)):
                texts.append((LOG, row.line, f"{command} --id {row['id']}", key, row[key]))
    for file, line, command, key, text in texts:
        for name in project.missing(key, text):
            yield Problem(file, line, f"{name}: {NO_SUCH_FILE}; correct it with `ecc-git study {command}`")


def _is_absent(evidence: Row, at: Callable[[str], Pinned]) -> bool:
    """Return False for a file that exists at the row's own revision, which may be none of the study's."""
    return (
        not is_fixed(evidence["version"]) or at(evidence["version"]).code.lines(evidence["location"]) is None
    )


def _claims(sheet: Sheet) -> Iterator[tuple[int, str]]:
    """Yield the line number and the text of each statement about the code."""
    table, prefix = ("cards", "K") if sheet.file == LOG else ("questions", "Q")
    stale = {row["id"] for row in sheet.having(table, "stale")}
    for block in sheet.blocks(prefix):
        for key, value in block.fields.items() if block.id not in stale else ():
            if key not in NOT_CLAIMS and (":" in value or "#L" in value):
                lines = sheet.prose[slice(*block.spans[key])]
                yield block.line_of(key), value if key in ("locations", "evidence") else "".join(lines)
    yield from ((row.line, row["symbol"]) for row in sheet.having("nodes", *TRACED))
    for key, columns in _CLAIMING_COLUMNS.items():
        for row in sheet.not_having(key, "stale"):
            yield from ((row.line, row[column]) for column in columns)
