"""Checks on what a document claims beyond its ledger: files, boxes of the call graph, and passed tests."""

import re
from collections.abc import Iterator
from pathlib import Path

from ecc_git.records.problems import Fault, Problem
from ecc_git.study.checks import diagrams, filenames, located
from ecc_git.study.checks.cells import choice
from ecc_git.study.journal import Journal
from ecc_git.study.markup import Sheet, read, word
from ecc_git.study.references import ids_in
from ecc_git.study.vocabulary import DOCUMENT, LOG

_FIX = "run `ecc-git study document` again, with --from-json if this is text of your own"
_DRAWN = re.compile(r'\s*n\d+\(\["RUN-')  # how the generator draws a scenario
# An experiment as the generator lists it, with its id and its result.
_EXPERIMENT = re.compile(r"(?m)^- .*[(（](EXP-\d+)[)）]\r?\n(?:(?:  .*)?\r?\n)*?  - (?:Result: |结果：)(.*)")
# A bullet that is labelled as places or as evidence, or that opens with a name in backticks.
_LISTS_PLACES = re.compile(
    r"- (?:\W*(?:(?P<places>Source|源码)|Evidence|In the code|证据)[^:：]*[:：]\W*?\s?|(?=`))"
)


def problems(document_text: str, log_text: str, qa_text: str, root: Path | None) -> list[Problem]:
    sheet, log = read(document_text, DOCUMENT), read(log_text, LOG)
    if not (sheet.document and log.is_current):
        return []
    ledger, journal = log_text + qa_text, Journal(log)
    found = [*diagrams.faults(sheet, log, _FIX), *_cold_start(sheet, log, journal), *_experiments(sheet, log)]
    found += _call_graph(sheet, log, ledger) if journal.is_whole else ()
    found += _files(sheet, filenames.Project(root, log), ledger) if root else ()
    return located(sheet, found)


def _call_graph(sheet: Sheet, log: Sheet, ledger: str) -> Iterator[Fault]:
    """Check each box of the graph that was drawn from the route. An author's own diagram may show more."""
    for diagram in diagrams.diagrams(sheet.lines, sheet.body_start):
        if any(_DRAWN.match(text) and text.strip() not in ledger for _, text in diagram):
            for line, label in diagrams.unknown_boxes(diagram, log):
                yield Fault(line, f"the diagram shows `{label}`, which the route lacks", _FIX)


def _files(sheet: Sheet, project: filenames.Project, ledger: str) -> Iterator[Fault]:
    """Report the missing files that the document adds. Those copied from the ledger are reported there."""
    texts = [(row.line, "location", row["location"]) for row in sheet.rows("evidence")]
    for number, line in enumerate(sheet.prose[sheet.body_start :], sheet.body_start + 1):
        texts.append((number, "", line))
        if found := _LISTS_PLACES.match(line):
            texts.append((number, "locations" if found["places"] else "evidence", line[found.end() :]))
    missing = {(line, name) for line, key, text in texts for name in project.missing(key, text)}
    for number, name in sorted(missing):
        if name not in ledger:
            yield Fault(number, f"{name}: there is no such file in the project", _FIX)


def _experiments(sheet: Sheet, log: Sheet) -> Iterator[Fault]:
    for found in _EXPERIMENT.finditer(sheet.text):
        row = log.row("experiments", found[1])
        if row and choice(found[2]) == "pass" != choice(row["result"]):
            what = f"{found[1]} passes here, and is {row['result']} in the ledger"
            yield Fault(sheet.text.count("\n", 0, found.end()) + 1, what, _FIX)


def _cold_start(sheet: Sheet, log: Sheet, journal: Journal) -> Iterator[Fault]:
    claimed, source = word(sheet.front["cold_start_status"]), sheet.front["source_transaction_id"]
    if journal.is_whole:  # recording a cold start makes that transaction the document's source
        entry = next((entry for entry in journal.entries if entry.id == source), None)
        is_recorded = claimed == (entry.outcome if entry and entry.action == "record" else "not-run")
    else:
        trials = (log.row("experiments", name) for name in ids_in(sheet.front["cold_start_evidence"], "EXP"))
        is_recorded = all(row and choice(row["result"]) == claimed for row in trials)
    if claimed and not is_recorded:
        what = f"`cold_start_status` is {claimed}, which no cold start of this text recorded"
        fix = "put back what it was, or record a real one with `ecc-git study cold-start`"
        yield Fault(sheet.line_of("cold_start_status"), what, fix)
