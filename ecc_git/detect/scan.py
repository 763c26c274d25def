"""Reading transcripts on request: by the model if it is on, and otherwise by the cues and the count."""

from pathlib import Path
from typing import Any

from ecc_git.detect import sources, unread
from ecc_git.detect.fingerprints import Prompt, prompts_in
from ecc_git.detect.journal import Journal
from ecc_git.detect.offline import CueResult, count_requests, run_cues
from ecc_git.detect.reading import by_agent, by_model
from ecc_git.detect.reading.request import Request
from ecc_git.hosts.transcripts import NotATranscript, read_events, why_unreadable
from ecc_git.proposals import inbox
from ecc_git.proposals.intake import Taken, intake, outcome
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace


class Scan:
    """One run of `propose`. Creating it reads the transcripts; nothing is sent or proposed until `run`."""

    def __init__(
        self, workspace: Workspace, chosen: sources.Chosen, since: float | None, dry_run: bool = False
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
        self._sessions: list[tuple[Workspace, Journal, list[Prompt]]] = []
        self._journals: dict[str, Journal] = {}
        self._keys: set[str] = set()  # of the messages that were read
        if not dry_run:
            self.store.create()
        for source in self.store.progress(chosen.sources, "Reading sessions"):
            self._read(source, since)
        # The current project goes first, in case the daily cap of calls is reached.
        self.journals = sorted(
            self._journals.values(), key=lambda journal: journal.workspace.project.id != workspace.project.id
        )

    def _read(self, source: sources.Source, since: float | None) -> None:
        try:
            said = prompts_in(read_events(source.transcript.path), source.transcript.host)
        except (OSError, NotATranscript) as error:
            self.skipped.append({"source": str(source.transcript.path), "reason": why_unreadable(error)})
            return
        workspace = Workspace(self.store, source.project)
        journal = self._journals.setdefault(source.project.id, Journal(workspace, self.dry_run))
        journal.record(said, since)
        recent = [prompt for prompt in said if prompt.is_since(since)]
        self._keys.update(prompt.key for prompt in recent)
        self._sessions.append((workspace, journal, recent))

    @property
    def sessions(self) -> int:
        return len(self._sessions)

    def requests(self) -> list[tuple[Journal, Request]]:
        """Return the requests that the model or an agent would have to answer."""
        return [(j, request) for j in self.journals for request in by_agent.requests_for(j, self._keys)]

    def print_requests(self) -> list[str]:
        """Return the requests' texts, and remember their messages for when the answers come."""
        requests = self.requests()
        for journal, request in requests:
            journal.note_request(request.id, request.said)
        return [request.text for _, request in requests]

    def run(self, use_model: bool) -> None:
        if use_model and not self.dry_run:
            for _, journal, said in self._sessions:
                journal.enqueue(said, was_asked=True)
            self.sent = by_model.send(self.store, self.journals)
        for journal in self.journals:
            journal.reload()
        with intake(self.store, self.dry_run) as batch:
            for workspace, journal, said in self._sessions:
                self.cue_results += run_cues(batch, workspace, journal, said)
            for journal in self.journals:
                count_requests(batch, journal, self._keys)
        self._proposals = batch.proposals
        self.taken = [(s, p and batch.proposals.get(p.id)) for s, p in self.sent.taken + batch.taken]
        if not self.dry_run:
            unread.note_read(self.store, self._paths, use_model)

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
