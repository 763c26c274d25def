"""A proposal as the review shows it, and the fields of it that the reviewer can change."""

from functools import cached_property
from typing import Any, NamedTuple

from ecc_git.cli.lessons.decide import DESTINATIONS
from ecc_git.core.errors import EccError
from ecc_git.proposals.amendment import Amendment
from ecc_git.proposals.proposal import Proposal
from ecc_git.records.guard import MODES
from ecc_git.text.phrases import counted, one_line


class Item:
    def __init__(self, proposal: Proposal) -> None:
        self.proposal = proposal
        self.id = proposal.id
        self.text = one_line(proposal.rule)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Return the proposal's JSON form. It is computed on demand, because for an edit that runs git."""
        return self.proposal.summary()

    @property
    def how_often(self) -> str:
        sessions = self.summary["sessions"]
        return f"said in {counted(sessions, 'session')}" if sessions else "suggested"

    @property
    def needs_rewording(self) -> bool:
        return bool(self.summary["needs_rewording"] and self.summary["editable"])

    def contradicts_anew(self, before: "Item") -> bool:
        """Return whether an amendment has raised a question that the reviewer has not seen yet."""
        return self.proposal.needs_answer and self.proposal.question != before.proposal.question

    @property
    def cautions(self) -> list[tuple[str, str]]:
        """Return the warnings about the proposal as (symbol, text), most important first."""
        unverified = self.proposal.origin == "agent"
        found = [
            ("?", self.proposal.question),
            ("~", "This may not make sense alone, so it needs a rewording." if self.needs_rewording else ""),
            ("!", "Unverified: the quote was not found among your typed words." if unverified else ""),
        ]
        return [(mark, text) for mark, text in found if text]


class Field(NamedTuple):
    key: str  # the name of the Amendment field that it sets
    label: str
    value: str
    hint: str = ""
    choices: tuple[str, ...] = ()
    may_be_empty: bool = False

    def amendment(self, answer: str) -> Amendment | None:
        """Return the amendment that sets this field to the answer, or None if nothing would change."""
        if answer.strip() == self.value or not (answer.strip() or self.may_be_empty):
            return None
        changes: dict[str, Any] = {self.key: answer.strip()}
        return Amendment(**changes)


def text_field(item: Item) -> Field:
    if not item.summary["editable"]:
        hint = "Apply it, then edit the file in the store and `ecc-git save`."
        raise EccError("not-editable", "This proposal is a whole file, and cannot be changed here.", hint)
    return Field("rule", "Text", item.text, "Write one sentence that stands alone.")


def editable_fields(item: Item) -> list[Field]:
    proposal, summary = item.proposal, item.summary
    found = [text_field(item)]
    if summary.get("file"):
        hint = "Give the text in the file that the lesson replaces, if any."
        found += [
            Field("section", "Section", summary["section"], "Name the heading to put the lesson under."),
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
    return [*found, Field("to", "Move to", "", f"Give {DESTINATIONS}.")]
