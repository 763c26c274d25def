"""Reading transcripts on request: by the model if it is on, and otherwise by the cues and the count."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.detect import sources, unread
from ecc_git.detect.failure_lessons import propose_plain
from ecc_git.detect.fingerprints import Prompt, prompts_in
from ecc_git.detect.journal import Journal
from ecc_git.detect.offline import CueResult, count_requests, run_cues
from ecc_git.detect.reading import by_agent, by_model
from ecc_git.detect.reading.request import Request
from ecc_git.detect.scanned import Receipt, Receipts, fingerprint_of, receipt_for
from ecc_git.hosts.transcripts import NotATranscript, why_unreadable
from ecc_git.model.call import is_on
from ecc_git.proposals import inbox
from ecc_git.proposals.intake import Intake, Taken, intake, outcome
from ecc_git.proposals.proposal import Proposal
from ecc_git.sessions.events import Event
from ecc_git.sessions.steps import keeping_steps
from ecc_git.store.workspace import Workspace


class _Read(NamedTuple):
    source: sources.Source
    fingerprint: str
    said: list[Prompt]  # all of the transcript's prompts
    recent: list[Prompt]


class Scan:
    """One run of `propose`. Creating it reads the transcripts; nothing is sent or proposed until `run`.

    A scan of the history skips the transcripts that an earlier scan has read, unless it is a dry run or
    `read_all` is set, which `explanation` needs.
    """

    def __init__(
        self,
        workspace: Workspace,
        chosen: sources.Chosen,
        since: float | None,
        dry_run: bool = False,
        read_all: bool = False,
    ) -> None:
        self.store = workspace.store
        self.dry_run = dry_run
        self.skipped = list(chosen.skipped)
        self.sent = by_model.Sent()
        self.cue_results: list[CueResult] = []
        self.taken: list[Taken] = []  # each signal that was found, with the final state of its proposal
        self._proposals: dict[str, Proposal] = {}
        self._paths = [source.transcript.path for source in chosen.sources]
        self._paths += [Path(item["source"]) for item in chosen.skipped]
        self._since = since
        self._sources = chosen.sources
        self._names = {source.transcript.session for source in chosen.sources}
        self._read: dict[int, _Read] = {}  # by the place in `_sources`
        self._unchanged: dict[int, Receipt] = {}
        self._journals: dict[str, Journal] = {}
        self._keys: set[str] = set()  # of the messages that were read
        if not dry_run:
            self.store.create()
        self._receipts = Receipts(self.store) if chosen.is_history and not (dry_run or read_all) else None
        for place, _ in self.store.progress(list(enumerate(self._sources)), "Reading sessions"):
            self._load(place, self._receipts)
        # The current project goes first, in case the daily cap of calls is reached.
        self.journals = sorted(
            self._journals.values(), key=lambda journal: journal.workspace.project.id != workspace.project.id
        )
        for journal in self.journals:
            journal.save_failures()

    def _load(self, place: int, receipts: Receipts | None) -> None:
        """Read a transcript, unless one of `receipts` stands in for it."""
        source, since = self._sources[place], self._since
        journal = self._journals.get(source.project.id)
        journal = journal or Journal(Workspace(self.store, source.project), self.dry_run)
        steps: list[Event] = []
        try:
            receipt = receipts.valid_for(source, journal, since) if receipts else None
            fingerprint = fingerprint_of(source)
            said = (
                [] if receipt else prompts_in(keeping_steps(source.events(), steps), source.transcript.host)
            )
        except (OSError, NotATranscript) as error:
            self.skipped.append({"source": str(source.transcript.path), "reason": why_unreadable(error)})
            return
        self._journals[source.project.id] = journal
        if receipt:
            self._unchanged[place] = receipt
            self._keys.update(prompt.key for prompt in receipt.prompts)
            return
        journal.record(said, since)
        root = source.project.worktree or source.transcript.cwd or ""
        journal.failures.note(source.transcript.session, steps, root, is_on(self.store.settings), since)
        recent = [prompt for prompt in said if prompt.is_since(since)]
        self._keys.update(prompt.key for prompt in recent)
        self._read[place] = _Read(source, fingerprint, said, recent)

    def _load_unanswered(self) -> None:
        """Read, after all, the unchanged transcripts that hold messages which the model has not seen."""
        for place, receipt in list(self._unchanged.items()):
            journal = self._journals[self._sources[place].project.id]
            keys = {prompt.key for prompt in receipt.prompts}
            entries = journal.entries_in(receipt.journal_file) if keys else []
            if any(entry.key in keys and not journal.is_answered(entry) for entry in entries):
                del self._unchanged[place]
                self._load(place, None)

    @property
    def sessions(self) -> int:
        return len(self._read) + len(self._unchanged)

    @property
    def typed(self) -> int:
        """Count the prompts, those of the unchanged transcripts included."""
        return len(self.cue_results) + sum(len(receipt.prompts) for receipt in self._unchanged.values())

    def requests(self) -> list[tuple[Journal, Request]]:
        """Return the requests that the model or an agent would have to answer."""
        return [
            (j, request)
            for j in self.journals
            for request in by_agent.requests_for(j, self._keys, self._names)
        ]

    def print_requests(self) -> list[str]:
        """Return the requests' texts, and remember their messages for when the answers come."""
        requests = self.requests()
        for journal, request in requests:
            journal.note_request(request.id, [*request.said, *request.failures])
        if not self.dry_run:
            unread.note_asked(self.store, self._paths, [request.id for _, request in requests])
        return [request.text for _, request in requests]

    def run(self, use_model: bool) -> None:
        if use_model and not self.dry_run:
            self._load_unanswered()
            for read in self._read.values():
                self._journals[read.source.project.id].enqueue(read.recent, was_asked=True)
            for journal in self.journals:
                journal.failures.allow_sending(self._names)
                journal.save_failures()
            self.sent = by_model.send(self.store, self.journals)
        for journal in self.journals:
            journal.reload()
        with intake(self.store, self.dry_run) as batch:
            for _, read in sorted(self._read.items()):
                workspace = Workspace(self.store, read.source.project)
                journal = self._journals[workspace.project.id]
                self.cue_results += run_cues(batch, workspace, journal, read.recent)
            changed = {read.source.project.id for read in self._read.values()}
            for journal in (j for j in self.journals if j.workspace.project.id in changed):
                count_requests(batch, journal, self._keys)
            for journal in self.journals:
                propose_plain(batch, journal, self._names)
        self._proposals = batch.proposals
        self.taken = [(s, p and batch.proposals.get(p.id)) for s, p in self.sent.taken + batch.taken]
        self.taken += self._taken_earlier()
        if not self.dry_run:
            unread.note_read(self.store, self._paths, use_model)
        if self._receipts and self._read:
            self._receipts.save(self._new_receipts(batch))

    def _taken_earlier(self) -> list[Taken]:
        """Return the signals in the inbox that earlier scans found in the unchanged transcripts."""
        prompts = (prompt for receipt in self._unchanged.values() for prompt in receipt.prompts)
        marks = {mark for prompt in prompts for mark in prompt.marks}
        held = ((signal, proposal) for proposal in self._proposals.values() for signal in proposal.signals)
        return [(s, proposal) for s, proposal in held if s.is_quoted and not marks.isdisjoint(s.marks)]

    def _new_receipts(self, batch: Intake) -> list[tuple[sources.Source, Receipt]]:
        known = batch.spent.union(*(proposal.marks for proposal in batch.proposals.values()))
        found = [(item.prompt.key, signal) for item in self.cue_results for signal in item.signals]
        marks: dict[str, set[str]] = defaultdict(set)
        for key, signal in found + [(signal.message, signal) for signal, _ in batch.taken]:
            marks[key].update(known.intersection(signal.marks))
        return [
            (read.source, receipt_for(read.fingerprint, read.said, self._since, marks))
            for read in self._read.values()
        ]

    @property
    def offered(self) -> list[Proposal]:
        """Return the waiting proposals that the scanned prompts take part in, best first."""
        keys, ids = self._keys, {proposal.id for _, proposal in self.taken if proposal}
        return inbox.best_first(
            proposal
            for proposal in self._proposals.values()
            if not proposal.hold and (proposal.id in ids or any(s.message in keys for s in proposal.signals))
        )

    def explanation(self) -> list[dict[str, Any]]:
        """List, for each prompt, how the cues classified it and what became of its signals."""
        outcomes: dict[str, dict[str, str]] = {}
        earlier = ((signal, proposal) for proposal in self._proposals.values() for signal in proposal.signals)
        for signal, proposal in (*earlier, *self.taken):
            outcomes.setdefault(signal.message, {})[signal.rule] = outcome(proposal)
        return [
            {
                "text": item.prompt.message.text,
                "kind": item.reading.kind,
                "reason": item.reading.reason,
                "outcomes": [
                    {"rule": rule, "verdict": verdict}
                    for rule, verdict in outcomes.get(item.prompt.key, {}).items()
                ],
                "line": item.prompt.message.line,
                "session": item.prompt.message.session,
            }
            for item in self.cue_results
        ]
