"""Judging whether a clause is a rule, a correction or a one-off, on one scale for English and Chinese."""

from enum import Enum
from typing import Literal, NamedTuple

from ecc_git.detect.cues import markers
from ecc_git.detect.cues.specificity import is_common_practice

Kind = Literal["rule", "correction", "approval", "none"]

# A directive is a rule once its form and its words add up to this.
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


class Verdict(NamedTuple):
    kind: Kind
    reason: Reason
    # The clause that gives an instruction. It is set even when the instruction is dropped, because the rest
    # of the message may show it to be a correction.
    instruction: str = ""
    repeated: bool = False
    sets_task: bool = False


class Directive(NamedTuple):
    instruction: str
    end: int  # the offset in the sentence at which the instruction ends
    is_vague: bool
    weight: int
    reason: Reason = Reason.CONVENTION
    objects: bool = False
    about_product: bool = False

    def verdict(self, scope: str, bonus: int) -> Verdict:
        """Judge the directive. `scope` holds the words around it, which may say how long it holds."""
        standing = markers.standing_weight(scope)
        repeated = bool(markers.REPEATED.search(scope))
        if self.about_product:
            return Verdict("none", Reason.PRODUCT, self.instruction, repeated)
        if is_common_practice(self.instruction):
            return Verdict("none", Reason.COMMON_PRACTICE)
        if self.is_vague:
            return Verdict("correction" if self.objects else "none", Reason.VAGUE, "", repeated)
        if markers.is_one_off(scope):
            return Verdict("none", Reason.ONE_OFF, self.instruction, repeated)
        if self.weight + standing + repeated + bonus >= RULE_WEIGHT:
            return Verdict("rule", Reason.GENERAL if standing else self.reason, self.instruction, repeated)
        if self.objects:
            return Verdict("correction", Reason.CORRECTION, self.instruction, repeated)
        return Verdict("none", Reason.ONE_OFF, self.instruction, repeated)
