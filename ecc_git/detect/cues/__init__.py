"""Find lessons in what a person typed, offline, from the grammar of English and Chinese."""

from ecc_git.detect.cues.checks import is_common_practice, is_specific
from ecc_git.detect.cues.facets import Facets, describe_rule
from ecc_git.detect.cues.markers import is_marked_general, is_one_off
from ecc_git.detect.cues.message import Finding, Reading, detect, is_general

__all__ = [
    "Facets",
    "Finding",
    "Reading",
    "describe_rule",
    "detect",
    "is_common_practice",
    "is_general",
    "is_marked_general",
    "is_one_off",
    "is_specific",
]
