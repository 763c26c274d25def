"""Deciding, record by record, what an import adds, replaces, offers or leaves."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.importers.instincts.content import fingerprint
from ecc_git.importers.instincts.headers import rewritten
from ecc_git.importers.instincts.incoming import Incoming, distinct_id, refusal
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


class Held(NamedTuple):
    """What stands under an id. It has no row if this batch wrote it."""

    path: str
    document: Document
    row: Row | None = None

    @property
    def confidences(self) -> tuple[float, float]:
        """As stated and as evidence has moved it. A file that gives either brings no news."""
        stated = self.document.fields["confidence"]
        return stated, self.row.weight if self.row else stated

    def says_the_same(self, record: Incoming) -> bool:
        return fingerprint(self.document.fields, self.document.body) == fingerprint(
            record.fields, record.body
        )


class Offer(NamedTuple):
    workspace: Workspace
    record: Incoming
    path: str
    document: Document
    reason: str


class Batch:
    """Without a transaction it decides all the same, and writes nothing."""

    def __init__(self, store: Store, transaction: Transaction | None, report: Report) -> None:
        self.store, self.transaction, self.report = store, transaction, report
        self.index = store.index
        self.tree = objects.tree_of(store.repo, store.head) if store.head else None
        self.offers: list[Offer] = []
        self.written: list[tuple[str, Incoming]] = []  # with its scope
        self.readable = 0
        self._held: dict[tuple[str, str], Held] = {}
        self._seen: set[str] = set()
        self._confirmed: dict[tuple[str, str], Row] = {}  # by path and source
        self._novel: set[str] = set()  # ids about which the index need not be asked
        self._stocked = self.index.counts("instinct")

    def take(self, workspace: Workspace, scope: str, records: list[Incoming]) -> None:
        scopes = workspace.scopes_for(GLOBAL if scope == GLOBAL else "project")
        labels = scope_fields(workspace, scope)
        names = {record.id for record in records}
        stored = {row.id.lower() for row in self.index.named_any(names)}
        self._novel = {name for name in names if name.lower() not in stored}
        for record in self.store.progress(_best_first(records), "Reading instincts"):
            try:
                self._take(workspace, scopes, labels, record)
                self.readable += 1
            except Fault as fault:
                self.report.skip(record.source.shown, refusal(record.piece, fault))

    def _take(
        self, workspace: Workspace, scopes: list[str], labels: dict[str, Any], record: Incoming
    ) -> None:
        held = self._held_for(record, scopes)
        if held and held.says_the_same(record):
            return self._restate(record, held, scopes[0])
        path = held.path if held else self._free_path(record, scopes[0])
        document = self._checked(record, path, labels)
        if record.source.pending:
            self.offers.append(Offer(workspace, record, path, document, "It was pending in ECC."))
        elif held is None:
            self._add(record, Held(path, document), scopes)
        elif record.confidence > max(held.confidences):
            if held.row and held.row.origin == "user":
                record.header.notes.append("it replaces a rule of your own, which history keeps")
            self._write(record, Held(path, document), scopes[0], self.report.updated)
        else:
            self._keep(workspace, record, held, document)
        self._seen.add(path)
        self._tell(record)

    def _held_for(self, record: Incoming, scopes: list[str]) -> Held | None:
        held = self._find(record.id, scopes)
        if held and held.document.string("id") != record.id and not held.says_the_same(record):
            record.fields |= {"imported_id": record.id, "id": distinct_id(record.id)}
            other = held.document.string("id")
            record.header.notes.append(f"the id differs from {other} in case alone, and became {record.id}")
            return self._find(record.id, scopes)
        return held

    def _find(self, name: str, scopes: list[str]) -> Held | None:
        if held := self._held.get((scopes[0], name.casefold())):
            return held
        row = self._stored(name, scopes)
        file = objects.read(self.tree, row.path) if row else None
        return Held(row.path, parse(file.data.decode()), row) if row and file else None

    def _stored(self, name: str, scopes: list[str]) -> Row | None:
        return None if name in self._novel else self.index.find("instinct", name, scopes)

    def _free_path(self, record: Incoming, scope: str) -> str:
        folder, name = f"{scope_folder(scope)}/instincts", f"{record.id}.md"
        path = self.transaction.path_for(folder, name) if self.transaction else f"{folder}/{name}"
        if objects.lookup(self.tree, path) is not None:
            raise Fault(record.piece.line, f"{path} is in the store and invalid", "see `ecc-git validate`")
        return path

    def _checked(self, record: Incoming, path: str, labels: dict[str, Any]) -> Document:
        stamps = {"origin": "imported", "imported_from": record.source.label}
        fields = record.fields | labels | stamps | stated_now(self.index, record.id)
        fields = {key: value for key, value in fields.items() if value is not None}
        try:
            document = self.validated(path, rewritten(record.header, fields, record.body), record.piece.line)
            if document.fields == fields:
                return document
        except Fault:
            pass  # the author's layout may not survive being taken apart
        return self.validated(path, render(fields, record.body), record.piece.line)

    def validated(self, path: str, text: str, line: int = 1) -> Document:
        file = objects.File(text.encode(errors="replace"))
        found = (
            self.transaction.inspect(path, file)
            if self.transaction
            else inspect(self.store.kinds, path, *file)
        )
        if found.document is None:
            what, _, fix = found.problems[0].message.partition("; ")
            raise Fault(line, what, fix)
        return found.document

    def _add(self, record: Incoming, new: Held, scopes: list[str]) -> None:
        if scopes[0] != GLOBAL and self._stored(record.id, [GLOBAL]):
            record.header.notes.append("in this project it hides the global instinct of the same id")
        self._write(record, new, scopes[0], self.report.added)
        near = list(dict.fromkeys([*scopes, GLOBAL]))
        if not record.exported and any(map(self._stocked.get, near)):
            counts = frequencies(self.index, set(terms(action_of(new.document))))
            for match in best_matches(self.index, counts, near, ["instinct"], _CANDIDATES, _SEARCH_BUDGET):
                if match.row.id != record.id:
                    self._confirm_if_same(match.row, record, new.document)

    def _restate(self, record: Incoming, held: Held, scope: str) -> None:
        """The text is the same, so at most the confidence changes, and the rule stays whose it was."""
        self._seen.add(held.path)
        if record.confidence > max(held.confidences) and not record.source.pending:
            changes = {"confidence": record.confidence, **stated_now(self.index, record.id)}
            raised = Held(held.path, held.document.with_fields(changes))
            self._write(record, raised, scope, self.report.updated)
            self._tell(record)
        else:
            self.report.unchanged.append(record.id)
            self.report.skipped.append({"source": record.place, "reason": f"{record.id} {KNOWN}"})

    def _keep(self, workspace: Workspace, record: Incoming, held: Held, document: Document) -> None:
        if held.row and held.path not in self._seen:
            self._confirm_if_same(held.row, record, document)
        if record.confidence >= min(held.confidences):
            reason = f"{record.source.label} words it differently, at the same confidence."
            self.offers.append(Offer(workspace, record, held.path, document, reason))
        else:
            reason = f"{record.id} is at {record.confidence:g}, and the copy that stays is at"
            self.report.skip(record.place, f"{reason} {held.confidences[1]:g}")

    def _confirm_if_same(self, row: Row, record: Incoming, document: Document) -> None:
        if record.exported or row.data.get("imported_from") == record.source.label:
            return
        if same_advice(situated(row.text, row.cue), situated(action_of(document), trigger_of(document))):
            self._confirmed[row.path, record.source.label] = row

    def _write(self, record: Incoming, held: Held, scope: str, outcome: list[str]) -> None:
        if self.transaction:
            self.transaction.write(held.path, held.document.text)
        self._held[scope, record.id.casefold()] = held
        self.written.append((scope, record))
        outcome.append(record.id)

    def _tell(self, record: Incoming) -> None:
        for note in record.header.notes:
            self.report.note(record.place, f"{record.id}: {note}")

    def add_evidence(self) -> None:
        """Last, since a record that this batch restates needs no confirming."""
        restated = {held.path for held in self._held.values()}
        for (path, source), row in self._confirmed.items():
            if path not in restated and (
                not self.transaction or add_event(self.transaction, row, CONFIRM, f"import {source}")
            ):
                self.report.confirmed.append(row.id)


@contextmanager
def begin(workspace: Workspace, scope: str, report: Report, dry_run: bool) -> Iterator[Batch]:
    """Its offers are made after the store is let go: the inbox's lock always comes first."""
    with nullcontext() if dry_run else workspace.transaction(scope) as transaction:
        batch = Batch(workspace.store, transaction, report)
        yield batch
    if batch.offers:
        with intake(workspace.store, dry_run) as inbox:
            for offer in batch.offers:
                proposal = _proposal(offer)
                if inbox.offer(proposal):
                    report.offered.append({"id": proposal.id, "record": offer.record.id})
                else:
                    report.skip(offer.record.place, f"{offer.record.id} was offered before, and is decided")


def _proposal(offer: Offer) -> Proposal:
    record = offer.record
    return offers.of_files(
        offer.workspace,
        "instinct",
        {offer.path: offer.document.text},
        key=digest(offer.path, fingerprint(record.fields, record.body)),
        summary=f"import {record.id}: {one_line(action_of(offer.document), 120)}",
        reason=offer.reason,
        origin="imported",
    )


def _best_first(records: Iterable[Incoming]) -> list[Incoming]:
    """In the order of the files, but of those that share an id the most confident comes first."""
    by_id: dict[str, list[Incoming]] = {}
    for record in records:
        by_id.setdefault(record.id, []).append(record)
    return [
        r for same in by_id.values() for r in sorted(same, key=lambda r: (r.source.pending, -r.confidence))
    ]
