"""The `import` and `export` commands: instincts as files that ECC can read too."""

import os
from collections.abc import Sequence
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.importers import sources
from ecc_git.importers.instincts.batch import open_batch
from ecc_git.importers.instincts.incoming import Incoming, escape_rules, read_instincts, with_action_section
from ecc_git.importers.instincts.splitter import EXPORTED_BY, EXPORTER
from ecc_git.importers.report import Report
from ecc_git.kinds.instincts.editing import scope_fields
from ecc_git.kinds.instincts.portable import portable
from ecc_git.kinds.instincts.record import trigger_field
from ecc_git.records.document import parse, render
from ecc_git.records.kind import BOOKKEEPING, LESSON
from ecc_git.store import objects
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import ORIGIN
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_SYSTEM_FOLDERS = (
    *("/etc", "/usr", "/bin", "/sbin", "/proc", "/sys", "/private/etc"),
    *(f"{root}/{name}" for root in ("/var", "/private/var") for name in ("log", "run", "lib", "spool")),
)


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
    message = report.failure("No instinct could be read.")
    return EccError("nothing-to-import", message, hint, skipped=report.skipped)


def select(workspace: Workspace, choice: str | None, domain: str | None, least: float) -> list[Row]:
    rows = workspace.index.visible("instinct", workspace.scopes_for(choice))
    chosen = [row for row in rows if domain in (None, row.topic) and row.weight >= least]
    if not chosen:
        hint = "`ecc-git status` shows the instincts that apply here."
        raise EccError("nothing-to-export", "No instinct matches.", hint)
    return sorted(chosen, key=lambda row: row.id)


def export_text(workspace: Workspace, rows: list[Row]) -> str:
    """Render the instincts as one text. It holds no date, so the same instincts give the same bytes."""
    store, index = workspace.store, workspace.index
    tree = objects.tree_of(store.repo, index.meta["head"])
    labels = {scope: scope_fields(workspace, scope) for scope in {row.scope for row in rows}}
    records = []
    for row in store.progress(rows, "Exporting"):
        if file := objects.read(tree, row.path):
            document = portable(parse(file.text), row, index)
            first = {"id": row.id, "trigger": trigger_field(row.cue), "confidence": row.weight}
            rest = {key: value for key, value in document.fields.items() if key not in labels[row.scope]}
            fields = first | rest | first | labels[row.scope] | {EXPORTED_BY: EXPORTER}
            body = with_action_section(fields, document.body.lstrip("\n").rstrip())
            records.append(render(fields, escape_rules(body)))
    return "\n".join([f"# {counted(len(records), 'instinct')}, exported by ecc-git\n", *records])


def write(name: str, text: str) -> Path:
    path = Path(os.path.realpath(os.path.expanduser(name)))
    if name.endswith(("/", os.sep)) or (path.exists() and not path.is_file()):
        raise EccError("bad-output", f"{name} is not a regular file.", "Name the file to write.")
    at_home = path.is_relative_to(Path.home()) and Path.home() != Path("/")
    if not at_home and any(map(path.is_relative_to, _SYSTEM_FOLDERS)):
        raise EccError("bad-output", f"{name} is in a system folder.", "Name a file in a folder of your own.")
    files.replace(path, text.encode())
    return path
