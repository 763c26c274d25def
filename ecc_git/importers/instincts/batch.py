"""Decide for each imported instinct whether to add it, replace the stored copy, offer it or skip it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

from ecc_git.core import utf8
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.importers.instincts.incoming import Incoming, distinct_id, fingerprint, refusal
from ecc_git.importers.instincts.round_trip import History, Original
from ecc_git.importers.instincts.splitter import rewritten
from ecc_git.importers.report import Report
from ecc_git.kinds.instincts.confidence import CONFIRM
from ecc_git.kinds.instincts.editing import scope_fields
from ecc_git.kinds.instincts.record import action_of, trigger_of
from ecc_git.proposals import offers
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.records.document import Document, parse, render
from ecc_git.records.problems import Fault
from ecc_git.records.validate import inspect
from ecc_git.store import objects
from ecc_git.store.evidence import add_event, stated_now
from ecc_git.store.index.reader import Row
from ecc_git.store.index.search import best_matches, frequencies
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import same_advice, situated
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.tokens import terms

KNOWN = "is in the store already"
_CANDIDATES, _SEARCH_BUDGET = 5, 200


class Stored(NamedTuple):
    """The instinct that the store holds under an id. It has no index row if this batch wrote it."""

    path: str
    document: Document
    row: Row | None = None

    @property
    def confidences(self) -> tuple[float, float]:
        """Return the confidence as written and as evidence has moved it. An import must exceed both."""
        stated = self.document.fields["confidence"]
        return stated, self.row.weight if self.row else stated

    def says_the_same(self, record: Incoming) -> bool:
        return fingerprint(self.document.fields, self.document.body) == record.fingerprint


class Batch:
    """The instincts of one import. A dry run has no transaction, and only fills in the report."""

    def __init__(self, store: Store, transaction: Transaction | None, report: Report) -> None:
        self.store, self.transaction, self.report = store, transaction, report
        self.index = store.index
        self.tree = objects.tree_of(store.repo, store.head) if store.head else None
        self.offers: list[tuple[Incoming, Proposal]] = []
        self.written: list[tuple[str, Incoming]] = []  # each record with the scope that it was meant for
        self.readable = 0
        self.restores_removed = True
        self._history = History(store)
        self._target = GLOBAL
        self._batch_copies: dict[tuple[str, str], Stored] = {}
        self._seen: set[str] = set()
        self._confirmed: dict[tuple[str, str], Row] = {}  # by path and source
        self._new_ids: set[str] = set()  # ids that the index is known not to hold
        self._counts_by_scope = self.index.counts("instinct")

    def add_all(self, workspace: Workspace, scope: str, records: list[Incoming]) -> None:
        scopes = workspace.scopes_for(GLOBAL if scope == GLOBAL else "project")
        labels, self._target = scope_fields(workspace, scope), scope
        names = {record.id for record in records}
        indexed = {row.id.lower() for row in self.index.named_any(names)}
        self._new_ids = {name for name in names if name.lower() not in indexed}
        for record in self.store.progress(_best_first(records), "Reading instincts"):
            try:
                self._decide(workspace, scopes, labels, record)
                self.readable += 1
            except Fault as fault:
                self.report.skip(record.source.shown, refusal(record.piece, fault))

    def _decide(
        self, workspace: Workspace, scopes: list[str], labels: dict[str, Any], record: Incoming
    ) -> None:
        stored = self._stored_copy(record, scopes)
        is_same = stored is not None and stored.says_the_same(record)
        if stored and is_same and record.confidence <= max(stored.confidences):
            return self._leave_unchanged(record, stored)
        original = self._history.original_of(record, scopes)
        if original and self._take_back(record, original, scopes):
            return None
        if stored and is_same:
            return self._update_confidence(record, stored, scopes[0])
        if record.is_inherited and not record.source.pending:
            if stored is None and scopes[0] == GLOBAL and (row := self._changed_from_project(record)):
                scopes = [row.scope]
                stored = self._find(record.id, scopes)
                labels = {key: stored.document.fields.get(key) for key in labels} if stored else labels
            if stored and record.repeats(stored.document):
                return self._update_confidence(record, stored, scopes[0])
            if stored:
                record.restore_dropped_keys(stored.document)
        path = stored.path if stored else self._free_path(record, scopes[0])
        document = self._as_document(record, path, labels)
        if record.source.pending:
            self._offer(workspace, record, path, document, "It was pending in ECC.")
        elif stored is None:
            self._add(record, Stored(path, document), scopes)
        elif record.confidence > max(stored.confidences):
            if stored.row and stored.row.origin == "user":
                record.header.notes.append("it replaces a rule of your own, which history keeps")
            self._write(record, Stored(path, document), scopes[0], self.report.updated)
        else:
            self._keep_stored(workspace, record, stored, document)
        self._seen.add(path)
        self._report_notes(record)

    def _take_back(self, record: Incoming, original: Original, scopes: list[str]) -> bool:
        """Settle a record whose text came from this store. Return False if it is to be added again."""
        own_first = sorted(original.scopes, key=lambda scope: scope not in scopes)
        for scope in dict.fromkeys([*own_first, *scopes, GLOBAL]):
            if stored := self._find(record.id, [scope]):
                if record.states_confidence and record.confidence not in original.confidences:
                    self._update_confidence(record, stored, scope)
                else:
                    self._leave_unchanged(record, stored)
                if scopes[0] == GLOBAL and scope != GLOBAL:
                    note = f"it stays in its project; `ecc-git promote {record.id}` makes it global"
                    self.report.note(record.place, f"{record.id}: {note}")
                elif not record.repeats(stored.document):
                    self.report.note(
                        record.place, f"{record.id}: its text is older than the store's, which stays"
                    )
                return True
        if not self.restores_removed:
            self.report.skip(record.place, f"{record.id} was removed or moved; `ecc-git import` restores it")
        return not self.restores_removed

    def _changed_from_project(self, record: Incoming) -> Row | None:
        """Return the project's instinct that ECC took in as global and then changed, if there is just one."""
        if record.id in self._new_ids or "promoted_date" in record.fields:
            return None
        named, document = self.index.named_any([record.id]), parse(render(record.fields, record.body))
        related = [
            row
            for row in named
            if row.kind == "instinct"
            if (row.cue and row.cue == trigger_of(document)) or row.text == action_of(document)
        ]
        return related[0] if len(related) == 1 else None

    def _stored_copy(self, record: Incoming, scopes: list[str]) -> Stored | None:
        """Return the stored instinct with the record's id. Rename the record if the ids clash by case."""
        stored = self._find(record.id, scopes)
        if stored and stored.document.string("id") != record.id and not stored.says_the_same(record):
            record.fields |= {"imported_id": record.id, "id": distinct_id(record.id)}
            other = stored.document.string("id")
            record.header.notes.append(f"the id differs from {other} in case alone, and became {record.id}")
            return self._find(record.id, scopes)
        return stored

    def _find(self, name: str, scopes: list[str]) -> Stored | None:
        if stored := self._batch_copies.get((scopes[0], name.casefold())):
            return stored
        row = self._indexed(name, scopes)
        file = objects.read(self.tree, row.path) if row else None
        return Stored(row.path, parse(file.text), row) if row and file else None

    def _indexed(self, name: str, scopes: list[str]) -> Row | None:
        return None if name in self._new_ids else self.index.find("instinct", name, scopes)

    def _free_path(self, record: Incoming, scope: str) -> str:
        folder, name = f"{scope_folder(scope)}/instincts", f"{record.id}.md"
        path = self.transaction.path_for(folder, name) if self.transaction else f"{folder}/{name}"
        if objects.lookup(self.tree, path) is not None:
            raise Fault(record.piece.line, f"{path} is in the store and invalid", "see `ecc-git validate`")
        return path

    def _as_document(self, record: Incoming, path: str, labels: dict[str, Any]) -> Document:
        stamps = {"origin": "imported", "imported_from": record.source.label}
        fields = record.fields | labels | stamps | stated_now(self.index, record.id)
        fields = {key: value for key, value in fields.items() if value is not None}
        try:
            document = self.validated(path, rewritten(record.header, fields, record.body), record.piece.line)
            if document.fields == fields:
                return document
        except Fault:
            pass  # The author's layout did not survive being split by key, so it is rendered anew.
        return self.validated(path, render(fields, record.body), record.piece.line)

    def validated(self, path: str, text: str, line: int = 1) -> Document:
        """Return the parsed text if the store would accept it at the path, or raise Fault."""
        file = objects.File(utf8.encode(text))
        if self.transaction:
            found = self.transaction.inspect(path, file)
        else:
            found = inspect(self.store.kinds, path, *file)
        if found.document is None:
            what, _, fix = found.problems[0].message.partition("; ")
            raise Fault(line, what, fix)
        return found.document

    def _add(self, record: Incoming, new: Stored, scopes: list[str]) -> None:
        if scopes[0] != GLOBAL and self._indexed(record.id, [GLOBAL]):
            record.header.notes.append("in this project it hides the global instinct of the same id")
        self._write(record, new, scopes[0], self.report.added)
        near = list(dict.fromkeys([*scopes, GLOBAL]))
        if not record.exported and any(map(self._counts_by_scope.get, near)):
            counts = frequencies(self.index, set(terms(action_of(new.document))))
            for match in best_matches(self.index, counts, near, ["instinct"], _CANDIDATES, _SEARCH_BUDGET):
                if match.row.id != record.id:
                    self._confirm_if_same(match.row, record, new.document)

    def _update_confidence(self, record: Incoming, stored: Stored, scope: str) -> None:
        """Raise the confidence of a stored instinct that has the same text, keeping its origin."""
        self._seen.add(stored.path)
        if record.confidence > max(stored.confidences) and not record.source.pending:
            changes = {"confidence": record.confidence, **stated_now(self.index, record.id)}
            raised = Stored(stored.path, stored.document.with_fields(changes))
            self._write(record, raised, scope, self.report.updated)
            self._report_notes(record)
        else:
            self._leave_unchanged(record, stored)

    def _leave_unchanged(self, record: Incoming, stored: Stored) -> None:
        self._seen.add(stored.path)
        self.report.unchanged.append(record.id)
        self.report.skipped.append({"source": record.place, "reason": f"{record.id} {KNOWN}"})

    def _keep_stored(
        self, workspace: Workspace, record: Incoming, stored: Stored, document: Document
    ) -> None:
        """Keep a stored instinct that the record does not outrank, and offer the record if they tie."""
        if stored.row and stored.path not in self._seen:
            self._confirm_if_same(stored.row, record, document)
        if record.confidence >= min(stored.confidences):
            reason = f"{record.source.label} words it differently, at the same confidence."
            self._offer(workspace, record, stored.path, document, reason)
        else:
            reason = f"{record.id} is at {record.confidence:g}, and the copy that stays is at"
            self.report.skip(record.place, f"{reason} {stored.confidences[1]:g}")

    def _offer(self, workspace: Workspace, record: Incoming, path: str, new: Document, reason: str) -> None:
        key = digest(path, record.fingerprint)
        summary = f"import {record.id}: {one_line(action_of(new), 120)}"
        proposal = offers.of_files(
            workspace,
            "instinct",
            {path: new.text},
            key=key,
            summary=summary,
            reason=reason,
            origin="imported",
        )
        self.offers.append((record, proposal))

    def _confirm_if_same(self, row: Row, record: Incoming, document: Document) -> None:
        if record.exported or row.data.get("imported_from") == record.source.label:
            return
        # A copy of one of our instincts is no second opinion, even if it was changed on its way.
        if (record.is_inherited or row.id != record.id) and self._history.has_held(record):
            return
        if row.id == record.id and (row.cue, row.text) == (trigger_of(document), action_of(document)):
            return
        if same_advice(situated(row.text, row.cue), situated(action_of(document), trigger_of(document))):
            self._confirmed[row.path, record.source.label] = row

    def _write(self, record: Incoming, stored: Stored, scope: str, outcome: list[str]) -> None:
        if self.transaction:
            self.transaction.write(stored.path, stored.document.text)
        self._batch_copies[scope, record.id.casefold()] = stored
        self.written.append((self._target, record))
        outcome.append(record.id)

    def _report_notes(self, record: Incoming) -> None:
        for note in record.header.notes:
            self.report.note(record.place, f"{record.id}: {note}")

    def write_confirmations(self) -> None:
        """Record evidence for the stored instincts that the import agreed with and did not rewrite."""
        restated = {stored.path for stored in self._batch_copies.values()}
        for (path, source), row in self._confirmed.items():
            if path not in restated and (
                not self.transaction or add_event(self.transaction, row, CONFIRM, f"import {source}")
            ):
                self.report.confirmed.append(row.id)


@contextmanager
def open_batch(workspace: Workspace, scope: str, report: Report, dry_run: bool) -> Iterator[Batch]:
    """Yield a batch, then file its proposals once the store is unlocked, as the lock order requires."""
    with nullcontext() if dry_run else workspace.transaction(scope) as transaction:
        batch = Batch(workspace.store, transaction, report)
        yield batch
    if batch.offers:
        with intake(workspace.store, dry_run) as inbox:
            for record, proposal in batch.offers:
                if inbox.offer(proposal):
                    report.offered.append({"id": proposal.id, "record": record.id})
                else:
                    report.skip(record.place, f"{record.id} was offered before, and is decided")


def _best_first(records: Iterable[Incoming]) -> list[Incoming]:
    """Keep the order of the files, but put the most confident first among records that share an id."""
    by_id: dict[str, list[Incoming]] = {}
    for record in records:
        by_id.setdefault(record.id, []).append(record)
    return [
        r for same in by_id.values() for r in sorted(same, key=lambda r: (r.source.pending, -r.confidence))
    ]
