"""Moving a store onto a purged history: one that another machine pushed, or one that plain git has undone."""

from collections.abc import Callable

from pygit2 import Repository

from ecc_git.store import objects
from ecc_git.store.store import Store
from ecc_git.sync import checkout, cutover, epochs, unpushed_purge
from ecc_git.sync.leak import Leak
from ecc_git.sync.replay import Replay

Confirm = Callable[[str], None]  # raises unless the person agrees


def drop_revived(store: Store, last_synced: str | None, confirm: Confirm) -> Replay | None:
    """Erase the pre-purge commits that a plain pull, rebase or reset has brought back, if there are any."""
    repo, head = store.repo, store.head
    if not head:
        return None
    purged = epochs.unpushed_purge(repo)
    if purged and _undoes(repo, head, purged):
        reason = "A reset or a rebase has undone a purge that was not pushed yet."
        return follow_purge(store, purged, last_synced, reason, confirm, keep_epoch=True)
    if epochs.are_mixed(repo, [head, last_synced], since=last_synced):
        reason = "This store holds both a purged history and the one from before."
        return follow_purge(store, head, last_synced, reason, confirm, keep_epoch=bool(purged))
    return None


def _undoes(repo: Repository, head: str, purged: str) -> bool:
    if objects.contains(repo, head, purged):
        return False
    lost_epoch = epochs.follows(epochs.at(repo, purged), epochs.at(repo, head))
    return lost_epoch or epochs.are_mixed(repo, [head, purged])


def follow_purge(
    store: Store,
    onto: str,
    last_synced: str | None,
    reason: str,
    confirm: Confirm,
    *,
    keep_epoch: bool = False,
) -> Replay:
    """Replay every ref onto the purged history that ends at `onto`, and erase the old history.

    `keep_epoch` is for a purge of this machine, whose epoch no merge with the remote would bring back.
    """
    checkout.refuse_shallow(store)
    confirm(
        f"{reason} Following the purge replays this machine's unpushed commits onto the new history,"
        " and erases the old one here."
    )
    leak = Leak()
    with cutover.exclusively(store, leak):
        tips, replay = cutover.tips(store), Replay(store, store.repo, onto, leak)
        # The last synced commit shows what was purged, even if no ref reaches it any more.
        carried = replay.carry(filter(None, [*tips.values(), last_synced]))
        targets, branch = {ref: carried[tip] for ref, tip in tips.items()}, cutover.own_branch(store)
        if keep_epoch:
            lineage = epochs.at(store.repo, epochs.unpushed_purge(store.repo))
            if epochs.follows(lineage, epochs.at(store.repo, targets[branch])):
                targets[branch] = epochs.commit_lineage(store.repo, targets[branch], lineage)
            targets[unpushed_purge.REF] = targets[branch]
        cutover.switch_history(store, leak, targets)
    return replay
