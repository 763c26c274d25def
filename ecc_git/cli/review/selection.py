"""What the reviewer has marked so far, and carrying that out."""

from ecc_git.cli.options import Result
from ecc_git.cli.review.item import Item
from ecc_git.core.errors import EccError
from ecc_git.proposals import decide, inbox
from ecc_git.proposals.amendment import Amendment
from ecc_git.store.workspace import Workspace

TICKED, KEEP_BOTH, REJECTED = "x", "+", "-"
_BEST = 10
_FEW_MORE = 2  # so few are not worth a second page


class Selection:
    def __init__(self, workspace: Workspace) -> None:
        self.store = workspace.store
        self.marks: dict[str, str] = {}
        self.items = self._waiting()
        scopes = workspace.scopes
        own = [name for name, item in self.items.items() if item.proposal.home.id in scopes]
        best = own if len(own) <= _BEST + _FEW_MORE else own[:_BEST]
        # The order is fixed here, so that no line moves while the person works.
        self._pages = [best, own[len(best) :] + [name for name in self.items if name not in own]]

    def _waiting(self) -> dict[str, Item]:
        return {proposal.id: Item(proposal) for proposal in inbox.waiting(self.store)}

    @property
    def best(self) -> list[Item]:
        """The best proposals that were made in this project or outside any project."""
        return [self.items[name] for name in self._pages[0] if name in self.items]

    @property
    def rest(self) -> list[Item]:
        return [self.items[name] for name in self._pages[1] if name in self.items]

    def marked(self, *marks: str) -> list[str]:
        return [item.id for item in self.best + self.rest if self.marks.get(item.id) in marks]

    def is_ticked(self, name: str) -> bool:
        return self.marks.get(name) in (TICKED, KEEP_BOTH)

    def tick(self, item: Item, mark: str = TICKED) -> list[str]:
        """Returns the rivals that were unticked. If either side is to keep both, both stay ticked."""
        rivals = [name for name in item.proposal.rivals if self.is_ticked(name)]
        if mark == KEEP_BOTH or any(self.marks[name] == KEEP_BOTH for name in rivals):
            self.marks |= dict.fromkeys([item.id, *rivals], KEEP_BOTH)
            return []
        for name in rivals:
            del self.marks[name]
        self.marks[item.id] = mark
        return rivals

    def tick_all(self, items: list[Item]) -> int:
        """Returns how many were passed over because they need an answer or a rewording."""
        unmarked = [item for item in items if item.id not in self.marks]
        clear = [item for item in unmarked if not (item.proposal.needs_answer or item.needs_rewording)]
        for item in clear:
            self.tick(item)
        return len(unmarked) - len(clear)

    def amend(self, item: Item, amendment: Amendment) -> str:
        """Save a change at once, since it decides the target and the question. Returns news of it, if any."""
        decide.amend(self.store, item.id, amendment)
        self.items = self._waiting()
        if not (amended := self.items.get(item.id)):
            return "With that change it no longer awaits review: it may repeat a known lesson."
        if amended.contradicts_anew(item) and self.is_ticked(item.id):
            del self.marks[item.id]
            return "That change raises a question, so it is no longer ticked."
        return ""

    def carry_out(self) -> Result:
        result: Result = {"applied": [], "skipped": [], "rejected": []}
        # Rejections go first, because applying a proposal takes its rivals out of the inbox.
        waiting = inbox.load(self.store)
        if rejected := [name for name in self.marked(REJECTED) if name in waiting]:
            try:
                result["rejected"] = decide.reject(self.store, rejected)
            except EccError as error:
                result["skipped"] += [{"id": name, "reason": error.message} for name in rejected]
        for mark in (TICKED, KEEP_BOTH):  # an approval keeps both for all its proposals, or for none
            if names := self.marked(mark):
                approval = decide.Approval(named=True, keep_both=mark == KEEP_BOTH, raise_refusal=False)
                done = decide.apply_each(self.store, names, approval)
                result["applied"] += done["applied"]
                result["skipped"] += done["skipped"]
        return result
