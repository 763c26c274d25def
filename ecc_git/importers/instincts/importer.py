"""The `import` command: bring instincts from files, folders and URLs into the store as one commit."""

from collections.abc import Sequence

from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.importers import sources
from ecc_git.importers.instincts.batch import open_batch
from ecc_git.importers.instincts.incoming import Incoming, read_instincts
from ecc_git.importers.report import Report
from ecc_git.records.kind import BOOKKEEPING, LESSON
from ecc_git.store.messages import ORIGIN
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def import_instincts(
    workspace: Workspace, names: Sequence[str], choice: str | None, least: float = 0, dry_run: bool = False
) -> Report:
    # As in ECC, outside a project everything is global.
    scope = GLOBAL if choice == GLOBAL else workspace.project.id
    report = Report()
    texts = sources.read_all(names, report)
    found = [record for source in texts for record in read_instincts(source, report)]
    if not found:
        raise _nothing_read(report)
    by_scope: dict[str, list[Incoming]] = {}
    for record in found:
        if record.confidence < least:
            report.skip(record.place, f"{record.id} is at {record.confidence:g}, below --min-confidence")
        else:
            by_scope.setdefault(_scope_of(workspace, record, scope, choice), []).append(record)
    if not by_scope:
        return report
    with open_batch(workspace, scope if scope in by_scope else GLOBAL, report, dry_run) as batch:
        for target, records in by_scope.items():
            batch.add_all(workspace, target, records)
        if not batch.readable and len(found) == sum(map(len, by_scope.values())):
            raise _nothing_read(report)
        batch.write_confirmations()
        if batch.transaction and (batch.written or report.confirmed):
            report.commit = batch.transaction.commit(_subject(report, found), [(ORIGIN, "imported")])
    return report


def _scope_of(workspace: Workspace, record: Incoming, scope: str, choice: str | None) -> str:
    """Return the scope for a record. An instinct that was exported as global is not copied into a project."""
    if scope == GLOBAL or not record.exported or record.fields.get("scope") != GLOBAL:
        return scope
    if choice and not workspace.index.find("instinct", record.id, [GLOBAL]):
        return scope
    record.header.notes.append("the instinct was exported as global, and stays global")
    return GLOBAL


def _subject(report: Report, found: list[Incoming]) -> str:
    labels = {record.source.label for record in found}
    source = min(labels) if len(labels) == 1 else counted(len(labels), "file")
    changed = report.added + report.updated
    if not changed:
        return f"{BOOKKEEPING}: confirm {counted(len(report.confirmed), 'instinct')} from {source}"
    what = changed[0] if len(changed) == 1 else counted(len(changed), "instinct")
    return f"{LESSON}: import {what} from {source}"


def _nothing_read(report: Report) -> EccError:
    hint = "Give a file, a folder or an https URL that holds instincts. Nothing was changed."
    return EccError(
        "nothing-to-import", report.failure("No instinct could be read."), hint, skipped=report.skipped
    )
