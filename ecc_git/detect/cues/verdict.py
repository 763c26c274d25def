"""The verdict that the English or the Chinese cues give on one clause."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

Kind = Literal["rule", "correction", "approval", "none"]

# A directive is a rule once its form and its words add up to this. Both languages share the scale.
RULE_WEIGHT = 3


class Reason(Enum):
    """Why a message was kept or dropped. The earliest reason that applies is the one reported."""

    GENERAL = "stated as a general rule"
    CONVENTION = "a convention of the project"
    PREFERENCE = "a lasting preference"
    REPEATED = "feedback marked as repeated"
    REJECTION = "typed into a tool rejection"
    CORRECTION = "a correction"
    APPROVAL = "an approval"
    PRODUCT = "a requirement on the product"
    QUOTED = "the words of a tool or of someone else"
    QUESTION = "a question"
    BUG = "a bug report"
    VAGUE = "too vague"
    COMMON_PRACTICE = "general good practice, which agents follow anyway"
    ONE_OFF = "a one-off request"
    NOTHING = "no instruction or feedback"

    @property
    def rank(self) -> int:
        return list(Reason).index(self)


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    reason: Reason
    # The clause that gives an instruction. It is set even when the instruction is dropped, because the rest
    # of the message may show it to be a correction.
    instruction: str = ""
    repeated: bool = False
    sets_task: bool = False
