"""A signal: one thing that was said or observed, and the lesson that was drawn from it."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

SignalKind = Literal["rule", "pattern", "correction", "approval"]
Origin = Literal["user", "observed", "imported", "team", "agent"]
LinkKind = Literal["instinct", "edit", "fact", "file", "proposal"]
POINTS: dict[SignalKind, int] = {"rule": 5, "pattern": 3, "correction": 2, "approval": 1}


class Detector(StrEnum):
    CUES = "offline"
    COUNT = "count"
    MODEL = "model"
    AGENT = "agent"
    TOOL = "tool"


class Relation(StrEnum):
    REPEATS = "repeats"
    REFINES = "refines"
    REVERSES = "reverses"


class Link(Struct, frozen=True):
    """How a signal relates to a lesson, an instruction file or a proposal that exists already."""

    relation: Relation
    kind: LinkKind
    name: str  # the id of the record or proposal, or the name of the instruction file
    text: str = ""


class Signal(Struct):
    """One piece of evidence for a lesson.

    `hints` holds what the detector said about the lesson, and the setting in which it was said:

    trigger, domain, scope, skill, section, replaces, target, paths    the fields of `propose --from-json`
    active, running, host    the skills used so far, the skill of the turn before, and the host
    echo                     set on an approval, which has no content of its own
    known                    the id of the stored lesson that said the same at the time
    """

    quote: str
    kind: SignalKind
    rule: str
    origin: Origin
    detector: Detector
    session: str
    time: float
    message: str  # a fingerprint of the message, which counts once in a proposal
    marks: list[str]  # fingerprints of the sentences, the same whichever detector reports them
    hints: dict[str, str] = {}
    likely_domain: str = "general"  # what the words suggest, for when no hint says
    likely_scope: str = "project"
    lasting: bool = True  # whether it deserves a review although it was said only once
    stands_alone: bool = True  # whether the rule can be understood without the conversation
    before: str = ""  # what the agent had just said or done
    link: Link | None = None
    rank: int = 0  # the lesson's place in a reader's answer, which lists the best first
    followed_up: bool = False  # whether it has been counted as evidence about a stored lesson
    source: str = ""  # the file and its author, if someone else may have said the quote

    @property
    def points(self) -> int:
        return POINTS[self.kind]

    @property
    def is_quoted(self) -> bool:
        """Tell whether the rule is the person's sentence as typed, which no model or agent worded."""
        return self.detector in (Detector.CUES, Detector.COUNT)

    @property
    def is_echo(self) -> bool:
        return "echo" in self.hints

    @property
    def is_own_word(self) -> bool:
        """Tell whether the person verifiably said the quote."""
        return self.origin != "agent" and bool(self.quote) and not (self.is_echo or self.source)

    def shares_a_mark(self, other: "Signal") -> bool:
        return not set(self.marks).isdisjoint(other.marks)
