"""Deciding whether an instruction is a rule, a correction or a one-off, in any of the cues' languages."""

from dataclasses import dataclass

from ecc_git.detect.cues import markers
from ecc_git.detect.cues.specificity import is_common_practice
from ecc_git.detect.cues.verdict import RULE_WEIGHT, Reason, Verdict


@dataclass(frozen=True)
class Directive:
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
