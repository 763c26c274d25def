"""Checks that the files and lines which a ledger cites exist in the studied code."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ecc_git.records.problems import Problem
from ecc_git.study.citations import Pinned
from ecc_git.study.markup import Sheet, read, word
from ecc_git.study.revisions import is_fixed
from ecc_git.study.vocabulary import LOG, QA, TRACED

_BARE_PATH = re.compile(r"[\w.-]+(?:/[\w.-]+)*\.[A-Za-z]\w*")
_IN_THE_PROJECT = ("source", "code", "config", "test", "源码", "代码", "配置")
_NOT_CLAIMS = ("question", "missing", "verification")  # the learner's mistakes, and things to try

_CLAIMING_COLUMNS = {"cards": ("conclusion",), "corrections": ("canonical", "evidence")}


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
        location = row["location"]
        faults = at(revision).problems(location)
        is_file = word(row["type"]) in _IN_THE_PROJECT and _BARE_PATH.fullmatch(location) and "/" in location
        if is_file and at(revision).code.lines(location) is None:
            faults.append(f"{location}: there is no such file in the project")
        found += [Problem(LOG, row.line, fault) for fault in faults]
    for sheet in (log, qa):
        for line, text in _claims(sheet):
            if (faults := at(pinned).problems(text)) and all(at(r).problems(text) for r in revisions):
                found += [Problem(sheet.file, line, fault) for fault in faults]
    return found


def _claims(sheet: Sheet) -> Iterator[tuple[int, str]]:
    """Yield the line number and the text of each statement about the code."""
    table, prefix = ("cards", "K") if sheet.file == LOG else ("questions", "Q")
    stale = {row["id"] for row in sheet.having(table, "stale")}
    for block in sheet.blocks(prefix):
        for key, value in block.fields.items() if block.id not in stale else ():
            if key not in _NOT_CLAIMS and (":" in value or "#L" in value):
                lines = sheet.prose[slice(*block.spans[key])]
                yield block.line_of(key), value if key in ("locations", "evidence") else "".join(lines)
    yield from ((row.line, row["symbol"]) for row in sheet.having("nodes", *TRACED))
    for key, columns in _CLAIMING_COLUMNS.items():
        for row in sheet.not_having(key, "stale"):
            yield from ((row.line, row[column]) for column in columns)
