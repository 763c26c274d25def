"""The parts of a proposal that the reviewer can change."""

from typing import Any, NamedTuple

from ecc_git.cli.review.item import Item
from ecc_git.core.errors import EccError
from ecc_git.proposals.amendment import Amendment
from ecc_git.records.guard import MODES

_TARGETS = "instinct, fact, project-file, a skill's name, or new-skill:NAME"


class Field(NamedTuple):
    key: str  # of an Amendment
    label: str
    value: str
    hint: str = ""
    choices: tuple[str, ...] = ()
    may_be_empty: bool = False

    def amendment(self, answer: str) -> Amendment | None:
        """None if the answer changes nothing."""
        if answer.strip() == self.value or not (answer.strip() or self.may_be_empty):
            return None
        changes: dict[str, Any] = {self.key: answer.strip()}
        return Amendment(**changes)


def wording(item: Item) -> Field:
    if not item.summary["editable"]:
        hint = "Apply it, then edit the file in the store and `ecc-git save`."
        raise EccError("not-editable", "This proposal is a whole file, and cannot be changed here.", hint)
    return Field("rule", "Text", item.text, "Write one sentence that stands alone.")


def changeable(item: Item) -> list[Field]:
    proposal, summary = item.proposal, item.summary
    found = [wording(item)]
    if summary.get("file"):
        hint = "Give the text of the file that it takes the place of, if any."
        found += [
            Field("section", "Section", summary["section"], "Name the heading that it goes under."),
            Field("replaces", "Replaces", summary["replaces"] or "", hint, may_be_empty=True),
        ]
    elif proposal.kind != "fact":
        hint = "Say when it applies. With no trigger it always applies."
        found += [
            Field("trigger", "Trigger", proposal.trigger, hint, may_be_empty=True),
            Field("domain", "Domain", proposal.domain, "Name its area, such as testing or git."),
        ]
    if not summary.get("file"):
        found.append(Field("scope", "Scope", summary["scope"], choices=("project", "global")))
    if proposal.guard:
        found.append(Field("guard", "Guard", proposal.guard["mode"], choices=(*MODES, "none")))
    return [*found, Field("to", "Move to", "", f"Give {_TARGETS}.")]
