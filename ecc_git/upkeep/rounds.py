"""The state that the bookkeeping steps share during one round, which ends in at most one commit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ecc_git.detect.sessions import Session
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Signal
from ecc_git.sessions import observations
from ecc_git.sessions.project import NO_PROJECT, Project
from ecc_git.store import uncommitted
from ecc_git.store.messages import SESSION
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace

Write = Callable[[Transaction], None]


@dataclass
class Round:
    store: Store
    model_deadline: float  # on the monotonic clock
    notices: list[str] = field(default_factory=list)
    also: Sequence[Project] = ()
    session: Session | None = None  # the session that has ended, if any
    said: list[Signal] = field(default_factory=list)
    afterwards: list[Callable[[], None]] = field(default_factory=list)  # run once the commit stands

    @cached_property
    def workspaces(self) -> list[Workspace]:
        projects = known_projects(self.store) | {project.id: project for project in self.also}
        return [Workspace(self.store, project) for project in projects.values()]

    def may_change(self, path: str) -> bool:
        """Return whether a file is free of uncommitted edits. If not, add a notice; a later round retries."""
        if path in self._edited:
            self.notices.append(f"{path} has an uncommitted edit, so it was left alone. See `ecc-git save`.")
        return path not in self._edited

    def offer(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Add the proposals that the inbox lacks, and return those of `proposals` that now await review."""
        if not (found := {proposal.id: proposal for proposal in proposals}):
            return []
        with intake(self.store) as batch:
            for name, proposal in found.items():
                if name not in batch.proposals:  # the reviewer may have reworded a waiting proposal
                    batch.offer(proposal)
        return [p for name, p in batch.proposals.items() if name in found and not p.hold]

    def commit(self, writes: Sequence[Write], subject: str, session: str = "") -> str | None:
        """Commit the writes, if there are any, and then run what was left for `afterwards`."""
        commit = None
        if writes:
            self.store.check_settings()
            with self.store.transaction() as transaction:
                for write in writes:
                    write(transaction)
                commit = transaction.commit(subject, [(SESSION, session)])
        for finish in self.afterwards:
            finish()
        return commit

    @cached_property
    def _edited(self) -> set[str]:
        return set(uncommitted.start_listing(self.store)())


# A step reads, asks and proposes while the store is unlocked, and yields what it has to write.
Step = Callable[[Round], Iterable[Write]]


def known_projects(store: Store) -> dict[str, Project]:
    stored = [Project(row.scope, row.text) for row in store.index.of_kind("project")]
    return {project.id: project for project in (NO_PROJECT, *stored, *observations.projects(store.root))}
