"""Syncing the store with its remote: fetch, merge, push, and update local state with what arrived.

An emptied or rewritten remote never deletes anything here, and only `push_purged` forces a push.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pygit2 import Repository

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.core.locks import Lock
from ecc_git.kinds.skills import drift, links
from ecc_git.proposals import offers
from ecc_git.proposals.intake import intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.sessions.checkouts import roots_of
from ecc_git.sessions.project import normalise_remote
from ecc_git.store import objects, setup, teams
from ecc_git.store.index.reader import TEAM, Row
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.sync import cutover, epochs
from ecc_git.sync.leak import Leak, reports_secret
from ecc_git.sync.merge import SetAside, merge_commit
from ecc_git.sync.remote import INCOMING, Origin, PushRace, Remote, SyncState, Tip
from ecc_git.sync.replay import Replay
from ecc_git.sync.rewrite import scratch_repository, take_objects

_ATTEMPTS = 8

Confirm = Callable[[str], None]  # raises unless the person agrees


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
                cutover.finish_interrupted(self.store)
                self.drop_revived()
                _retry_push_races(attempt)
            except EccError as error:
                if self.result.received or self.result.set_aside:  # the merge stands though the push failed
                    error.details["set_aside"] = list(map(asdict, self.result.set_aside))
                    _process_arrivals(self.workspace, self.result.received)
                raise
            self.result.notices = _process_arrivals(self.workspace, self.result.received)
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
            self.push(tip.branch)

    def push_purged(self, leak: Leak) -> None:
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
        self.push(branch, f"--force-with-lease=refs/heads/{branch}:{theirs or ''}")

    def tip(self) -> Tip:
        if self.store.repo.head_is_detached:  # an unfinished rebase must not be pushed
            hint = f"Finish what git is doing there, or run `git -C {self.store.root} switch -`."
            raise EccError("detached-head", "The store's HEAD is detached.", hint)
        return self.remote.tip(preferred=cutover.own_branch(self.store).removeprefix("refs/heads/"))

    def pull(self, tip: Tip, may_push: bool) -> Tip:
        store, theirs = self.store, tip.commit
        if theirs:
            if not objects.contains(store.repo, store.head, theirs):
                theirs = self.fetch(tip.branch)
                if store.head and self.was_purged(theirs):
                    self.follow_purge(theirs, f"A secret was purged from {self.remote.shown}.")
            rewritten = self.lacks_last_synced(theirs)
            if rewritten:
                self.refuse_rewritten("no longer holds commits that it had: its history was rewritten")
            self.merge(theirs, deletions=not rewritten)
        elif self.remote.saved_state.commit:
            self.refuse_rewritten("is empty now")
        self.remote.save_state(tip.branch, SyncState(theirs, may_push or self.remote.state.may_push))
        return Tip(tip.branch, theirs)

    def push(self, branch: str, *options: str) -> None:
        head = self.store.head
        for path, line, message in self.store.index.problems():
            if reports_secret(message) and not path.startswith(TEAM):  # committed with `--no-verify`
                hint = "Nothing was pushed. `ecc-git purge` removes a real one from history."
                raise EccError("invalid", f"{path}:{line}: {message}", hint)
        self.remote.push(f"{head}:refs/heads/{branch}", "-q", *options)
        self.remote.save_state(branch, SyncState(head, True))
        self.result.pushed = True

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

    def drop_revived(self) -> None:
        """Erase pre-purge commits that a plain `git pull` or `git reset` has brought back."""
        head, last_synced = self.store.head, self.remote.state.commit
        if head and epochs.are_mixed(self.store.repo, [head, last_synced], since=last_synced):
            self.follow_purge(head, "This store holds both a purged history and the one from before.")

    def follow_purge(self, onto: str, reason: str) -> None:
        self.ask(
            f"{reason} Following the purge replays this machine's unpushed commits onto the new history,"
            " and erases the old one here."
        )
        store, leak = self.store, Leak()
        with cutover.exclusively(store, leak):
            tips, replay = cutover.tips(store), Replay(store, store.repo, onto, leak)
            # The last synced commit shows what was purged, even if no ref reaches it any more.
            carried = replay.carry(filter(None, [*tips.values(), self.remote.state.commit]))
            cutover.switch_history(store, leak, {ref: carried[target] for ref, target in tips.items()})
        self.count(replay)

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


def _process_arrivals(workspace: Workspace, received: list[str]) -> list[str]:
    """Bring local state in step with the received paths, and return notices for the user."""
    if received or workspace.index.of_kind("conflict"):
        _update_proposals(workspace)
    _link_new_skills(workspace, received)
    notices = links.repair(workspace.store) + _ledger_notices(workspace.store, received)
    return notices + (drift.notices(workspace) if received else [])


def conflict_notice(path: str) -> str:
    return f"Two machines changed {path}. Both texts are kept, and `ecc-git review` asks which to use."


def _ledger_notices(store: Store, received: list[str]) -> list[str]:
    """Name the first problem of each received study ledger.

    The merge accepts a ledger whose body breaks a rule, or one slip would undo a machine's progress.
    """
    notices = []
    for log, qa, _ in sorted(set(filter(None, map(store.kinds.unit_of, received)))):
        from ecc_git.study.checks import problems_of  # slow to import

        for path, line, message in problems_of(store.root, log, qa, {})[:1]:
            notices.append(f"{path}:{line}: {message}. `ecc-git study check` lists all that is wrong there.")
    return notices


def _update_proposals(workspace: Workspace) -> None:
    with intake(workspace.store) as batch:
        for name, proposal in list(batch.proposals.items()):
            proposal.signals = [signal for signal in proposal.signals if batch.spent.isdisjoint(signal.marks)]
            if not proposal.signals or proposal.kind == "conflict":
                del batch.proposals[name]  # decided on another machine, or made anew below
        questions: dict[tuple[str, str], list[Row]] = {}
        for row in sorted(workspace.index.of_kind("conflict")):
            questions.setdefault((row.scope, row.id.partition("-")[0]), []).append(row)
        for rows in questions.values():
            proposal = _conflict_proposal(workspace, rows)
            batch.proposals[proposal.id] = proposal


def _conflict_proposal(workspace: Workspace, rows: list[Row]) -> Proposal:
    """Propose the losing version of a conflict. Several rows are files of one unit, taken as a whole."""
    first, paths = rows[0], [row.path for row in rows]
    unit = workspace.store.kinds.unit_of(first.cue)
    texts: dict[str, str | None] = {row.cue: row.text for row in rows}
    texts |= {path: None for path in unit if path not in texts and workspace.index.at(path)}
    texts |= dict.fromkeys(paths)
    summary = f"Use the other version of {first.cue.rpartition('/')[0] if unit else first.cue}"
    reason = f"Another machine changed it {'too' if unit else 'in the same place'}, or removed it."
    proposal = offers.of_files(
        workspace, "conflict", texts, key=first.path, summary=summary, reason=reason, rejection_deletes=paths
    )
    proposal.question = "Apply takes this version; reject keeps things as they are."
    return proposal


def _link_new_skills(workspace: Workspace, received: list[str]) -> None:
    """Link received skills for the hosts. A project's skill waits until this machine has a checkout."""
    store, state = workspace.store, workspace.store.local("awaiting-links.json")
    saved = files.read_state(state)
    before, seen = saved.get("paths", []), saved.get("seen", [])
    loadable = [path for path in received if any(f"/{kind}s/" in path for kind in links.LOADED_BY_HOSTS)]
    waiting: list[str] = []
    for row in filter(None, map(store.index.at, dict.fromkeys(before + loadable))):
        if row.kind not in links.LOADED_BY_HOSTS or row.origin == "imported" or row.path in seen:
            continue
        roots = [workspace.project.root] if row.scope in workspace.scopes else roots_of(store.root, row.scope)
        for root in roots:
            links.link(store, row, root)
        (seen if roots or row.scope == GLOBAL else waiting).append(row.path)
    if before or loadable:
        files.write_state(state, {"paths": waiting, "seen": seen})
