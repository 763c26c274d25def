"""A proposal as one line of a list."""

from functools import cached_property
from typing import Any

from ecc_git.proposals.proposal import Proposal
from ecc_git.text.phrases import counted, one_line


class Item:
    def __init__(self, proposal: Proposal) -> None:
        self.proposal = proposal
        self.id = proposal.id
        self.text = one_line(proposal.rule)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Read only when it is shown, since the summary of an edit runs git."""
        return self.proposal.summary()

    @property
    def how_often(self) -> str:
        sessions = self.summary["sessions"]
        return f"said in {counted(sessions, 'session')}" if sessions else "suggested"

    @property
    def needs_rewording(self) -> bool:
        return bool(self.summary["needs_rewording"] and self.summary["editable"])

    def contradicts_anew(self, before: "Item") -> bool:
        """Whether a change has raised a question that the reviewer has not seen."""
        return self.proposal.needs_answer and self.proposal.question != before.proposal.question

    @property
    def cautions(self) -> list[tuple[str, str]]:
        """What to know before ticking it, each with its mark, the most important first."""
        unverified = self.proposal.origin == "agent"
        found = [
            ("?", self.proposal.question),
            ("~", "It may not stand alone, so it needs a rewording." if self.needs_rewording else ""),
            ("!", "Unverified: the quote was not found among your typed words." if unverified else ""),
        ]
        return [(mark, text) for mark, text in found if text]
