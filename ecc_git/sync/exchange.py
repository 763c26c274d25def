"""Syncing the store with its remote: fetch, merge, push, and update local state with what arrived.

An emptied or rewritten remote never deletes anything here, and only `push_purged` forces a push.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pygit2 import Repository

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.sessions.project import normalise_remote
from ecc_git.store import objects, setup, teams
from ecc_git.store.workspace import Workspace
from ecc_git.sync import checkout, cutover, epochs, revival, unsent
from ecc_git.sync.arrivals import conflict_notice, process_arrivals
from ecc_git.sync.leak import Leak
from ecc_git.sync.merge import SetAside, merge_commit
from ecc_git.sync.remote import INCOMING, Origin, PushRace, Remote, SyncState, Tip
from ecc_git.sync.replay import Replay
from ecc_git.sync.revival import Confirm
from ecc_git.sync.rewrite import scratch_repository, take_objects
from ecc_git.text.secrets import ALLOW_MARKER

_ATTEMPTS = 8
_CLEAN_UP = (
    "Nothing was pushed. `ecc-git purge --unpushed --push` takes it out of the history and pushes the rest."
    f" If it is harmless and in a file, put {ALLOW_MARKER} on its line there and save."
)


@dataclass
class Synced:
    remote: str | None
    received: list[str] = field(default_factory=list)  # paths
    pushed: bool = False
    conflicts: list[str] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    replayed: int = 0  # commits carried over a purge
    redacted: list[str] = field(default_factory=list)  # files of those commits that held a secret
    notices: list[str] = field(default_factory=list)


def sync(workspace: Workspace, url: str, confirm: Confirm, *, rejoin: bool = False) -> Synced:
    workspace.store.create()
    exchange = _Exchange(workspace, url, confirm, rejoin)
    return exchange.run(exchange.sync)


def clone(workspace: Workspace, url: str, confirm: Confirm) -> Synced:
    """Set this machine's store up from a remote, or merge the remote into it. Nothing is pushed."""
    store, exchange = workspace.store, _Exchange(workspace, url, confirm)
    folder = next(folder for folder in (store.root, *store.root.parents) if folder.is_dir())
    if Remote(folder, url).tip().commit and not store.head:
        setup.create_empty(store)
    else:
        store.create()
    return exchange.run(lambda: exchange.pull(exchange.tip(), may_push=not store.head))


def push_purged(workspace: Workspace, url: str, confirm: Confirm, leak: Leak) -> Synced:
    """Replace the remote's history with the purged history, unless the remote already has every purge."""
    exchange = _Exchange(workspace, url, confirm)
    return exchange.run(lambda: exchange.push_purged(leak))


class _Exchange:
    """One sync with one remote, from taking the lock to reporting the result."""

    def __init__(self, workspace: Workspace, url: str, confirm: Confirm, rejoin: bool = False) -> None:
        self.workspace = workspace
        self.store = workspace.store
        self.remote = Origin(self.store, url)
        self.confirm = confirm
        self.rejoin = rejoin
        self.result = Synced(self.remote.shown)
        self.answered: set[str] = set()
        for team in teams.all_teams(self.store).values():
            if normalise_remote(team.url) == normalise_remote(url):
                shown = self.remote.shown
                message = f"{shown} belongs to the team {team.name}, who would get your quotes and notes."
                hint = "Offer records with `ecc-git share`. If it is not a team's, run `ecc-git team remove`."
                raise EccError("bad-url", message, hint)

    def run(self, attempt: Callable[[], object]) -> Synced:
        with Lock(self.store.local("sync.lock")):
            try:
                checkout.require_own_branch(self.store)
                cutover.finish_interrupted(self.store)
                if replay := revival.drop_revived(self.store, self.remote.state.commit, self.ask):
                    self.count(replay)
                _retry_push_races(attempt)
            except EccError as error:
                if self.result.received or self.result.set_aside:  # the merge stands though the push failed
                    error.details["set_aside"] = list(map(asdict, self.result.set_aside))
                    process_arrivals(self.workspace, self.result.received)
                raise
            self.result.notices += process_arrivals(self.workspace, self.result.received)
        if not self.result.conflicts:  # another machine's merge may have recorded some
            rows = self.store.index.of_kind("conflict")
            paths = {row.cue for row in rows if row.path in self.result.received}
            self.result.notices += map(conflict_notice, sorted(paths))
        return self.result

    def sync(self) -> None:
        tip = self.tip()
        asks = tip.commit != self.store.head and not self.remote.state.may_push
        if asks:  # before the merge, since joining the wrong repository is hard to undo
            self.ask(self.first_push_question())
        tip = self.pull(tip, may_push=asks)
        if tip.commit != self.store.head:
            self.push(tip.branch, self.checked_head(self.store.repo, tip.commit))

    def push_purged(self, leak: Leak) -> None:
        checkout.refuse_shallow(self.store)
        branch, theirs = self.tip()
        with scratch_repository(self.store) as folder:
            source, theirs = self.fetch_aside(folder, branch) if theirs else (self.store.repo, None)
            ours, found = epochs.of_store(self.store), epochs.at(source, theirs)
            if epochs.follows(found, ours):
                message = f"{self.remote.shown} has a purge that this store lacks."
                raise EccError("newer-epoch", message, "Run `ecc-git sync` first.")
            if not self.is_older(source, theirs):
                return
            first = "" if self.remote.state.may_push else f" {self.first_push_question()}"
            self.ask(
                f"This replaces {branch} of {self.remote.shown} with the purged history."
                f" What other machines have pushed there is taken in first.{first}"
            )
            if theirs:
                replay = Replay(self.store, source, str(self.store.head), leak)
                self.merge(replay.carry([theirs])[theirs])
                self.count(replay)
            head = self.checked_head(source, theirs)
        tracked = git.ask(self.store.root, "rev-parse", "-q", "--verify", f"refs/remotes/origin/{branch}")
        self.push(branch, head, f"--force-with-lease=refs/heads/{branch}:{theirs or ''}")
        if tracked and not objects.contains(self.store.repo, head, tracked):
            self.erase_fetched()

    def erase_fetched(self) -> None:
        """Erase the old history that a plain `git fetch` or `git pull` has downloaded since the purge."""
        try:
            with cutover.exclusively(self.store, Leak()):
                cutover.erase(self.store, Leak())
        except EccError as error:  # the push stands
            notice = (
                "Git has fetched the old history again, and it is still here. Purge the secret once more."
            )
            self.result.notices.append(f"{error.message} {notice}")

    def tip(self) -> Tip:
        return self.remote.tip(preferred=checkout.require_own_branch(self.store))

    def pull(self, tip: Tip, may_push: bool) -> Tip:
        store, theirs = self.store, tip.commit
        if theirs:
            if not objects.contains(store.repo, store.head, theirs):
                theirs = self.fetch(tip.branch)
                if store.head and store.repo.is_shallow and not store.repo.merge_base(store.head, theirs):
                    checkout.refuse_shallow(store)
                if store.head and self.was_purged(theirs):
                    reason = f"A secret was purged from {self.remote.shown}."
                    self.count(
                        revival.follow_purge(store, theirs, self.remote.state.commit, reason, self.ask)
                    )
            rewritten = self.lacks_last_synced(theirs)
            if rewritten:
                self.refuse_rewritten("no longer holds commits that it had: its history was rewritten")
            self.merge(theirs, deletions=not rewritten)
        elif self.remote.saved_state.commit:
            self.refuse_rewritten("is empty now")
        else:
            checkout.refuse_shallow(store)
        self.save_state(tip.branch, SyncState(theirs, may_push or self.remote.state.may_push))
        return Tip(tip.branch, theirs)

    def checked_head(self, source: Repository, theirs: str | None) -> str:
        """Return the commit to push, once all that the remote lacks is scanned. `source` holds `theirs`."""
        head = str(self.store.repo.branches.local[checkout.require_own_branch(self.store)].target)
        unsent.refuse_secrets(source, head, theirs, _CLEAN_UP)
        return head

    def push(self, branch: str, head: str, *options: str) -> None:
        self.remote.push(f"{head}:refs/heads/{branch}", "-q", *options)
        self.save_state(branch, SyncState(head, True))
        self.result.pushed = True

    def save_state(self, branch: str, state: SyncState) -> None:
        self.remote.save_state(branch, state)
        checkout.remember_own_branch(self.store, checkout.require_own_branch(self.store))
        epochs.note_remote_has(self.store, state.commit)

    def merge(self, theirs: str, deletions: bool = True) -> None:
        merged = merge_commit(self.store, theirs, deletions=deletions)
        self.result.received = list(dict.fromkeys(self.result.received + merged.received))
        self.result.conflicts += merged.conflicts
        self.result.set_aside += merged.set_aside

    def fetch(self, branch: str) -> str:
        """Fetch a branch, refusing a history that lacks this store's purges. `rejoin` admits other purges."""
        if not epochs.of_store(self.store):
            theirs = self.remote.fetch(branch)
            self.remote.check_store(objects.commit_at(self.store.repo, theirs).tree)
            return theirs
        with scratch_repository(self.store) as folder:
            source, theirs = self.fetch_aside(folder, branch)
            if self.is_older(source, theirs):
                message = f"This store was purged, and {self.remote.shown} has the history from before."
                hint = "`ecc-git purge --push` takes in what is new there, and replaces it."
                raise EccError("older-epoch", message, hint)
            take_objects(self.store, folder, [theirs])
        git.run(self.store.root, "update-ref", INCOMING, theirs)
        return theirs

    def fetch_aside(self, folder: Path, branch: str) -> tuple[Repository, str]:
        """Fetch into a scratch repository, because the history may hold a secret that was purged here."""
        theirs, repo = Remote(folder, self.remote.url).fetch(branch), Repository(folder)
        self.remote.check_store(objects.commit_at(repo, theirs).tree)
        return repo, theirs

    def is_older(self, source: Repository, theirs: str | None) -> bool:
        """Return whether the history holds what this store purged. Refuse one that was purged separately."""
        ours, found = epochs.of_store(self.store), epochs.at(source, theirs)
        if found == ours:
            return epochs.are_mixed(source, [theirs], since=self.store.head)
        if not (epochs.follows(ours, found) or epochs.follows(found, ours) or self.rejoin):
            message = f"This store and {self.remote.shown} were each purged on their own."
            hint = (
                "`ecc-git sync --rejoin` moves this machine's records onto the remote's history. That brings"
                " back what was purged only here, so then run `ecc-git purge --push` with it again."
            )
            raise EccError("rival-purges", message, hint)
        return epochs.follows(ours, found)

    def was_purged(self, theirs: str) -> bool:
        """Return whether the remote has a purge that this store must follow.

        The epochs can be equal, if this store took in an old history that plain git had pushed back.
        """
        repo = self.store.repo
        if epochs.at(repo, theirs) != epochs.of_store(self.store):
            return True
        return self.lacks_last_synced(theirs) and epochs.are_mixed(repo, [self.store.head, theirs])

    def lacks_last_synced(self, theirs: str) -> bool:
        last_synced = self.remote.state.commit
        return last_synced is not None and not objects.contains(self.store.repo, theirs, last_synced)

    def count(self, replay: Replay) -> None:
        self.result.replayed += replay.count
        self.result.redacted = sorted({*self.result.redacted, *replay.redacted})

    def refuse_rewritten(self, what: str) -> None:
        if not self.rejoin:
            hint = "Nothing was deleted here. If it is the right remote, `ecc-git sync --rejoin` refills it."
            raise EccError("remote-rewritten", f"{self.remote.shown} {what}.", hint)

    def ask(self, question: str) -> None:
        if question not in self.answered:
            self.confirm(question)
            self.answered.add(question)

    def first_push_question(self) -> str:
        names = ", ".join(sorted(row.text for row in self.store.index.of_kind("project"))) or "none yet"
        return (
            f"This is the first push to {self.remote.shown}. It sends the global knowledge"
            f" and that of these projects: {names}."
            " Your quoted words and daily notes travel with them, and so does their history."
            " Keep that remote private."
        )


def _retry_push_races(attempt: Callable[[], object]) -> object:
    """Run `attempt`, and start it again whenever another machine pushes first."""
    for _ in range(_ATTEMPTS - 1):
        with suppress(PushRace):
            return attempt()
    return attempt()
