"""Having a model, or the agent in the session, word playbooks and the skills made of repeated tasks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import scope_folder
from ecc_git.insights.distill import evidence
from ecc_git.insights.distill.evidence import Evidence
from ecc_git.insights.distill.playbooks import LEAST_STEPS, Playbooks
from ecc_git.model import verdicts
from ecc_git.model.call import ModelUnavailable
from ecc_git.model.verdicts import NOT_WORTH, UNUSABLE
from ecc_git.model.wording import WordingRequest, data_line
from ecc_git.proposals import inbox, worded
from ecc_git.proposals.intake import intake, spent_marks
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.worded import Skipped, Worded
from ecc_git.suggest import procedures
from ecc_git.suggest.habits import MOST_WAITING
from ecc_git.text.digest import digest

REQUEST = "distill"
_MOST_KNOWN = 100


class Subject(NamedTuple):
    """Something that is ready to be worded."""

    id: str
    name: str
    marks: list[str]  # a decision on any of these holds for it, whatever it is named
    tasks: Callable[[], list[Evidence]]
    propose: Callable[[Worded], Proposal]


class Wording:
    def __init__(self, playbooks: Playbooks, dry_run: bool = False) -> None:
        self.playbooks, self.workspace, self.dry_run = playbooks, playbooks.workspace, dry_run
        self.store = self.workspace.store
        self.proposed: list[Proposal] = []
        self.skipped: list[Skipped] = []
        self.notices: list[str] = []

    def requests(self) -> list[WordingRequest]:
        """Return the request for an agent, which also holds what the model gave no usable answer for."""
        return [self._request(subjects)] if (subjects := self._to_word([NOT_WORTH])) else []

    def ask_model(self, deadline: float | None = None) -> None:
        """Make one call. The background pass, which has a `deadline`, retries a failed call the next day."""
        if not (subjects := self._to_word([NOT_WORTH, UNUSABLE])):
            return
        failed_today = digest(REQUEST, self.workspace.project.id, clock.stamp()[:10])
        if deadline and failed_today in self.playbooks.verdicts:
            return
        try:
            answer = self._request(subjects).ask(self.store, deadline)
        except ModelUnavailable as error:
            self.notices.append(f"{error.message} No playbook or skill was worded. {error.hint}")
            verdicts.remember(self.store, {} if error.code == "model-late" else {failed_today: UNUSABLE})
            return
        # An item that the answer settles is marked again below. The others are not paid for a second time.
        verdicts.remember(self.store, {subject.id: UNUSABLE for subject in subjects})
        self.take(answer)
        answered = {item["id"] for item in answer["procedures"]}
        for subject in (one for one in subjects if one.id not in answered):
            self.skipped.append(Skipped(subject.id, f"The model left out “{subject.name}”."))

    def take(self, answer: JsonObject) -> None:
        subjects = {subject.id: subject for subject in self._undecided()}
        for item in {item["id"]: item for item in answer["procedures"]}.values():
            if not (subject := subjects.get(item["id"])):
                reason = "Nothing with this id awaits wording. Ask for the request again."
                self.skipped.append(worded.unknown(item["id"], reason))
            elif reason := worded.skip_reason(item):
                self.skipped.append(Skipped(subject.id, f"“{subject.name}” is not worth keeping. {reason}"))
                self._settle(subject, None)
            else:
                self._take_steps(subject, worded.checked(item, {one.id: one.text for one in subject.tasks()}))

    def _take_steps(self, subject: Subject, wording: Worded) -> None:
        if len(wording.steps) >= LEAST_STEPS:
            self._settle(subject, subject.propose(wording))
        else:
            reason = f"Fewer than {LEAST_STEPS} steps for “{subject.name}” trace to its tasks."
            self.skipped.append(Skipped(subject.id, reason))

    def _settle(self, subject: Subject, proposal: Proposal | None) -> None:
        """Put the proposal in the place of the one that only quoted. Without a proposal, withdraw that."""
        with intake(self.store, self.dry_run) as batch:
            for old in [p for p in batch.proposals.values() if not set(subject.marks).isdisjoint(p.marks)]:
                del batch.proposals[old.id]
            if proposal and batch.offer(proposal):
                self.proposed.append(proposal)
        # A worded proposal is its own record of the call. Once it has expired, it may be worded again.
        self.playbooks.verdicts[subject.id] = verdict = "" if proposal else NOT_WORTH
        if not self.dry_run:
            verdicts.remember(self.store, {subject.id: verdict})

    def _to_word(self, settled: Sequence[str]) -> list[Subject]:
        """Return the subjects with none of the `settled` verdicts, as far as the inbox has room for them."""
        subjects = [one for one in self._undecided() if self.playbooks.verdicts.get(one.id) not in settled]
        waiting = inbox.load(self.store).values() if subjects else ()
        is_worded = {m: bool(p.whole_files and p.whole_files.worded) for p in waiting for m in p.marks}
        subjects = [one for one in subjects if not any(map(is_worded.get, one.marks))]
        quoted = [one for one in subjects if not is_worded.keys().isdisjoint(one.marks)]
        room = max(0, MOST_WAITING - sum(bool(proposal.mined) for proposal in waiting))
        new = islice((one for one in subjects if one not in quoted), room)
        return [*quoted, *new][:MOST_WAITING]

    def _undecided(self) -> Iterator[Subject]:
        subjects = list(self._subjects())
        taken = spent_marks(self.store) if subjects else set()
        for subject in subjects:
            if taken.isdisjoint(subject.marks):
                taken.update(subject.marks)
                yield subject

    def _subjects(self) -> Iterator[Subject]:
        in_playbooks: set[str] = set()
        for ready in self.playbooks.ready():
            in_playbooks.update(run.id for run in ready.runs)
            tasks = partial(evidence.of_runs, self.workspace, ready.runs)
            yield Subject(ready.id, ready.title, ready.marks, tasks, partial(self.playbooks.propose, ready))
        for one in procedures.repeated(self.workspace):
            is_in_playbook = in_playbooks.issuperset(task["id"] for task in one.tasks)
            if not (is_in_playbook or procedures.has_playbook(self.workspace, one)):
                tasks = partial(evidence.of_tasks, one.tasks)
                propose = partial(procedures.propose, self.workspace, one)
                yield Subject(one.id, one.tasks[0]["goal"], [one.mark], tasks, propose)

    def _request(self, subjects: Sequence[Subject]) -> WordingRequest:
        lines = [data_line(id=one.id, tasks=list(map(_described, one.tasks()))) for one in subjects]
        waiting = (p.whole_files for p in inbox.load(self.store).values() if p.kind == "playbook")
        folder = scope_folder(self.workspace.project.id)
        paths = [
            one.record_path for one in waiting if one and one.worded and one.record_path.startswith(folder)
        ]
        known = sorted(PurePosixPath(path).stem for path in paths)
        known += [row.id for row in self.playbooks.insights.playbooks[:_MOST_KNOWN]]
        return WordingRequest(REQUEST, "\n".join([*lines, data_line(known=known)] if known else lines))


def _described(task: Evidence) -> JsonObject:
    return {key: value for key, value in task._asdict().items() if value}
